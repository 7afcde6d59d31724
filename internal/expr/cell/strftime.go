package cell

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/ncruces/go-strftime"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
)

// AppendTime appends t in a format that CheckFormat accepts.
func AppendTime(dst []byte, t time.Time, format string) []byte {
	return strftime.AppendFormat(dst, format, t)
}

// CheckFormat reports a directive that AppendTime does not know, and a format that has none.
func CheckFormat(format string) error {
	_, err := directives(format)
	return err
}

// directives returns the letter of each directive in format, and a space for each other byte.
func directives(format string) (string, error) {
	const known = "aAbBcCdDefFgGhHIjklLmMnNpPQrRsStTuUvVwWxXyYzZ+%"
	var letters []byte
	for rest := format; rest != ""; rest = rest[1:] {
		if rest[0] != '%' {
			letters = append(letters, ' ')
			continue
		}
		if rest = rest[1:]; strings.HasPrefix(rest, "-") || strings.HasPrefix(rest, ":z") {
			rest = rest[1:]
		}
		if rest == "" || strings.IndexByte(known, rest[0]) < 0 {
			return "", fmt.Errorf("format %s has a %% that starts no strftime directive; the usual ones are %%Y %%m %%d %%H %%M %%S %%b %%z, and %%%% is a percent sign", diag.Quote(format))
		}
		letters = append(letters, rest[0])
	}
	if !strings.Contains(format, "%") {
		return "", fmt.Errorf(`format %s is not in strftime notation, such as "%%d/%%m/%%Y %%H:%%M"`, diag.Quote(format))
	}
	return string(letters), nil
}

// timeFormat reads dates and timestamps in one strftime format.
type timeFormat struct {
	layouts     []string // for package time, which refuses a day that does not exist
	unixUnit    int64    // in microseconds, if the format is a count since 1970
	hasYear     bool
	hasClock    bool
	hasOffset   bool
	hasZoneName bool
	truncates   bool // digits below a microsecond are dropped
	errMismatch error
}

func newTimeFormat(format string) (*timeFormat, error) {
	letters, err := directives(format)
	if err != nil {
		return nil, err
	}
	f := &timeFormat{
		hasYear:     strings.ContainsAny(letters, "YyFDxcv+"),
		hasClock:    strings.ContainsAny(letters, "HITXRrc+"),
		hasOffset:   strings.Contains(letters, "z"),
		hasZoneName: strings.ContainsAny(letters, "Z+"),
		truncates:   strings.Contains(letters, "N"),
		errMismatch: fmt.Errorf("expected a real date in the format %s", diag.Quote(format)),
	}
	switch format {
	case "%s":
		f.unixUnit = column.MicrosPerSecond
		return f, nil
	case "%Q":
		f.unixUnit = column.MicrosPerSecond / 1000
		return f, nil
	}
	if strings.Contains(letters, "I") && !strings.ContainsAny(letters, "pP") {
		return nil, fmt.Errorf("format %s has a 12-hour %%I without %%p for AM or PM; add it, or use %%H", diag.Quote(format))
	}
	f.layouts, err = layouts(format, letters)
	return f, err
}

// layouts translates a format, and widens it as strptime does: leading zeros are optional, a fraction
// has any length, an offset may have a colon, and AM may be am.
func layouts(format, letters string) ([]string, error) {
	strict := strings.NewReplacer("%%", "%%", "%-H", "%H", "%k", "%H", "%l", "%-I", "%:z", "%z", "%P", "%p",
		"%F", "%Y-%m-%d", "%D", "%m/%d/%y", "%x", "%m/%d/%y", "%T", "%H:%M:%S", "%X", "%H:%M:%S", "%r", "%I:%M:%S %p").Replace(format)
	layout, err := strftime.Layout(strict)
	if err != nil {
		return nil, fmt.Errorf("format %s cannot be used for reading: %s", diag.Quote(format), diag.Escape(strings.TrimPrefix(err.Error(), "strftime: ")))
	}
	if !numbersTouch(letters) {
		unpadded := strings.NewReplacer("%%", "%%", "%d", "%-d", "%m", "%-m", "%I", "%-I", "%M", "%-M", "%S", "%-S").Replace(strict)
		if wider, err := strftime.Layout(unpadded); err == nil {
			layout = wider
		}
	}
	for _, zeros := range []string{"000000000", "000000", "000"} {
		layout = strings.NewReplacer("."+zeros, ".9", ","+zeros, ",9").Replace(layout)
	}
	all := []string{strings.ReplaceAll(layout, "-0700", "Z0700")}
	if strings.Contains(letters, "z") {
		all = append(all, strings.ReplaceAll(layout, "-0700", "Z07:00"), strings.ReplaceAll(layout, "-0700", "Z07"))
	}
	if strings.Contains(layout, "PM") {
		for _, upper := range all {
			all = append(all, strings.ReplaceAll(upper, "PM", "pm"))
		}
	}
	return all, nil
}

// numbersTouch reports whether only their widths keep two numbers apart, as in %Y%m%d.
func numbersTouch(letters string) bool {
	const numbers = "YymdjHIMS"
	for i := 1; i < len(letters); i++ {
		if strings.IndexByte(numbers, letters[i-1]) >= 0 && strings.IndexByte(numbers, letters[i]) >= 0 {
			return true
		}
	}
	return false
}

var errZoneName = errors.New("the abbreviation is neither UTC nor one that the zone uses at that time; give the zone, such as America/Chicago")

func (f *timeFormat) parse(text []byte, zone *time.Location) (moment, error) {
	t, ok := f.time(string(text), zone)
	if !ok {
		return moment{}, f.errMismatch
	}
	if t.Nanosecond()%1000 != 0 && !f.truncates {
		return moment{}, errTooFine
	}
	year, month, day := t.Date()
	hour, minute, second := t.Clock()
	name, offset := t.Zone()
	if !f.hasYear && f.unixUnit == 0 {
		year = 1900 // as strptime has it
	}
	m := moment{
		clock:    int64(hour*3600+minute*60+second)*column.MicrosPerSecond + int64(t.Nanosecond()/1000),
		hasClock: f.hasClock, offset: offset, hasOffset: f.hasOffset || f.unixUnit != 0,
	}
	if err := m.setDay(year, int(month), day); err != nil || !f.hasZoneName || f.hasOffset {
		return m, err
	}
	if m.offset, m.hasOffset = namedOffset(name, m.wall(), zone); !m.hasOffset {
		return m, errZoneName
	}
	return m, nil
}

func (f *timeFormat) time(text string, zone *time.Location) (time.Time, bool) {
	if f.unixUnit != 0 {
		count, err := strconv.ParseInt(text, 10, 64)
		micros := count * f.unixUnit
		return time.UnixMicro(micros).In(zone), err == nil && micros/f.unixUnit == count
	}
	for _, layout := range f.layouts {
		if t, err := time.ParseInLocation(layout, text, time.UTC); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// namedOffset returns the offset that an abbreviation such as CST, which many zones use, has in zone around wall.
func namedOffset(name string, wall int64, zone *time.Location) (int, bool) {
	if name == "UTC" || name == "GMT" {
		return 0, true
	}
	for _, near := range [...]int64{wall - column.MicrosPerDay, wall + column.MicrosPerDay} {
		if used, offset := time.UnixMicro(near).In(zone).Zone(); used == name {
			return offset, true
		}
	}
	return 0, false
}
