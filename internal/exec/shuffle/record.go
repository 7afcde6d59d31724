// Package shuffle sorts rows of any number: into runs of records, which it merges by key range.
//
// A record is a header, a key and a value. The key starts with the group, the part that a reducer
// sees together, and goes on with a tag, if rows of several layouts share the shuffle, and an order.
package shuffle

import (
	"encoding/binary"

	"mrspec/internal/base/column"
	"mrspec/internal/base/memory"
	"mrspec/internal/exec/key"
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
	h = record[:longHeaderSize]
	return header{longHeaderSize, binary.LittleEndian.Uint32(h[5:]), binary.LittleEndian.Uint32(h[9:]), binary.LittleEndian.Uint32(h[1:])}
}

// firstRecord returns the record that data starts with.
func firstRecord(data []byte) []byte {
	if data[0] != longHeader {
		return data[:data[0]]
	}
	return data[:binary.LittleEndian.Uint32(data[1:])]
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

// put copies a record to the start of out. Both have key.Slack, so a short one moves without a call.
func put(out, record []byte) {
	if len(record) > key.Slack {
		copy(out, record)
		return
	}
	to, from := (*[key.Slack]byte)(out), (*[key.Slack]byte)(record[:key.Slack])
	*(*[16]byte)(to[:]) = [16]byte(from[:])
	*(*[16]byte)(to[16:]) = [16]byte(from[16:])
}

// withRoom returns data with capacity for size more bytes, and key.Slack.
func withRoom(data []byte, size int) []byte {
	if cap(data)-len(data) >= size+key.Slack {
		return data
	}
	return memory.Grow(data, size+key.Slack)
}

// Layout says which columns of a batch go where in a record.
type Layout struct {
	Group  []key.Field
	Tagged bool
	Tag    int // below 1<<24
	Order  []key.Field
	Value  []key.Field
}

// longTag stands for itself and all higher tags, whose three bytes follow it, the highest first.
const longTag = 0xff

func (l *Layout) tagSize() int {
	switch {
	case !l.Tagged:
		return 0
	case l.Tag < longTag:
		return 1
	}
	return 4
}

// encoder turns rows into records, a few at a time.
type encoder struct {
	rows               key.Rows
	fields             []key.Field
	groupEnds, keyEnds []uint32
}

// encode takes rows from from on, up to at most to, and returns where it stopped. Each record then
// lies between a start and an end in e.rows.
func (e *encoder) encode(l *Layout, columns []*column.Vector, from, to int) int {
	rows := &e.rows
	e.fields = append(append(append(e.fields[:0], l.Group...), l.Order...), l.Value...)
	to = rows.Start(columns, from, to, e.fields, longHeaderSize+l.tagSize())
	for i := range rows.Ends {
		rows.Ends[i] += longHeaderSize
	}
	rows.Append(l.Group)
	e.groupEnds = append(e.groupEnds[:0], rows.Ends...)
	tag := [...]byte{byte(min(l.Tag, longTag)), byte(l.Tag >> 16), byte(l.Tag >> 8), byte(l.Tag)}
	for _, b := range tag[:l.tagSize()] {
		rows.AppendByte(b)
	}
	rows.Append(l.Order)
	e.keyEnds = append(e.keyEnds[:0], rows.Ends...)
	rows.Append(l.Value)

	data, starts := rows.Data, rows.Starts
	ends, keyEnds, groupEnds := rows.Ends[:len(starts)], e.keyEnds[:len(starts)], e.groupEnds[:len(starts)]
	for i, start := range starts {
		if short := start + longHeaderSize - shortHeaderSize; ends[i]-short < longHeader {
			h := (*[shortHeaderSize]byte)(data[short:])
			h[0], h[1], h[2], starts[i] = byte(ends[i]-short), byte(keyEnds[i]-short), byte(groupEnds[i]-short), short
			continue
		}
		data[start] = longHeader
		for field, end := range [...]uint32{ends[i], keyEnds[i], groupEnds[i]} {
			binary.LittleEndian.PutUint32(data[int(start)+1+4*field:], end-start)
		}
	}
	return to
}

// Chunk is some sorted records. It ends with a whole group unless it is Open, and then the
// following chunks hold nothing but the rest of that group, up to one that is not Open.
type Chunk struct {
	Data   []byte
	Starts []uint32
	Marks  []column.Mark
	Open   bool

	offsets []uint32
}

// Tag returns the tag of the record that begins at start.
func (c *Chunk) Tag(start uint32) int {
	at := start + readHeader(c.Data[start:]).groupEnd
	if tag := c.Data[at]; tag < longTag {
		return int(tag)
	}
	return int(binary.BigEndian.Uint32(c.Data[at:]) & (1<<24 - 1))
}

// DecodeGroup sets the group columns from the records that begin at starts.
func (c *Chunk) DecodeGroup(l *Layout, starts []uint32, columns []*column.Vector) {
	if len(l.Group) == 0 {
		return
	}
	c.offsets = column.Sized(c.offsets, len(starts))
	for i, start := range starts {
		c.offsets[i] = start + readHeader(c.Data[start:]).keyStart
	}
	c.decode(l.Group, columns)
}

// DecodeRest sets the order and value columns from the records that begin at starts.
func (c *Chunk) DecodeRest(l *Layout, starts []uint32, columns []*column.Vector) {
	tagSize := uint32(l.tagSize())
	c.offsets = column.Sized(c.offsets, len(starts))
	for i, start := range starts {
		c.offsets[i] = start + readHeader(c.Data[start:]).groupEnd + tagSize
	}
	c.decode(l.Order, columns)
	c.decode(l.Value, columns)
}

func (c *Chunk) decode(fields []key.Field, columns []*column.Vector) {
	for _, f := range fields {
		key.Decode(columns[f.Column], c.Data, c.offsets, f.Order)
	}
}
