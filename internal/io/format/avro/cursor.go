package avro

import (
	"cmp"
	"encoding/binary"
	"math"

	"mrspec/internal/base/column"
	"mrspec/internal/io/format/blocks"
	"mrspec/internal/io/read/typed"
)

// maxValueDepth limits the values of a record that holds itself.
const maxValueDepth = 900

const (
	errLong    = blocks.Damage("a number has more than 64 bits")
	errShort   = blocks.Damage("a record goes on past the end of its block")
	errChoice  = blocks.Damage("a value is none of its union, enum or bool")
	errTooDeep = blocks.Damage("a value nests deeper than the limit of 900")
)

// cursor reads the values of a block. It keeps its first failure, and gives zeros from then on.
type cursor struct {
	data     []byte
	at       int
	err      error
	calendar typed.Calendar

	leaves map[column.Type]*typed.Values // for the JSON text of a leaf
	fault  *typed.Fault                  // the first in the JSON text at hand
}

func (c *cursor) fail(err error) { c.err, c.at = cmp.Or(c.err, err), len(c.data) }

func (c *cursor) long() int64 {
	if c.at < len(c.data) && c.data[c.at] < 0x80 {
		zigzag := int64(c.data[c.at])
		c.at++
		return zigzag>>1 ^ -(zigzag & 1)
	}
	n, size := binary.Varint(c.data[c.at:])
	c.at += size
	switch {
	case size == 0:
		c.fail(errShort)
	case size < 0:
		c.fail(errLong)
	}
	return n
}

func (c *cursor) take(n int64) []byte {
	if uint64(n) > uint64(len(c.data)-c.at) {
		c.fail(errShort)
		return nil
	}
	c.at += int(n)
	return c.data[c.at-int(n) : c.at]
}

var nothing = &schema{kind: nullKind}

// branch returns what the next value is, once any union has chosen.
func (c *cursor) branch(s *schema) *schema {
	if s.kind != unionKind {
		return s
	}
	if i := c.long(); uint64(i) < uint64(len(s.parts)) && c.err == nil {
		return s.parts[i]
	}
	c.fail(errChoice)
	return nothing
}

// entries returns how many come next in an array or a map; 0 ends it.
func (c *cursor) entries() int64 {
	count := c.long()
	if count < 0 {
		c.long() // their size in bytes
		return -max(count, -math.MaxInt64)
	}
	return count
}

// skip passes a value. Reading one that has been skipped cannot fail for damage.
func (c *cursor) skip(s *schema, depth int) {
	s = c.branch(s)
	switch {
	case s.kind == booleanKind:
		if value := c.take(1); len(value) == 1 && value[0] > 1 {
			c.fail(errChoice)
		}
	case s.width >= 0:
		c.take(int64(s.width))
	case s.kind == longKind:
		c.long()
	case s.kind == bytesKind:
		c.take(c.long())
	case s.kind == enumKind:
		if uint64(c.long()) >= uint64(len(s.symbols)) {
			c.fail(errChoice)
		}
	case depth > maxValueDepth:
		c.fail(errTooDeep)
	case s.kind == recordKind:
		for i := 0; i < len(s.parts) && c.err == nil; i++ {
			c.skip(s.parts[i], depth+1)
		}
	default:
		c.skipEntries(s, depth)
	}
}

func (c *cursor) skipEntries(s *schema, depth int) {
	takesNoRoom := s.kind == arrayKind && s.parts[0].width == 0
	for count := c.entries(); count > 0; count = c.entries() {
		for ; count > 0 && c.err == nil && !takesNoRoom; count-- {
			if s.kind == mapKind {
				c.take(c.long())
			}
			c.skip(s.parts[0], depth+1)
		}
	}
}

