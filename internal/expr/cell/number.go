package cell

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"unicode/utf8"

	"mrspec/internal/base/column"
)

// ErrTwoReadings is the failure of a number such as 1,234.
var ErrTwoReadings = errors.New(`the mark may group thousands or start a fraction; set the input's decimal_mark to "." or ","`)

var (
	errFraction   = TooFine{errors.New("expected an int, which has no fraction; declare a float or a decimal")}
	errIntRange   = errors.New("expected an int, which has at most 64 bits; declare a float or a string")
	errFloatRange = errors.New("expected a float, which is at most 1.8e308")
)

// numberSyntax reads the numbers of one field.
type numberSyntax struct {
	kind          column.Kind
	scale         int
	mark          byte // the decimal mark, or 0 if each cell decides
	dress         Dress
	round         bool
	pointMayGroup bool // 1.234 has two readings

	stored *numberSyntax // if set, reads the cells whose only mark is one point

	plainMark   byte
	plainPlaces uint32 // bit n is set if n digits after plainMark need no closer look

	errSyntax, errPlaces, errDigits error
}

func newNumberSyntax(t column.Type, options Options) numberSyntax {
	s := numberSyntax{kind: t.Kind, scale: int(t.Scale), plainMark: '.', plainPlaces: 1<<(t.Scale+1) - 1} // 0b111 for a scale of 2
	s.dress, s.round = Dress{options.Unit, options.Format == Accounting}, options.Round
	expected := "expected a " + t.String()
	switch t.Kind {
	case column.Int:
		expected = "expected an int"
	case column.Float:
		s.plainPlaces = math.MaxUint32
	case column.Decimal:
		s.errPlaces = TooFine{fmt.Errorf("%s, which has at most %d digits after the point; declare a larger scale or a float", expected, t.Scale)}
		s.errDigits = fmt.Errorf("%s, which has at most %d digits in all; declare a smaller scale or a float", expected, column.ComputedDigits)
		if t.Scale > column.ReadDigits {
			s.plainPlaces = 0
		}
	}
	if options.DecimalMark != "" {
		s.mark, s.plainMark = options.DecimalMark[0], options.DecimalMark[0]
		expected += fmt.Sprintf(" with decimal_mark %q", options.DecimalMark)
	} else if t.Kind == column.Int || options.Semicolons {
		s.pointMayGroup = true
		s.plainPlaces &^= 1 << 3 // three digits after the point may be a group
	}
	if options.StoredNumbers && options.DecimalMark == "," {
		stored := newNumberSyntax(t, Options{Semicolons: true, Format: options.Format, Unit: options.Unit, Round: options.Round})
		s.stored = &stored
	}
	s.errSyntax = NoNumber{errors.New(expected)}
	return s
}

// number is digits times ten to the exponent.
type number struct {
	negative bool
	digits   []byte
	exponent int
}

func (s *numberSyntax) set(out *column.Vector, row int, text []byte) error {
	if s.stored != nil && bytes.Count(text, []byte(".")) == 1 && bytes.IndexByte(text, ',') < 0 {
		return s.stored.set(out, row, text)
	}
	if value, places := s.plain(text); places >= 0 && s.store(out, row, value, places) {
		return nil
	}
	if s.kind == column.Float && s.plainMark == '.' && isLongFloat(text) {
		if x, err := strconv.ParseFloat(string(text), 64); err == nil && x != 0 {
			out.Floats[row] = x
			return nil
		}
	}
	var buffer [48]byte
	n, err := s.read(text, buffer[:0])
	if err != nil {
		return err
	}
	if s.kind == column.Float {
		out.Floats[row], err = n.float()
		return err
	}
	value, whole, fits := n.scaled(s.scale)
	narrow, isNarrow := value.Int64()
	switch {
	case !whole && !s.round && s.kind == column.Int:
		return errFraction
	case !whole && !s.round:
		return s.errPlaces
	case s.kind == column.Int && fits && isNarrow:
		out.Ints[row] = narrow
	case s.kind == column.Int:
		return errIntRange
	case fits:
		out.Decimals[row] = value
	default:
		return s.errDigits
	}
	return nil
}

// isLongFloat reports whether text is too long to have two readings, and free of what only Go's syntax allows:
// Inf and NaN, which end in no digit, the x of 0x1p4 or -0x1p4, and underscores.
func isLongFloat(text []byte) bool {
	return len(text) > len("-123.456") && isDigit(text[len(text)-1]) && max(text[1], text[2]) <= '9' && bytes.IndexByte(text, '_') < 0
}

// setDecimal stores value with some zeros added, unless that makes too many digits for an int64.
func setDecimal(out *column.Vector, row int, value int64, zeros int) bool {
	limit := column.Pow10[column.ReadDigits-zeros]
	out.Decimals[row] = column.Int128Of(value * column.Pow10[zeros])
	return -limit < value && value < limit
}

