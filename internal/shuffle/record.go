// Package shuffle sorts rows of any number: into runs of records, which it merges by key range.
//
// A record is a header, a key and a value. The key starts with the group, the part that a reducer
// sees together, and goes on with a tag, if rows of several layouts share the shuffle, and an order.
package shuffle

import (
	"encoding/binary"

	"mrspec/internal/column"
	"mrspec/internal/key"
)

// A header gives the sizes of the record, its key and its group: a byte each, or after longHeader four each.
const (
	shortHeaderSize = 3
	longHeaderSize  = 13
	longHeader      = 0xff
)

// header holds offsets from the start of a record.
type header struct{ keyStart, keyEnd, groupEnd, size uint32 }

func readHeader(record []byte) header {
	h := record[:shortHeaderSize]
	if h[0] != longHeader {
		return header{shortHeaderSize, uint32(h[1]), uint32(h[2]), uint32(h[0])}
	}
	return readLongHeader(record)
}

func readLongHeader(record []byte) header {
	le := binary.LittleEndian
	return header{longHeaderSize, le.Uint32(record[5:]), le.Uint32(record[9:]), le.Uint32(record[1:])}
}

func keyOf(record []byte) []byte {
	if record[0] != longHeader {
		return record[shortHeaderSize:record[1]]
	}
	return record[longHeaderSize:binary.LittleEndian.Uint32(record[5:])]
}

func groupOf(record []byte) []byte {
	h := readHeader(record)
	return record[h.keyStart:h.groupEnd]
}

// appendRecord copies a record. Both it and dst have key.Slack.
func appendRecord(dst, record []byte) []byte {
	at := len(dst)
	if len(record) > key.Slack || cap(dst)-at < 2*key.Slack {
		return appendLongRecord(dst, record)
	}
	out, from := dst[at:at+key.Slack], record[:key.Slack]
	*(*[16]byte)(out) = [16]byte(from)
	*(*[16]byte)(out[16:]) = [16]byte(from[16:])
	return dst[:at+len(record)]
}

func appendLongRecord(dst, record []byte) []byte {
	return append(append(dst, record...), make([]byte, key.Slack)...)[:len(dst)+len(record)]
}

// Layout says which columns of a batch go where in a record.
type Layout struct {
	Group  []key.Field
	Tagged bool
	Tag    byte
	Order  []key.Field
	Value  []key.Field
}

// append encodes one row.
func (l *Layout) append(dst []byte, columns []*column.Vector, row int) []byte {
	start := len(dst)
	dst = append(dst, 0, 0, 0)
	if len(l.Group) > 0 {
		dst = key.Append(dst, columns, l.Group, row)
	}
	groupEnd := len(dst) - start
	if l.Tagged {
		dst = append(dst, l.Tag)
	}
	if len(l.Order) > 0 {
		dst = key.Append(dst, columns, l.Order, row)
	}
	keyEnd := len(dst) - start
	if len(l.Value) > 0 {
		dst = key.Append(dst, columns, l.Value, row)
	}
	size := len(dst) - start
	if size < longHeader {
		h := dst[start : start+shortHeaderSize]
		h[0], h[1], h[2] = byte(size), byte(keyEnd), byte(groupEnd)
		return dst
	}
	const extra = longHeaderSize - shortHeaderSize
	dst = append(dst, make([]byte, extra)...)
	record := dst[start:]
	copy(record[longHeaderSize:], record[shortHeaderSize:])
	record[0] = longHeader
	for i, offset := range [...]int{size, keyEnd, groupEnd} {
		binary.LittleEndian.PutUint32(record[1+4*i:], uint32(offset+extra))
	}
	return dst
}

// Mark says how a record differs from the one before it.
type Mark = uint8

// The marks, from the least difference to the greatest.
const (
	Tie Mark = iota
	NewOrder
	NewGroup
)

// Chunk is some sorted records. It ends with a whole group unless it is Open, and then the
// following chunks hold nothing but the rest of that group, up to one that is not Open.
type Chunk struct {
	Data   []byte
	Starts []uint32
	Marks  []Mark
	Open   bool

	offsets []uint32
}

// Tag returns the tag of the record that begins at start.
func (c *Chunk) Tag(start uint32) byte {
	return c.Data[start+readHeader(c.Data[start:]).groupEnd]
}

// DecodeGroup sets the group columns from the records that begin at starts.
func (c *Chunk) DecodeGroup(l *Layout, starts []uint32, columns []*column.Vector) {
	if len(l.Group) == 0 {
		return
	}
	c.offsets = column.Sized(c.offsets, len(starts))
	for i, start := range starts {
		c.offsets[i] = start + shortHeaderSize
		if c.Data[start] == longHeader {
			c.offsets[i] = start + longHeaderSize
		}
	}
	c.decode(l.Group, columns)
}

// DecodeRest sets the order and value columns from the records that begin at starts.
func (c *Chunk) DecodeRest(l *Layout, starts []uint32, columns []*column.Vector) {
	tagSize := uint32(column.BoolInt(l.Tagged))
	c.offsets = column.Sized(c.offsets, len(starts))
	for i, start := range starts {
		groupEnd := uint32(c.Data[start+2])
		if c.Data[start] == longHeader {
			groupEnd = readLongHeader(c.Data[start:]).groupEnd
		}
		c.offsets[i] = start + groupEnd + tagSize
	}
	c.decode(l.Order, columns)
	c.decode(l.Value, columns)
}

func (c *Chunk) decode(fields []key.Field, columns []*column.Vector) {
	for _, f := range fields {
		key.Decode(columns[f.Column], c.Data, c.offsets, f.Order)
	}
}