// appendLeaf appends a value that is neither nested nor a union.
func (c *cursor) appendLeaf(out *typed.Values, s *schema) {
	switch s.kind {
	case nullKind:
		out.AppendNull()
	case booleanKind:
		out.AppendInt(column.BoolInt(c.take(1)[0] != 0))
	case longKind:
		c.appendLong(out, s, c.long())
	case floatKind:
		out.AppendFloat(typed.Widened(math.Float32frombits(binary.LittleEndian.Uint32(c.take(4)))))
		out.CheckFloats(len(out.Floats) - 1)
	case doubleKind:
		out.AppendFloat(math.Float64frombits(binary.LittleEndian.Uint64(c.take(8))))
		out.CheckFloats(len(out.Floats) - 1)
	case enumKind:
		out.AppendString(s.symbols[c.long()])
	case fixedKind:
		appendBytes(out, s, c.take(int64(s.width)))
	default:
		appendBytes(out, s, c.take(c.long()))
	}
}

func (c *cursor) appendLong(out *typed.Values, s *schema, n int64) {
	if out.Type.Kind == column.String {
		out.AppendSpan(0, 0)
		out.SetClock(out.Len()-1, n, s.unit)
		return
	}
	out.AppendInt(n)
	switch row := len(out.Ints) - 1; {
	case out.Type.Kind == column.Date:
		out.Ints[row] = min(max(n, math.MinInt32), math.MaxInt32)
		out.CheckDates(row, c.calendar)
	case s.node.Zoneless: // which Spark has always counted in our calendar
		out.CheckTimestamps(row, s.unit, typed.Calendar{})
	case out.Type.Kind == column.Timestamp:
		out.CheckTimestamps(row, s.unit, c.calendar)
	}
}

func appendBytes(out *typed.Values, s *schema, stored []byte) {
	switch {
	case out.Type.Kind == column.Decimal:
		out.AppendDecimal(column.Int128{})
		out.SetDecimal(out.Len()-1, stored)
	case s.isUUID:
		out.AppendSpan(0, 0)
		out.SetUUID(out.Len()-1, stored)
	default:
		out.AppendText(stored)
	}
}

var mapKey = primitive("string")

// appendJSON appends a value as text. It stops once dst is past the limit.
func (c *cursor) appendJSON(dst []byte, s *schema, limit int) []byte {
	s = c.branch(s)
	switch s.kind {
	case recordKind:
		dst = append(dst, '{')
		for i := 0; i < len(s.parts) && len(dst) <= limit; i++ {
			dst = append(column.AppendJSONString(dst, []byte(s.node.Children[i].Name)), ':')
			dst = append(c.appendJSON(dst, s.parts[i], limit), ',')
		}
		return closeWith(dst, '}')
	case arrayKind:
		return closeWith(c.appendEntries(append(dst, '['), s, limit), ']')
	case mapKind:
		return closeWith(c.appendEntries(append(dst, '{'), s, limit), '}')
	case nullKind:
		return append(dst, "null"...)
	}
	leaf := c.leaves[s.node.Type]
	if leaf == nil {
		leaf = &typed.Values{Vector: column.NewVector(s.node.Type)}
		c.leaves[s.node.Type] = leaf
	}
	leaf.Reset()
	leaf.Faults = nil
	c.appendLeaf(leaf, s)
	dst, fault := leaf.AppendJSON(dst, 0)
	c.fault = cmp.Or(c.fault, fault)
	return dst
}

func (c *cursor) appendEntries(dst []byte, s *schema, limit int) []byte {
	for count := int64(0); len(dst) <= limit; count-- {
		if count == 0 {
			count = c.entries()
		}
		if count == 0 {
			break
		}
		if s.kind == mapKind {
			dst = typed.AppendKey(c.appendJSON(dst, mapKey, limit), len(dst))
		}
		dst = append(c.appendJSON(dst, s.parts[0], limit), ',')
	}
	return dst
}

// closeWith puts a bracket in the place of the last comma, if there is one.
func closeWith(dst []byte, bracket byte) []byte {
	if dst[len(dst)-1] == ',' {
		dst = dst[:len(dst)-1]
	}
	return append(dst, bracket)
}