// read takes a number in any spelling apart. Its digits are appended to buffer.
func (s *numberSyntax) read(text, buffer []byte) (number, error) {
	in := scanner{text}
	var n number
	if s.dress == (Dress{}) {
		n.negative = in.sign() < 0
	} else {
		in.rest, n.negative = s.dress.strip(text)
	}
	mantissa, scientific := in.rest, false
	for i, c := range in.rest {
		if c == 'e' || c == 'E' {
			exponent, err := strconv.ParseInt(string(in.rest[i+1:]), 10, 32)
			if err != nil {
				return n, s.errSyntax
			}
			mantissa, scientific, n.exponent = in.rest[:i], true, int(exponent)
			break
		}
	}
	whole, fraction := mantissa, []byte(nil)
	if at := s.findMark(mantissa); at >= 0 {
		whole, fraction = mantissa[:at], mantissa[at+1:]
		mayGroup := s.mark == 0 && !scientific && (mantissa[at] == ',' || s.pointMayGroup)
		if mayGroup && len(fraction) == 3 && allDigits(fraction) && isFirstGroup(whole) {
			return n, ErrTwoReadings
		}
	}
	digits, ok := appendUngrouped(buffer, whole)
	if !ok || !allDigits(fraction) || len(digits)+len(fraction) == 0 {
		return n, s.errSyntax
	}
	digits = append(digits, fraction...)
	n.digits, n.exponent = digits, n.exponent-len(fraction)
	return n, nil
}

// reads reports whether text is a number, under some decimal mark.
func (s *numberSyntax) reads(text []byte) bool {
	var buffer [48]byte
	_, err := s.read(text, buffer[:0])
	return err == nil || errors.Is(err, ErrTwoReadings)
}

// findMark returns the place of the decimal mark, or -1. A mark that repeats groups thousands.
func (s *numberSyntax) findMark(mantissa []byte) int {
	if s.mark != 0 {
		return bytes.IndexByte(mantissa, s.mark)
	}
	at := max(bytes.LastIndexByte(mantissa, '.'), bytes.LastIndexByte(mantissa, ','))
	if at >= 0 && bytes.IndexByte(mantissa, mantissa[at]) < at {
		return -1
	}
	return at
}

func leadingDigits(text []byte) int {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

func allDigits(text []byte) bool { return leadingDigits(text) == len(text) }

func isFirstGroup(text []byte) bool {
	return len(text) >= 1 && len(text) <= 3 && text[0] != '0' && allDigits(text)
}

// appendUngrouped appends the digits of a whole number, which one separator may cut into
// thousands, or in the Indian way as in 12,34,567.
func appendUngrouped(digits, whole []byte) ([]byte, bool) {
	first := leadingDigits(whole)
	digits = append(digits, whole[:first]...)
	if first == len(whole) {
		return digits, true
	}
	separator, width := utf8.DecodeRune(whole[first:])
	if !isGroupSeparator(separator) || !isFirstGroup(whole[:first]) {
		return nil, false
	}
	prefix, rest, size := whole[first:first+width], whole[first:], 3
	if separator == ',' && first <= 2 && leadingDigits(rest[width:]) == 2 {
		size = 2
	}
	for bytes.HasPrefix(rest, prefix) {
		n := leadingDigits(rest[width:])
		digits, rest = append(digits, rest[width:width+n]...), rest[width+n:]
		if len(rest) == 0 {
			return digits, n == 3
		}
		if n != size {
			break
		}
	}
	return nil, false
}

func isGroupSeparator(r rune) bool {
	switch r {
	case ',', '.', '\'', '’', ' ', '\u00a0', '\u2009', '\u202f':
		return true
	}
	return false
}

func (n number) float() (float64, error) {
	text := strconv.AppendInt(append(n.digits, 'e'), int64(n.exponent), 10)
	x, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		return 0, errFloatRange
	}
	if n.negative && x != 0 {
		x = -x
	}
	return x, nil
}

// scaled returns n times 10^scale, rounded half away from zero. It reports whether that is exact, and fits a decimal.
func (n number) scaled(scale int) (value column.Int128, whole, fits bool) {
	digits := bytes.TrimRight(n.digits, "0")
	zeros := n.exponent + scale + len(n.digits) - len(digits)
	digits = bytes.TrimLeft(digits, "0")
	length := len(digits) + zeros
	switch {
	case len(digits) == 0:
		return value, true, true
	case length > column.ComputedDigits:
		return value, zeros >= 0, false
	}
	for i := range length {
		high, low := bits.Mul64(value.Lo, 10)
		value = column.Int128{Hi: value.Hi*10 + int64(high), Lo: low}
		if i < len(digits) {
			value = value.Add(column.Int128Of(int64(digits[i] - '0')))
		}
	}
	if zeros < 0 && length >= 0 && digits[length] >= '5' {
		value = value.Add(column.Int128Of(1))
	}
	if n.negative {
		value = value.Neg()
	}
	return value, zeros >= 0, value.FitsDecimal()
}
