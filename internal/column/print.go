package column

import (
	"bytes"
	"math"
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
		return AppendDecimalText(dst, v.Decimals[row], int(v.Type.Scale))
	case String:
		return append(dst, v.Bytes(row)...)
	case Date:
		return AppendDateText(dst, v.Ints[row])
	case Timestamp:
		return AppendTimestampText(dst, v.Ints[row])
	case List:
		return AppendJSON(dst, v, row)
	default:
		return AppendIntText(dst, v.Ints[row])
	}
}

// Text returns a row as an output prints it.
func Text(v *Vector, row int) string { return string(AppendText(nil, v, row)) }

// AppendIntText appends x in base ten.
func AppendIntText(dst []byte, x int64) []byte { return strconv.AppendInt(dst, x, 10) }

// AppendFloatText appends the shortest text that reads back as x, as JavaScript does.
func AppendFloatText(dst []byte, x float64) []byte {
	if size := math.Abs(x); size == 0 || size >= 1e-6 && size < 1e21 {
		return strconv.AppendFloat(dst, x, 'f', -1, 64)
	}
	dst = strconv.AppendFloat(dst, x, 'e', -1, 64)
	if n := len(dst); dst[n-4] == 'e' && dst[n-2] == '0' { // e-07 becomes e-7
		dst = append(dst[:n-2], dst[n-1])
	}
	return dst
}

// AppendDecimalText appends x / 10^scale with all its digits after the point.
func AppendDecimalText(dst []byte, x Int128, scale int) []byte {
	if x.Hi < 0 {
		dst, x = append(dst, '-'), x.Neg()
	}
	var buffer [48]byte
	digits := buffer[:0]
	if n, ok := x.Int64(); ok {
		digits = AppendIntText(digits, n)
	} else {
		digits = append(digits, x.Big().String()...)
	}
	whole := len(digits) - scale
	switch {
	case scale == 0:
		return append(dst, digits...)
	case whole > 0:
		return append(append(append(dst, digits[:whole]...), '.'), digits[whole:]...)
	default:
		return append(append(append(dst, "0."...), bytes.Repeat([]byte("0"), -whole)...), digits...)
	}
}

// AppendDateText appends a day since 1970 as 2024-03-01.
func AppendDateText(dst []byte, days int64) []byte {
	return time.Unix(days*86_400, 0).UTC().AppendFormat(dst, time.DateOnly)
}

// AppendTimestampText appends microseconds since 1970 as 2024-03-01T08:00:00Z, with a fraction if there is one.
func AppendTimestampText(dst []byte, micros int64) []byte {
	return time.UnixMicro(micros).UTC().AppendFormat(dst, time.RFC3339Nano)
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
	plain := 0
	for i, c := range text {
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		dst, plain = append(dst, text[plain:i]...), i+1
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
	return append(append(dst, text[plain:]...), '"')
}
