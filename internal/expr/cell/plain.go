package cell

import (
	"encoding/binary"
	"math/bits"

	"mrspec/internal/base/column"
)

// This file reads the spellings that programs write, eight bytes at a time. Whatever it turns down
// goes to the tolerant readers, so it never reports an error.
//
// A word holds the first byte of the text in its lowest byte. The examples list its bytes in that order:
// "2024" ^ zeros is [2 0 2 4], and << 8 moves every byte one place to the right.

const (
	zeros     = 0x3030303030303030 // "00000000"
	highBits  = 0x8080808080808080
	aboveNine = 0x7676767676767676 // added to a byte, sets its high bit if it is above 9
)

// misfits marks, by their high bits, the bytes of word that overflow when limits is added.
// With aboveNine, [1 30 5], which is "1.5" ^ zeros, gives [0 0x80 0].
func misfits(word, limits uint64) uint64 { return (word + limits | word) & highBits }

// pairs puts in each byte of a word of digits the two-digit number that starts there: [2 0 2 4] gives [20 2 24 40].
func pairs(digits uint64) uint64 { return digits*10 + digits>>8 }

// eightDigits returns the number whose digits are the bytes of a word, first byte first.
// [1 2 3 4 5 6 7 8] has the pairs 12, 34, 56 and 78. Each product weighs two of them at once, and leaves their sum in its upper half.
func eightDigits(digits uint64) int64 {
	const everyFourth = 0x000000ff000000ff
	p := pairs(digits)
	firstAndThird := (p & everyFourth) * (100 + 1_000_000<<32)    // 12*1_000_000 + 56*100
	secondAndFourth := (p >> 16 & everyFourth) * (1 + 10_000<<32) // 34*10_000 + 78
	return int64((firstAndThird + secondAndFourth) >> 32)
}

// alignRight trades what follows the first length bytes of a word for leading zeros: [4 2 x x x x x x] gives [0 0 0 0 0 0 4 2].
// Length is from 1 to 8. The mask changes nothing, but spares the check for a shift that is too wide.
func alignRight(word uint64, length int) uint64 { return word << (uint(64-8*length) & 63) }

// withSign returns n if negative is 0, and -n if it is -1, without a branch: (5 ^ -1) - -1 is -6 + 1.
func withSign(n, negative int64) int64 { return (n ^ negative) - negative }

// withoutByte closes the gap of the byte whose high bit is flag: [0 1 2 . 5] gives [0 0 1 2 5].
func withoutByte(word, flag uint64) uint64 {
	before := flag>>7 - 1
	return (word&before)<<8 | word&(^before<<8)
}

// isWordLong reports whether length is from 1 to 8. Without a sign, 0 - 1 is huge, so one test does for both ends.
func isWordLong(length int) bool { return uint(length-1) < 8 }

func (s *numberSyntax) setPlain(out, texts *column.Vector, row int) int {
	for ; row < len(texts.Spans); row++ {
		if s.kind == column.Int {
			row = setLongInts(out.Ints, texts, setShortInts(out.Ints, texts, row))
		} else if texts.Spans[row].Len() <= 8 {
			row = s.setShort(out, texts, row)
		}
		if row == len(texts.Spans) {
			break
		}
		if value, places := s.plain(texts.Bytes(row)); places < 0 || !s.store(out, row, value, places) {
			break
		}
	}
	return row
}

// setShortInts reads ints of up to eight digits and no sign, the most common cell of all.
func setShortInts(out []int64, texts *column.Vector, from int) int {
	data, spans := texts.Data, texts.Spans[from:]
	out = out[from:][:len(spans)]
	for i, span := range spans {
		start, length := int(span.Start), span.Len()
		if !isWordLong(length) || start+8 > len(data) {
			return from + i
		}
		digits := alignRight(binary.LittleEndian.Uint64(data[start:start+8])^zeros, length)
		if misfits(digits, aboveNine) != 0 {
			return from + i
		}
		out[i] = eightDigits(digits)
	}
	return from + len(spans)
}

// setLongInts reads ints of up to 16 digits after an optional sign, with no branch on either.
func setLongInts(out []int64, texts *column.Vector, from int) int {
	data, spans := texts.Data, texts.Spans[from:]
	out = out[from:][:len(spans)]
	for i, span := range spans {
		if span.End < 16 || span.End == span.Start {
			return from + i
		}
		first := data[span.Start]
		negative := -column.BoolInt(first == '-')
		length := span.Len() + int(negative) - int(column.BoolInt(first == '+'))
		if length < 1 || length > 16 {
			return from + i
		}
		text, keep := (*[16]byte)(data[span.End-16:]), &lastBytes[length]
		high, low := (binary.LittleEndian.Uint64(text[:])^zeros)&keep[0], (binary.LittleEndian.Uint64(text[8:])^zeros)&keep[1]
		if misfits(high, aboveNine)|misfits(low, aboveNine) != 0 {
			return from + i
		}
		out[i] = withSign(eightDigits(high)*1e8+eightDigits(low), negative)
	}
	return from + len(spans)
}

// lastBytes[n] keeps the last n bytes of two words.
var lastBytes = func() (masks [17][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{^uint64(0) << (8 * (16 - n)), ^uint64(0) << (8 * max(8-n, 0))}
	}
	return masks
}()

