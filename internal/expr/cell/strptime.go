package cell

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
)

// timeFormat reads dates and timestamps in one strftime format.
type timeFormat struct {
	pieces      pieces
	unixUnit    int64  // in microseconds, if the format is a count since 1970
	start       moment // what is known before any text is read
	hasOffset   bool   // the format has %z
	zoneName    string // an abbreviation that the format has as plain text, and no offset beside it
	truncates   bool   // digits below a microsecond are dropped
	errMismatch error
}

func newTimeFormat(format string) (*timeFormat, error) {
	all, err := splitFormat(format)
	if err != nil {
		return nil, err
	}
	f := &timeFormat{
		pieces: all, start: moment{hasClock: all.has(hourLetters)}, hasOffset: all.has("z"), truncates: all.has("N"),
		errMismatch: fmt.Errorf("expected a real date in the format %s", diag.Quote(format)),
	}
	switch obstacle := all.obstacle(); {
	case format == "%s":
		f.unixUnit = column.MicrosPerSecond
	case format == "%Q":
		f.unixUnit = column.MicrosPerSecond / 1000
	case obstacle != "":
		return nil, fmt.Errorf("format %s cannot be used for reading: %s", diag.Quote(format), obstacle)
	}
	f.start.offset, f.start.hasOffset = all.spelledOffset()
	if !f.start.hasOffset {
		f.zoneName = all.spelledZone()
	}
	return f, nil
}

// obstacle says why a format that can be printed cannot be read, if that is so.
func (p pieces) obstacle() string {
	switch {
	case p.has("sQ"):
		return "%s and %Q must stand alone"
	case p.has("CUW"):
		return "%C, %U and %W are only for printing; an ISO week is %G-W%V"
	case p.has("V") && !p.has(weekYearLetters) && !p.namesDay():
		return "the week %V needs its year, %G"
	case p.has(weekYearLetters) && !p.has("V") && !p.has(yearLetters):
		return "%G needs the week, %V; the calendar's year is %Y"
	default:
		return ""
	}
}

// spelledOffset returns the offset that a format has as plain text after its clock, as in "%H:%M:%SZ" or "%H:%M +03:00".
func (p pieces) spelledOffset() (seconds int, found bool) {
	if p.has("zZ") {
		return 0, false
	}
	for i, piece := range p {
		if piece.letter != 0 || !p[:i].has(hourLetters) {
			continue
		}
		spelling := regexp.MustCompile(`(UTC|GMT)( ?[-+]\d[\d:]*)?|[-+]\d\d:?\d\d\b|(?:\b|\d)(Z)\b`).FindString(piece.text)
		if spelling != "" {
			in := scanner{[]byte(strings.TrimLeft(spelling, "0123456789"))}
			return in.zoneOffset()
		}
	}
	return 0, false
}

// part is a number that a directive gives.
type part uint8

const (
	yearPart part = iota
	monthPart
	dayPart
	dayOfYearPart
	weekYearPart
	weekPart
	weekdayPart // 1 is Monday
	hourPart
	minutePart
	secondPart
	afternoonPart // 0 or 1
	partCount
)

// numeral says how a directive's digits are read.
type numeral struct {
	part               part
	width, least, most int
}

var numerals = [128]numeral{
	'Y': {yearPart, 4, 0, 9999}, 'y': {yearPart, 2, 0, 99}, 'G': {weekYearPart, 4, 0, 9999}, 'g': {weekYearPart, 2, 0, 99},
	'm': {monthPart, 2, 1, 12}, 'd': {dayPart, 2, 1, 31}, 'e': {dayPart, 2, 1, 31}, 'j': {dayOfYearPart, 3, 1, 366},
	'V': {weekPart, 2, 1, 53}, 'u': {weekdayPart, 1, 1, 7}, 'w': {weekdayPart, 1, 0, 6},
	'H': {hourPart, 2, 0, 23}, 'k': {hourPart, 2, 0, 23}, 'I': {hourPart, 2, 0, 12}, 'l': {hourPart, 2, 0, 12},
	'M': {minutePart, 2, 0, 59}, 'S': {secondPart, 2, 0, 59},
}

// reading is one text on its way through a format.
type reading struct {
	scanner
	moment
	parts    [partCount]int
	given    [partCount]bool
	micros   int64
	zoneName []byte // an abbreviation such as CET
}

var errZoneName = errors.New("the abbreviation is neither UTC nor one that the zone uses at that time; give the zone, such as America/Chicago")

