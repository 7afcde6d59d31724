// Package key encodes values as bytes that compare as the values do. No encoding is a prefix of another,
// so columns can follow each other, and null comes last in both directions.
package key

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"mrspec/internal/base/column"
)

// Order says how a column's encoding compares.
type Order uint8

// Unordered suits values that are only carried along: their strings are stored as they are.
const (
	Ascending Order = iota
	Descending
	Unordered
)

// Slack is how many bytes past an encoding may be read or written: values move a word at a time.
const Slack = 32

// The first byte of a value.
const (
	null        = 0xff
	intZero     = 0x80 // plus the length of an int that is not negative; negative ones count down from 0x7f
	wideAbove   = 0x90 // a decimal beyond 64 bits
	wideBelow   = 0x6f
	listElement = 0x01 // between the ends of an ascending and of a descending list
	longString  = 0xfe // an unordered string whose length takes four more bytes
)

const eachByte = 0x0101010101010101

// Field is a column of a batch, and the order to encode it in.
type Field struct {
	Column int
	Order  Order
}

// flip returns the mask that reverses the order of ints.
func (o Order) flip() int64 { return -int64(o & Descending) }

func (o Order) listEnd() byte { return byte(o&Descending) * 2 }

func appendValue(dst []byte, v *column.Vector, row int, order Order) []byte {
	dst = slices.Grow(dst, Slack)
	if v.IsNull(row) {
		return append(dst, null)
	}
	switch v.Type.Kind {
	case column.String:
		if order == Unordered {
			return appendPlain(dst, v.Bytes(row))
		}
		return appendString(dst, v.Bytes(row), order)
	case column.Float:
		return appendInt(dst, orderFloatBits(int64(math.Float64bits(v.Floats[row])))^order.flip())
	case column.Decimal:
		return appendDecimal(dst, flipDecimal(v.Decimals[row], order))
	case column.List:
		for i := v.Spans[row].Start; i < v.Spans[row].End; i++ {
			dst = appendValue(append(dst, listElement), v.Elems, int(i), order)
		}
		return append(dst, order.listEnd())
	default:
		return appendInt(dst, v.Ints[row]^order.flip())
	}
}

const longestInt = 9

// putInt writes the length and then the bytes that matter, and returns how many bytes that makes.
func putInt(out *[longestInt]byte, x int64) uint32 {
	sign := x >> 63
	size := uint32(bits.Len64(uint64(x^sign))+7) >> 3
	out[0] = byte(intZero+size) ^ byte(sign)
	binary.BigEndian.PutUint64(out[1:], uint64(x)<<(-size*8&63))
	return size + 1
}

// appendInt needs dst to have room.
func appendInt(dst []byte, x int64) []byte {
	at := len(dst)
	return dst[:at+int(putInt((*[longestInt]byte)(dst[at:at+longestInt]), x))]
}

// orderFloatBits makes a float's bits compare as ints. It is its own inverse.
func orderFloatBits(x int64) int64 { return x ^ int64(uint64(x>>63)>>1) }

func flipDecimal(x column.Int128, order Order) column.Int128 {
	return column.Int128{Lo: x.Lo ^ uint64(order.flip()), Hi: x.Hi ^ order.flip()}
}

func appendDecimal(dst []byte, x column.Int128) []byte {
	if small, ok := x.Int64(); ok {
		return appendInt(dst, small)
	}
	first := byte(wideAbove)
	if x.Hi < 0 {
		first = wideBelow
	}
	dst = binary.BigEndian.AppendUint64(append(dst, first), uint64(x.Hi))
	return binary.BigEndian.AppendUint64(dst, x.Lo)
}

// stringCode gives the mask and the offset that turn a byte b of a string into b^mask+offset, and the end mark.
// UTF-8 has no byte above 0xf4, so moving every byte by one frees a value for the end mark, with no escaping.
func (o Order) stringCode() (mask, offset uint64, end byte) {
	if o == Descending {
		return math.MaxUint64, math.MaxUint64 - 2*eachByte + 1, 0xfe
	}
	return 0, eachByte, 0
}

func appendString(dst, text []byte, order Order) []byte {
	mask, offset, end := order.stringCode()
	at := len(dst)
	dst = slices.Grow(dst, len(text)+8)
	out := dst[at:cap(dst)]
	if cap(text)-len(text) < 8 {
		text = out[:copy(out, text)]
	}
	// Carries out of the bytes past the end move away from the text.
	for i := 0; i < len(text); i += 8 {
		binary.LittleEndian.PutUint64(out[i:], binary.LittleEndian.Uint64(text[i:i+8])^mask+offset)
	}
	out[len(text)] = end
	return dst[:at+len(text)+1]
}

func appendPlain(dst, text []byte) []byte {
	if len(text) < longString {
		dst = append(dst, byte(len(text)))
	} else {
		dst = binary.LittleEndian.AppendUint32(append(dst, longString), uint32(len(text)))
	}
	return append(dst, text...)
}

// CommonPrefix returns how many bytes a and b share at the start. Both must have Slack.
func CommonPrefix(a, b []byte) int {
	n := min(len(a), len(b))
	for i := 0; i < n; i += 8 {
		if differ := binary.LittleEndian.Uint64(a[i:i+8]) ^ binary.LittleEndian.Uint64(b[i:i+8]); differ != 0 {
			return min(i+bits.TrailingZeros64(differ)>>3, n)
		}
	}
	return n
}
