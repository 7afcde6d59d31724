package key

import (
	"encoding/binary"
	"math"
	"math/bits"

	"mrspec/internal/column"
)

// Decode sets out to the values that start at the offsets in data, and moves each offset past its value.
// data must have Slack. Unordered strings point into it.
func Decode(out *column.Vector, data []byte, offsets []uint32, order Order) {
	data = data[:len(data)+Slack]
	switch kind := out.Type.Kind; {
	case kind == column.String && order == Unordered:
		decodePlain(out, data, offsets)
	case kind == column.String || kind == column.Float || kind == column.Decimal || kind == column.List:
		out.Reset()
		for i, at := range offsets {
			offsets[i] = decodeValue(out, data, at, order)
		}
	default:
		decodeInts(out, data, offsets, order.flip())
	}
}

func decodeInts(out *column.Vector, data []byte, offsets []uint32, flip int64) {
	out.Resize(len(offsets))
	ints := out.Ints[:len(offsets)]
	for i, at := range offsets {
		if data[at] == null {
			ints[i] = 0
			out.SetNull(i)
			offsets[i]++
			continue
		}
		x, size := readInt(data[at:])
		ints[i], offsets[i] = x^flip, at+size
	}
}

func readInt(data []byte) (x int64, size uint32) {
	sign := ^int64(int8(data[0]) >> 7)
	size = uint32(data[0]^byte(sign)) - intZero
	magnitude := (binary.BigEndian.Uint64(data[1:]) ^ uint64(sign)) >> (64 - 8*size)
	return int64(magnitude) ^ sign, size + 1
}

func decodePlain(out *column.Vector, data []byte, offsets []uint32) {
	out.Resize(len(offsets))
	out.BorrowData(data)
	for i, at := range offsets {
		if data[at] == null {
			out.SetNull(i)
			offsets[i]++
			continue
		}
		span := plainSpan(data, at)
		out.Spans[i], offsets[i] = span, span.End
	}
}

func plainSpan(data []byte, at uint32) column.Span {
	if size := uint32(data[at]); size < longString {
		return column.Span{Start: at + 1, End: at + 1 + size}
	}
	return column.Span{Start: at + 5, End: at + 5 + binary.LittleEndian.Uint32(data[at+1:])}
}

// decodeValue appends one value to out and returns the offset after it.
func decodeValue(out *column.Vector, data []byte, at uint32, order Order) uint32 {
	first := data[at]
	switch kind := out.Type.Kind; {
	case first == null:
		out.AppendNull()
		return at + 1
	case kind == column.String && order == Unordered:
		span := plainSpan(data, at)
		out.AppendBytes(data[span.Start:span.End])
		return span.End
	case kind == column.String:
		return at + decodeString(out, data[at:], order)
	case kind == column.List:
		start := out.Elems.Len()
		for data[at] == listElement {
			at = decodeValue(out.Elems, data, at+1, order)
		}
		out.AppendSpan(start, out.Elems.Len())
		return at + 1
	case first == wideAbove || first == wideBelow:
		x := column.Int128{Hi: int64(binary.BigEndian.Uint64(data[at+1:])), Lo: binary.BigEndian.Uint64(data[at+9:])}
		out.AppendDecimal(flipDecimal(x, order))
		return at + 17
	}
	x, size := readInt(data[at:])
	x ^= order.flip()
	switch out.Type.Kind {
	case column.Float:
		out.AppendFloat(math.Float64frombits(uint64(orderFloatBits(x))))
	case column.Decimal:
		out.AppendDecimal(column.Int128Of(x))
	default:
		out.AppendInt(x)
	}
	return at + size
}

func decodeString(out *column.Vector, data []byte, order Order) uint32 {
	mask, offset, end := order.stringCode()
	text, start := out.Data, len(out.Data)
	for i := 0; ; i += 8 {
		word := binary.LittleEndian.Uint64(data[i:])
		text = binary.LittleEndian.AppendUint64(text, (word-offset)^mask)
		zeroed := word ^ uint64(end)*eachByte
		if ends := (zeroed - eachByte) &^ zeroed & (0x80 * eachByte); ends != 0 {
			size := i + bits.TrailingZeros64(ends)>>3
			out.Data = text[:start+size]
			out.AppendSpan(start, start+size)
			return uint32(size + 1)
		}
	}
}
