package key

import (
	"encoding/binary"
	"math"
	"math/bits"

	"mrspec/internal/base/column"
)

// Decode sets out to the values that start at the offsets in data, and moves each offset past its value.
// data must have Slack. Unordered strings point into it.
func Decode(out *column.Vector, data []byte, offsets []uint32, order Order) {
	data = data[:len(data)+Slack]
	switch kind := out.Type.Kind; {
	case kind == column.String && order == Unordered:
		decodePlain(out, data, offsets)
	case kind == column.String:
		decodeStrings(out, data, offsets, order)
	case kind == column.Float || kind == column.Decimal || kind == column.List:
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

// decodeStrings reads a short string as two words, with no loop and no call.
func decodeStrings(out *column.Vector, data []byte, offsets []uint32, order Order) {
	out.Resize(len(offsets))
	le, text, spans := binary.LittleEndian, out.Data, out.Spans[:len(offsets)]
	mask, offset, end := order.stringCode()
	for i, at := range offsets {
		words, start := (*[16]byte)(data[at:]), len(text)
		if words[0] == null {
			out.SetNull(i)
			offsets[i]++
			continue
		}
		first, second := le.Uint64(words[:]), le.Uint64(words[8:])
		size := bytesBefore(first, end)
		size += bytesBefore(second, end) & -(size >> 3)
		if size < 16 && cap(text)-start >= 16 {
			to := (*[16]byte)(text[start : start+16])
			le.PutUint64(to[:], (first-offset)^mask)
			le.PutUint64(to[8:], (second-offset)^mask)
			text = text[:start+size]
		} else {
			text = decodeString(text, data[at:], order)
		}
		spans[i], offsets[i] = column.Span{Start: uint32(start), End: uint32(len(text))}, at+uint32(len(text)-start)+1
	}
	out.Data = text
}

// bytesBefore returns the place of the first byte of word that is end, or 8.
func bytesBefore(word uint64, end byte) int {
	zeroed := word ^ uint64(end)*eachByte
	return bits.TrailingZeros64((zeroed-eachByte)&^zeroed&(0x80*eachByte)) >> 3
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
		start := len(out.Data)
		out.Data = decodeString(out.Data, data[at:], order)
		out.AppendSpan(start, len(out.Data))
		return at + uint32(len(out.Data)-start) + 1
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

func decodeString(text, data []byte, order Order) []byte {
	mask, offset, end := order.stringCode()
	for ; ; data = data[8:] {
		word := binary.LittleEndian.Uint64(data)
		text = binary.LittleEndian.AppendUint64(text, (word-offset)^mask)
		if size := bytesBefore(word, end); size < 8 {
			return text[:len(text)-8+size]
		}
	}
}
