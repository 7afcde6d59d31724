package column

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"
)

// zeros turns eight digit values into their characters.
const zeros = 0x3030303030303030

// fourDigits has the digits of each number below 10^4 in the bytes of a word, the first digit in the lowest: 42 is [0 0 4 2].
var fourDigits = func() (table [10_000]uint32) {
	for n := 1; n < len(table); n++ {
		table[n] = table[n/10]>>8 | uint32(n%10)<<24
	}
	return table
}()

// eightDigits is fourDigits for a number below 10^8.
func eightDigits(n uint64) uint64 {
	high := uint32(n) / 10_000
	return uint64(fourDigits[high]) | uint64(fourDigits[uint32(n)-high*10_000])<<32
}

// appendDigits appends the first n digits of a word. It may write over the spare capacity of dst.
func appendDigits(dst []byte, digits uint64, n int) []byte {
	return binary.LittleEndian.AppendUint64(dst, digits|zeros)[:len(dst)+n]
}

func appendUint(dst []byte, n uint64) []byte {
	at := len(dst)
	if n >= 1e16 || cap(dst)-at < 16 {
		return strconv.AppendUint(dst, n, 10)
	}
	out, first := (*[16]byte)(dst[at:at+16]), n
	if n >= 1e8 {
		first = n / 1e8
	}
	var digits uint64
	if first < 10_000 {
		digits = uint64(fourDigits[first]) << 32
	} else {
		digits = eightDigits(first)
	}
	// The bits of the leading zeros, in whole bytes: 48 for [0 0 0 0 0 0 4 2]. The last digit always counts, so 0 prints.
	const lastDigit = 1 << 56
	leading := uint(bits.TrailingZeros64(digits|lastDigit)) & 56
	binary.LittleEndian.PutUint64(out[:], digits>>leading|zeros)
	size := 8 - leading/8
	if n >= 1e8 {
		binary.LittleEndian.PutUint64(out[size:], eightDigits(n-first*1e8)|zeros)
		size += 8
	}
	return dst[:at+int(size)]
}

// appendMillionths appends a point and a fraction without trailing zeros, or nothing for 0.
func appendMillionths(dst []byte, n uint64) []byte {
	if n == 0 {
		return dst
	}
	digits := eightDigits(n) >> 16 // six of the eight: 250000 is [2 5 0 0 0 0], whose highest bit lies in the second byte
	return appendDigits(append(dst, '.'), digits, (bits.Len64(digits)+7)/8)
}

// AppendIntText appends x in base ten.
func AppendIntText(dst []byte, x int64) []byte {
	if x < 0 {
		dst, x = append(dst, '-'), -x
	}
	return appendUint(dst, uint64(x))
}

// AppendFloatText appends the shortest text that reads back as x, as JavaScript does.
func AppendFloatText(dst []byte, x float64) []byte {
	size := math.Abs(x)
	// No two numbers of up to 15 digits give the same float, so one that gives x is the shortest.
	if size < 1e9 {
		if n := int64(size*1e6 + 0.5); float64(n)/1e6 == size {
			if x < 0 {
				dst = append(dst, '-')
			}
			return appendMillionths(appendUint(dst, uint64(n)/1e6), uint64(n)%1e6)
		}
	}
	if size >= 1e-6 && size < 1e21 {
		return strconv.AppendFloat(dst, x, 'f', -1, 64)
	}
	dst = strconv.AppendFloat(dst, x, 'e', -1, 64)
	if n := len(dst); dst[n-4] == 'e' && dst[n-2] == '0' { // e-07 becomes e-7
		dst = append(dst[:n-2], dst[n-1])
	}
	return dst
}

// appendDecimalText appends x / 10^scale with all its digits after the point.
func appendDecimalText(dst []byte, x Int128, scale int) []byte {
	if x.Hi < 0 {
		dst, x = append(dst, '-'), x.Neg()
	}
	if x.Hi == 0 && scale > 0 && scale <= 8 {
		unit := uint64(Pow10[scale])
		dst = append(appendUint(dst, x.Lo/unit), '.')
		fraction := eightDigits(x.Lo%unit) >> (64 - 8*scale) // at scale 2, [0 0 0 0 0 0 0 5] gives [0 5]
		return appendDigits(dst, fraction, scale)
	}
	start := len(dst)
	dst = appendUint128(dst, uint64(x.Hi), x.Lo)
	if scale == 0 {
		return dst
	}
	for len(dst)-start <= scale {
		dst = slices.Insert(dst, start, '0')
	}
	return slices.Insert(dst, len(dst)-scale, '.')
}

func appendUint128(dst []byte, hi, lo uint64) []byte {
	if hi == 0 {
		return appendUint(dst, lo)
	}
	lo, last := bits.Div64(hi%1e8, lo, 1e8)
	return appendDigits(appendUint128(dst, hi/1e8, lo), eightDigits(last), 8)
}

// AppendIntRows appends n rows of int columns without nulls, with a delimiter between the cells and a line feed after each row.
// It is appendUint without its checks, which it makes once for all.
func AppendIntRows(dst []byte, columns []*Vector, n int, delimiter byte) []byte {
	const longestCell, lastDigit = 21, 1 << 56
	at := len(dst)
	dst = slices.Grow(dst, n*len(columns)*longestCell)
	dst = dst[:cap(dst)]
	for row := range n {
		for _, v := range columns {
			out, x := (*[longestCell]byte)(dst[at:]), uint64(v.Ints[row])
			var size uint
			switch {
			case x < 1e8:
				digits := eightDigits(x)
				leading := uint(bits.TrailingZeros64(digits|lastDigit)) & 56
				binary.LittleEndian.PutUint64(out[:], digits>>leading|zeros)
				size = 8 - leading/8
			case x < 1e12:
				first := x / 1e8
				digits := fourDigits[first]
				leading := uint(bits.TrailingZeros32(digits)) & 24
				binary.LittleEndian.PutUint64(out[:], uint64(digits)>>leading|zeros)
				binary.LittleEndian.PutUint64(out[4-leading/8:], eightDigits(x-first*1e8)|zeros)
				size = 12 - leading/8
			default: // negative ones too
				size = uint(len(AppendIntText(out[:0], int64(x))))
			}
			out[size] = delimiter
			at += int(size) + 1
		}
		dst[at-1] = '\n'
	}
	return dst[:at]
}
