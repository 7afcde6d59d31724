package column

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"time"
)

// Units of a timestamp.
const (
	MicrosPerSecond = 1_000_000
	MicrosPerDay    = 86_400 * MicrosPerSecond
)

// AppendText appends a row as an output prints it. Null prints as nothing.
func AppendText(dst []byte, v *Vector, row int) []byte {
	if v.IsNull(row) {
		return dst
	}
	switch v.Type.Kind {
	case Bool:
		return strconv.AppendBool(dst, v.Ints[row] != 0)
	case Float:
		return AppendFloatText(dst, v.Floats[row])
	case Decimal:
		return appendDecimalText(dst, v.Decimals[row], int(v.Type.Scale))
	case String:
		return append(dst, v.Bytes(row)...)
	case Date:
		return AppendDateText(dst, v.Ints[row])
	case Timestamp:
		return appendTimestampText(dst, v.Ints[row], v.Type.Zone())
	case List:
		return AppendJSON(dst, v, row)
	default:
		return AppendIntText(dst, v.Ints[row])
	}
}

// Text returns a row as an output prints it.
func Text(v *Vector, row int) string { return string(AppendText(nil, v, row)) }

// AppendDateText appends a day since 1970 as 2024-03-01.
func AppendDateText(dst []byte, days int64) []byte {
	const firstDay, lastDay = -719_468, 2_932_896 // 0000-03-01 and 9999-12-31
	if days < firstDay || days > lastDay {
		return time.Unix(days*86_400, 0).UTC().AppendFormat(dst, time.DateOnly)
	}
	year, month, day := Civil(days)
	d := eightDigits(uint64(year*10_000+month*100+day)) | zeros
	yyyy, mm, dd := d&0xffffffff, d>>32&0xffff, d>>48 // "20240301" gives "2024", "03" and "01"
	dst = binary.LittleEndian.AppendUint64(dst, yyyy|'-'<<32|mm<<40|'-'<<56)
	return binary.LittleEndian.AppendUint16(dst, uint16(dd))
}

// appendTimestampText appends microseconds since 1970 as 2024-03-01T08:00:00Z or 2024-03-01T17:00:00+09:00.
// It falls back to UTC where the zone's text would not read back: an offset with seconds, or a year out of range.
func appendTimestampText(dst []byte, micros int64, zone *time.Location) []byte {
	const microsPerMinute = 60 * MicrosPerSecond
	wall := Wall(micros, zone)
	offset := wall - micros
	if offset == 0 || offset%microsPerMinute != 0 || wall < FirstDay*MicrosPerDay || wall >= (LastDay+1)*MicrosPerDay {
		return append(appendWallText(dst, micros), 'Z')
	}
	sign, minutes := byte('+'), offset/microsPerMinute
	if minutes < 0 {
		sign, minutes = '-', -minutes
	}
	hours, minutes := minutes/60, minutes%60
	return append(appendWallText(dst, wall), sign, '0'+byte(hours/10), '0'+byte(hours%10), ':', '0'+byte(minutes/10), '0'+byte(minutes%10))
}

// appendWallText appends a wall time as 2024-03-01T08:00:00, with a fraction if there is one.
func appendWallText(dst []byte, micros int64) []byte {
	days, rest := micros/MicrosPerDay, micros%MicrosPerDay
	if rest < 0 {
		days, rest = days-1, rest+MicrosPerDay
	}
	seconds := uint64(rest / MicrosPerSecond)
	// 14:30:05 is printed as the number 14030005, whose third and sixth digits then become colons.
	clock := eightDigits(seconds/3600*1e6+seconds/60%60*1e3+seconds%60) | zeros | ':'<<16 | ':'<<40
	dst = binary.LittleEndian.AppendUint64(append(AppendDateText(dst, days), 'T'), clock)
	return appendMillionths(dst, uint64(rest%MicrosPerSecond))
}

// AppendJSON appends a row as a JSON value.
func AppendJSON(dst []byte, v *Vector, row int) []byte {
	if v.IsNull(row) {
		return append(dst, "null"...)
	}
	switch v.Type.Kind {
	case String:
		return AppendJSONString(dst, v.Bytes(row))
	case Date, Timestamp:
		return append(AppendText(append(dst, '"'), v, row), '"')
	case List:
		dst = append(dst, '[')
		s := v.Spans[row]
		for i := s.Start; i < s.End; i++ {
			if i > s.Start {
				dst = append(dst, ',')
			}
			dst = AppendJSON(dst, v.Elems, int(i))
		}
		return append(dst, ']')
	default:
		return AppendText(dst, v, row)
	}
}

// AppendJSONString appends text in quotes, escaping only what JSON requires.
func AppendJSONString(dst, text []byte) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	for {
		i := NextJSONEscape(text, 0)
		dst = append(dst, text[:i]...)
		if i == len(text) {
			return append(dst, '"')
		}
		c := text[i]
		text = text[i+1:]
		switch c {
		case '"', '\\':
			dst = append(dst, '\\', c)
		case '\n':
			dst = append(dst, `\n`...)
		case '\r':
			dst = append(dst, `\r`...)
		case '\t':
			dst = append(dst, `\t`...)
		default:
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
	}
}

// NextJSONEscape returns the offset of the first quote, backslash or control character from i on, or else the length of text.
func NextJSONEscape(text []byte, i int) int {
	// A word may reach into the slice's spare capacity; what is found there is ignored.
	for ; i < len(text) && i+8 <= cap(text); i += 8 {
		if marks := JSONEscapes(binary.LittleEndian.Uint64(text[i : i+8])); marks != 0 {
			return min(i+bits.TrailingZeros64(marks)>>3, len(text))
		}
	}
	for i < len(text) && text[i] >= ' ' && text[i] != '"' && text[i] != '\\' {
		i++
	}
	return min(i, len(text))
}

// JSONEscapes sets the high bit of the first quote, backslash or control character in eight bytes, and perhaps of some after it.
func JSONEscapes(word uint64) uint64 {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	// Taking n from a byte below n sets its high bit. ^ 2 turns the quote, 0x22, into 0x20 and keeps
	// the control characters below that, so one test finds both. ^ '\\' turns a backslash into 0.
	quotesAndControls := (word ^ 2*ones) - 0x21*ones
	backslashes := (word ^ '\\'*ones) - ones
	return (quotesAndControls | backslashes) &^ word & highs // a byte beyond ASCII had its high bit before
}