func (f *timeFormat) parse(text []byte, zone *time.Location) (moment, error) {
	if f.unixUnit != 0 {
		return f.parseCount(text, zone)
	}
	r := reading{scanner: scanner{text}, moment: f.start}
	for i := range f.pieces {
		if !f.read(&r, i) {
			return moment{}, f.errMismatch
		}
	}
	if len(r.rest) > 0 {
		return moment{}, f.errMismatch
	}
	if err := r.findDay(f.errMismatch); err != nil {
		return moment{}, err
	}
	hour := r.parts[hourPart]
	if r.given[afternoonPart] && hour <= 12 {
		hour = hour%12 + 12*r.parts[afternoonPart]
	}
	if r.given[afternoonPart] && r.parts[afternoonPart] == 0 && hour > 12 {
		return moment{}, errMorning
	}
	m := r.moment
	m.clock = int64(hour*3600+r.parts[minutePart]*60+r.parts[secondPart])*column.MicrosPerSecond + r.micros
	if r.zoneName != nil && !m.hasOffset {
		m.offset, m.hasOffset = namedOffset(r.zoneName, m.wall(), zone)
		if !m.hasOffset {
			return m, errZoneName
		}
	}
	return m, nil
}

var errMorning = errors.New("an hour after 12 cannot be AM")

// parseCount reads a count since 1970, as the clocks of zone show it.
func (f *timeFormat) parseCount(text []byte, zone *time.Location) (moment, error) {
	count, err := strconv.ParseInt(string(text), 10, 64)
	micros := count * f.unixUnit
	if err != nil || micros/f.unixUnit != count {
		return moment{}, f.errMismatch
	}
	t := time.UnixMicro(micros).In(zone)
	_, offset := t.Zone()
	m := moment{offset: offset, hasOffset: true}
	err = m.setDay(t.Year(), int(t.Month()), t.Day())
	m.clock = micros + int64(offset)*column.MicrosPerSecond - m.days*column.MicrosPerDay
	return m, err
}

// read takes piece i from the text, and reports whether it is there.
func (f *timeFormat) read(r *reading, i int) bool {
	switch p := f.pieces[i]; p.letter {
	case 0:
		return f.isFractionMark(i) || r.skipText(p.text)
	case 'f', 'L', 'N':
		return f.readFraction(r, i)
	case 'b', 'B':
		month := r.wholeName(months)
		return month > 0 && r.set(monthPart, month)
	case 'a', 'A':
		weekday := r.wholeName(weekdays)
		return weekday > 0 && r.set(weekdayPart, weekday)
	case 'p':
		if r.skip("PM") {
			return r.set(afternoonPart, 1)
		}
		return r.skip("AM") && r.set(afternoonPart, 0)
	case 'z':
		r.moment.offset, r.hasOffset = r.zoneOffset()
		return r.hasOffset
	case 'Z':
		return f.readZoneName(r)
	default:
		return f.readNumber(r, i)
	}
}

// set notes a part. If the format has it twice, both must agree.
func (r *reading) set(p part, value int) bool {
	agrees := !r.given[p] || r.parts[p] == value
	r.parts[p], r.given[p] = value, true
	return agrees
}

func (f *timeFormat) readNumber(r *reading, i int) bool {
	p := f.pieces[i]
	n := numerals[p.letter]
	if p.is("ekl") && r.skip(" ") {
		n.width--
	}
	value, count := r.digits(n.width)
	if count == 0 || value < n.least || value > n.most {
		return false
	}
	// Leading zeros are optional, unless only their widths keep two numbers apart, as in %Y%m%d.
	if count < n.width && (p.is(yearLetters+weekYearLetters) || !p.unpadded && !p.is("ekl") && (f.endsInDigit(i-1) || f.startsWithDigit(i+1))) {
		return false
	}
	switch {
	case p.is("yg") && value >= 69:
		value += 1900
	case p.is("yg"):
		value += 2000
	case p.letter == 'w' && value == 0:
		value = 7
	case p.letter == 'S' && !f.startsWithMark(i+1) && len(r.rest) > 1 && isDigit(r.rest[1]) && r.skip(".", ","):
		r.fraction(len(r.rest)) // seconds may have a fraction that the format leaves out
	}
	return r.set(n.part, value)
}

func (p piece) isNumber() bool { return numerals[p.letter].width > 0 || p.is(fractionLetters) }

func (f *timeFormat) startsWithDigit(i int) bool {
	return i < len(f.pieces) && (f.pieces[i].isNumber() || f.pieces[i].letter == 0 && isDigit(f.pieces[i].text[0]))
}

func (f *timeFormat) endsInDigit(i int) bool {
	if i < 0 {
		return false
	}
	p := f.pieces[i]
	return p.isNumber() || p.letter == 0 && isDigit(p.text[len(p.text)-1])
}

func (f *timeFormat) startsWithMark(i int) bool {
	return i < len(f.pieces) && strings.IndexAny(f.pieces[i].text, ".,") == 0
}

