package numfmt

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"mrspec/internal/base/column"
)

// Show returns a value that is not null as the format has it, and the name of its colour if it has one.
func (f *Format) Show(v *column.Vector, row int) (text, color string) {
	switch v.Type.Kind {
	case column.Date, column.Timestamp:
		return f.ShowTime(WallTime(v, row)), f.sections[0].color
	case column.Float:
		return f.showNumber(excelDigits(v.Floats[row]))
	default:
		return f.showNumber(column.Text(v, row))
	}
}

// ShowFloat is Show for a number that is in no column.
func (f *Format) ShowFloat(x float64) string {
	text, _ := f.showNumber(excelDigits(x))
	return text
}

// excelDigits keeps the 15 digits that Excel rounds from, so that 1.005 shows as 1.01.
func excelDigits(x float64) string { return strconv.FormatFloat(x, 'e', 14, 64) }

// WallTime returns what the clock shows at a date or a timestamp, as a time in UTC.
func WallTime(v *column.Vector, row int) time.Time {
	if v.Type.Kind == column.Date {
		return time.UnixMicro(v.Ints[row] * column.MicrosPerDay).UTC()
	}
	return time.UnixMicro(column.Wall(v.Ints[row], v.Type.Zone())).UTC()
}

func (f *Format) showNumber(spelled string) (text, color string) {
	x, _ := new(big.Rat).SetString(spelled)
	s, sign := f.sections[0], ""
	switch {
	case x.Sign() < 0 && len(f.sections) > 1:
		s = f.sections[1]
	case x.Sign() < 0:
		sign = "-"
	case x.Sign() == 0 && len(f.sections) > 2:
		s = f.sections[2]
	}
	x.Abs(x).Mul(x, power(2*s.count(percent)))
	for _, t := range s.tokens {
		if t.kind != digits {
			text += t.text
			continue
		}
		shown := showDigits(x, t.text)
		if !strings.ContainsAny(shown, "123456789") {
			sign = ""
		}
		text += shown
	}
	return sign + strings.TrimSpace(text), s.color
}

func power(n int) *big.Rat {
	p := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(n, -n))), nil))
	if n < 0 {
		p.Inv(p)
	}
	return p
}

func showDigits(x *big.Rat, pattern string) string {
	pattern, exponent, scientific := strings.Cut(strings.ToUpper(pattern), "E+")
	if scientific {
		return showScientific(x, pattern, len(exponent))
	}
	unscaled := strings.TrimRight(pattern, ",") // each comma at the end stands for a thousand
	x = new(big.Rat).Mul(x, power(-3*(len(pattern)-len(unscaled))))
	wholePattern, fractionPattern, hasPoint := strings.Cut(unscaled, ".")
	whole, fraction, _ := strings.Cut(x.FloatString(len(fractionPattern)), ".")
	whole = strings.TrimLeft(whole, "0")
	whole = strings.Repeat("0", max(strings.Count(wholePattern, "0")-len(whole), 0)) + whole
	for i := len(whole) - 3; i > 0 && strings.Contains(wholePattern, ","); i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}
	if !hasPoint {
		return whole
	}
	kept := strings.LastIndexByte(fractionPattern, '0') + 1
	return whole + "." + fraction[:kept] + strings.TrimRight(fraction[kept:], "0")
}

func showScientific(x *big.Rat, pattern string, exponentDigits int) string {
	wholePattern, fractionPattern, _ := strings.Cut(pattern, ".")
	step, exponent := max(len(wholePattern), 1), 0 // ##0.0E+0 goes by thousands
	mantissa := func() *big.Rat { return new(big.Rat).Mul(x, power(-exponent)) }
	for x.Sign() > 0 && mantissa().Cmp(power(0)) < 0 {
		exponent -= step
	}
	for {
		if whole, _, _ := strings.Cut(mantissa().FloatString(len(fractionPattern)), "."); len(whole) <= step {
			return fmt.Sprintf("%sE%+0*d", showDigits(mantissa(), pattern), exponentDigits+1, exponent)
		}
		exponent += step
	}
}

// ShowTime is Show for a WallTime.
func (f *Format) ShowTime(t time.Time) string {
	tokens := f.sections[0].tokens
	clocks := slices.DeleteFunc(slices.Clone(tokens), func(t token) bool { return t.kind != clock })
	halfDays := slices.Contains(clocks, token{clock, "am/pm"})
	var text strings.Builder
	seen := 0
	for _, token := range tokens {
		if token.kind != clock {
			text.WriteString(token.text)
			continue
		}
		// m is the minute after an hour or before a second, and otherwise the month.
		isMinute := seen > 0 && clocks[seen-1].text[0] == 'h' || seen+1 < len(clocks) && clocks[seen+1].text[0] == 's'
		text.WriteString(showClock(t, token.text, isMinute, halfDays))
		seen++
	}
	return text.String()
}

func showClock(t time.Time, part string, isMinute, halfDays bool) string {
	n := len(part)
	number := func(value int) string { return fmt.Sprintf("%0*d", min(n, 2), value) }
	switch letter := part[0]; {
	case letter == 'a':
		return t.Format("PM")
	case letter == '.':
		return t.Format(part)
	case letter == 'y' && n <= 2:
		return t.Format("06")
	case letter == 'y':
		return t.Format("2006")
	case letter == 'm' && n <= 2 && isMinute:
		return number(t.Minute())
	case letter == 'm' && n == 5:
		return t.Format("Jan")[:1]
	case letter == 'm':
		return t.Format([]string{"1", "01", "Jan", "January"}[min(n, 4)-1])
	case letter == 'd':
		return t.Format([]string{"2", "02", "Mon", "Monday"}[min(n, 4)-1])
	case letter == 'h' && halfDays:
		return number((t.Hour()+11)%12 + 1)
	case letter == 'h':
		return number(t.Hour())
	default:
		return number(t.Second())
	}
}