// setShort is setPlain for floats and decimals that fit a word. Its loop makes no call, which keeps it in registers.
func (s *numberSyntax) setShort(out, texts *column.Vector, from int) int {
	data, spans := texts.Data, texts.Spans
	for row := from; uint(row) < uint(len(spans)); row++ {
		start, length := int(spans[row].Start), spans[row].Len()
		if !isWordLong(length) || start+8 > len(data) {
			return row
		}
		word := binary.LittleEndian.Uint64(data[start:start+8]) ^ zeros
		negative := -column.BoolInt(byte(word) == '-'^'0')
		word = alignRight(word&^uint64(negative&0xff), length) // a minus becomes a leading zero
		length += int(negative)
		places := 0
		if other := misfits(word, aboveNine); other != 0 {
			at := uint(bits.TrailingZeros64(other)) & 56 // the first bit of the byte that is no digit
			several := other&(other-1) != 0              // taking 1 away clears the lowest bit that is set
			if several || byte(word>>at) != s.plainMark^'0' {
				return row
			}
			word = withoutByte(word, other)
			places, length = int(7-at/8), length-1
		}
		if length == 0 || s.plainPlaces>>(places&7)&1 == 0 {
			return row
		}
		value := withSign(eightDigits(word), negative)
		if s.kind == column.Float {
			out.Floats[row] = float64(value) / floatPowers[places&7]
		} else if !setDecimal(out, row, value, s.scale-places) {
			return row
		}
	}
	return len(spans)
}

var floatPowers = [8]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7}

// store sets a row to a number that plain has read, unless it needs a closer look.
func (s *numberSyntax) store(out *column.Vector, row int, value int64, places int) bool {
	switch {
	case s.plainPlaces>>places&1 == 0:
		return false
	case s.kind == column.Int:
		out.Ints[row] = value
		return true
	case s.kind == column.Float:
		out.Floats[row] = float64(value) / float64(column.Pow10[places])
		return isExactFloat(value)
	default:
		return setDecimal(out, row, value, s.scale-places)
	}
}

// isExactFloat reports whether dividing value by a power of ten rounds only once.
func isExactFloat(value int64) bool { return -1<<53 <= value && value <= 1<<53 }

// plain reads up to 18 digits with an optional minus and decimal mark. Places is negative for any other text.
func (s *numberSyntax) plain(text []byte) (value int64, places int) {
	negative := len(text) > 0 && text[0] == '-'
	if negative {
		text = text[1:]
	}
	if len(text) == 0 || len(text) > column.ReadDigits {
		return 0, -1
	}
	i := 0
	for ; i+8 <= len(text); i += 8 {
		word := binary.LittleEndian.Uint64(text[i:]) ^ zeros
		if misfits(word, aboveNine) != 0 {
			break
		}
		value = value*1e8 + eightDigits(word)
	}
	for ; i < len(text); i++ {
		switch c := text[i]; {
		case isDigit(c):
			value = value*10 + int64(c-'0')
		case c == s.plainMark && places == 0 && i < len(text)-1:
			places = len(text) - 1 - i
		default:
			return 0, -1
		}
	}
	if negative {
		value = -value
	}
	return value, places
}

func isDigit(c byte) bool { return c-'0' < 10 }

func setPlainTimes(out, texts *column.Vector, from int) int {
	data, spans, values := texts.Data, texts.Spans, out.Ints[:len(texts.Spans)]
	isDate := out.Type.Kind == column.Date
	for row := from; row < len(spans); row++ {
		text := data[spans[row].Start:spans[row].End]
		value, ok := plainDate(text)
		if isDate {
			ok = ok && len(text) == isoDateLength
		} else if ok {
			days := value
			value, ok = plainClock(text[isoDateLength:])
			value += days * column.MicrosPerDay
		}
		if !ok {
			return row
		}
		values[row] = value
	}
	return len(spans)
}

const isoDateLength = len("2024-03-01")

// plainDate reads the 2024-03-01 that text starts with.
func plainDate(text []byte) (days int64, ok bool) {
	// After ^ shape, a digit is 0 to 9 and a dash is 0. A limit is 0x7f less the most that its byte may be.
	const shape, limits = 0x2d30302d30303030, 0x7f76767f76767676 // "0000-00-"
	if len(text) < isoDateLength {
		return 0, false
	}
	word, tens, ones := binary.LittleEndian.Uint64(text)^shape, text[8]-'0', text[9]-'0'
	if misfits(word, limits) != 0 || max(tens, ones) > 9 {
		return 0, false
	}
	p := pairs(word)
	year, month, day := uint32(p&0xff*100+p>>16&0xff), uint32(p>>40&0xff), uint32(tens*10+ones)
	if !isDay(year, month, day) {
		return 0, false
	}
	return column.DaysSince1970(year, month, day), true
}

// plainClock reads T08:00:00 in UTC, with an optional fraction and Z.
func plainClock(text []byte) (micros int64, ok bool) {
	const shape, limits = 0x30303a30303a3030, 0x767a7f767a7f7676 // "00:00:00", as in plainDate; 0x7a allows up to 5
	if len(text) < 9 || text[0] != 'T' && text[0] != ' ' {
		return 0, false
	}
	word := binary.LittleEndian.Uint64(text[1:]) ^ shape
	p := pairs(word)
	if misfits(word, limits) != 0 || p&0xff > 23 {
		return 0, false
	}
	micros = int64(p&0xff*3600+p>>24&0xff*60+p>>48&0xff) * column.MicrosPerSecond
	rest := text[9:]
	if n := len(rest); n > 0 && rest[n-1] == 'Z' {
		rest = rest[:n-1]
	}
	if len(rest) == 0 {
		return micros, true
	}
	if rest[0] != '.' || len(rest) < 2 || len(rest) > 7 {
		return 0, false
	}
	for i, c := range rest[1:] {
		if !isDigit(c) {
			return 0, false
		}
		micros += int64(c-'0') * column.Pow10[5-i]
	}
	return micros, true
}