// isFractionMark reports whether piece i is the point or comma of a fraction, which is read with it.
func (f *timeFormat) isFractionMark(i int) bool {
	return i >= 0 && f.startsWithMark(i) && len(f.pieces[i].text) == 1 && i+1 < len(f.pieces) && f.pieces[i+1].is(fractionLetters)
}

// readFraction reads a fraction of any length. With its mark it may be missing, as programs leave out a zero.
func (f *timeFormat) readFraction(r *reading, i int) bool {
	marked := f.isFractionMark(i - 1)
	if marked && !r.skip(".", ",") {
		return true
	}
	width := 3 * (1 + strings.IndexByte("LfN", f.pieces[i].letter))
	switch {
	case f.startsWithDigit(i + 1):
		return r.fraction(width) == width
	case f.pieces[i].letter == 'L' && !marked: // 12:00:00:5 may have 5 milliseconds or 500
		return r.fraction(width) == width
	default:
		return r.fraction(len(r.rest)) > 0
	}
}

// fraction reads at most limit digits as the fraction of a second, and says how many there were.
func (r *reading) fraction(limit int) int {
	const microDigits = 6
	value, count := r.digits(min(limit, microDigits))
	r.micros = int64(value) * column.Pow10[microDigits-count]
	var more int
	r.finer, more = r.readFiner(limit - count)
	return count + more
}

// readZoneName reads CET, UTC, UTC+3 or +03. Where the format also has %z, that gives the offset.
func (f *timeFormat) readZoneName(r *reading) bool {
	letters := r.leadingLetters()
	name := r.rest[:letters]
	isUTC := equalFold(name, "UTC") || equalFold(name, "GMT") || equalFold(name, "Z")
	switch {
	case letters == 0 && f.hasOffset:
		_, ok := r.zoneOffset()
		return ok
	case letters == 0 || isUTC && !f.hasOffset:
		r.moment.offset, r.hasOffset = r.zoneOffset()
		return r.hasOffset
	default:
		r.zoneName, r.rest = name, r.rest[letters:]
		return true
	}
}

var errOtherDay = errors.New("the weekday, week or day of the year is not that of this date; check the order of day and month in the format")

// findDay sets the day from the calendar's date, the day of the year or the ISO week. What else is given must agree.
func (r *reading) findDay(errMismatch error) error {
	or := func(p part, otherwise int) int {
		if r.given[p] {
			return r.parts[p]
		}
		return otherwise
	}
	year := or(yearPart, 1900) // as strptime has it
	hasDate := r.given[monthPart] && r.given[dayPart]
	var day time.Time
	switch {
	case r.given[weekYearPart] && r.given[weekPart] && (!hasDate || !r.given[yearPart]):
		january4 := time.Date(r.parts[weekYearPart], 1, 4, 0, 0, 0, 0, time.UTC) // always in week 1
		day = january4.AddDate(0, 0, 7*(r.parts[weekPart]-1)+or(weekdayPart, 1)-isoWeekday(january4))
	case r.given[dayOfYearPart] && !hasDate:
		day = time.Date(year, 1, r.parts[dayOfYearPart], 0, 0, 0, 0, time.UTC)
	default:
		if r.setDay(year, or(monthPart, 1), or(dayPart, 1)) != nil {
			return errMismatch
		}
		hasMore := r.given[weekdayPart] || r.given[weekPart] || r.given[weekYearPart] || r.given[dayOfYearPart]
		if !hasMore || !hasDate || !r.given[yearPart] {
			return nil
		}
		day = time.UnixMicro(r.days * column.MicrosPerDay).UTC()
	}
	weekYear, week := day.ISOWeek()
	actual := [...]int{
		yearPart: day.Year(), monthPart: int(day.Month()), dayPart: day.Day(), dayOfYearPart: day.YearDay(),
		weekYearPart: weekYear, weekPart: week, weekdayPart: isoWeekday(day),
	}
	for p, value := range actual {
		switch {
		case or(part(p), value) == value:
		case hasDate:
			return errOtherDay
		default:
			return errMismatch
		}
	}
	return r.setDay(day.Year(), int(day.Month()), day.Day())
}

func isoWeekday(t time.Time) int { return (int(t.Weekday())+6)%7 + 1 }

// namedOffset returns the offset that an abbreviation such as CST, which many zones use, has in zone around wall.
func namedOffset(name []byte, wall int64, zone *time.Location) (int, bool) {
	for _, near := range [...]int64{wall - column.MicrosPerDay, wall + column.MicrosPerDay} {
		used, offset := time.UnixMicro(near).In(zone).Zone()
		if equalFold(name, used) {
			return offset, true
		}
	}
	return 0, false
}
