package cell

import (
	"bytes"
	"errors"
	"fmt"

	"mrspec/internal/base/column"
)

var (
	errDate      = errors.New(`expected a date such as 2024-03-05; for another spelling give a format, such as "%d/%m/%Y"`)
	errTimestamp = errors.New(`expected a timestamp such as 2024-03-05 14:30:00; for another spelling give a format, such as "%d/%m/%Y %H:%M"`)
	errDayOrder  = errors.New(`the order of day, month and year is open; give a format, such as "%d/%m/%Y" or "%m/%d/%Y"`)
	errDayNumber = errors.New("expected a date, not a spreadsheet's day number; give the cells a date format there, and save again")
	errNoSuchDay = errors.New("expected a day that the calendar has, in the years 1 to 9999")
	errTimeOfDay = errors.New("expected a date without a time of day; read it as a timestamp, of which date() gives the day")
	errTooFine   = TooFine{errors.New(`a timestamp holds microseconds; to drop finer digits give a format with %N, such as "%Y-%m-%dT%H:%M:%S.%N%z"`)}

	errSpelling = errors.New("unknown spelling") // becomes errDate or errTimestamp
)

var (
	months   = []string{"January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November", "December"}
	weekdays = []string{"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"}
)

// moment is a date and time as written.
type moment struct {
	days      int64
	clock     int64 // microseconds since midnight
	finer     finerDigits
	hasClock  bool
	offset    int // seconds east of UTC
	hasOffset bool
}

// finerDigits is what a fraction of a second has below a microsecond.
type finerDigits struct{ any, halfOrMore bool }

// readFiner reads at most limit digits that follow the microseconds.
func (s *scanner) readFiner(limit int) (finer finerDigits, count int) {
	for ; count < limit && len(s.rest) > 0 && isDigit(s.rest[0]); count++ {
		finer.any, finer.halfOrMore = finer.any || s.rest[0] != '0', finer.halfOrMore || count == 0 && s.rest[0] >= '5'
		s.rest = s.rest[1:]
	}
	return finer, count
}

func (m *moment) setDay(year, month, day int) error {
	if year > 9999 || !isDay(uint32(max(year, 0)), uint32(month), uint32(day)) {
		return errNoSuchDay
	}
	m.days = column.DaysSince1970(uint32(year), uint32(month), uint32(day))
	return nil
}

func (m *moment) wall() int64 { return m.days*column.MicrosPerDay + m.clock }

// date gives the day as written, whatever offset follows it.
func (p *Parser) date(text []byte) (int64, error) {
	m, err := p.moment(text, errDate)
	if err != nil && p.format == nil && len(text) > isoDateLength && isSchemaOffset(text[isoDateLength:]) {
		m, err = p.moment(text[:isoDateLength], errDate)
	}
	if err == nil && (m.clock != 0 || m.finer.any) && p.format == nil {
		err = errTimeOfDay
	}
	return m.days, err
}

// isSchemaOffset reports whether text is what XML Schema lets follow a date, as in 2024-03-05+01:00.
func isSchemaOffset(text []byte) bool {
	in := scanner{text}
	_, isOffset := in.zoneOffset()
	return isOffset && len(in.rest) == 0 && (string(text) == "Z" || len(text) == len("+01:00") && text[3] == ':')
}

func (p *Parser) timestamp(text []byte) (int64, error) {
	m, err := p.moment(text, errTimestamp)
	if err != nil {
		return 0, err
	}
	micros, exists := m.wall()-int64(m.offset)*column.MicrosPerSecond, true
	if !m.hasOffset {
		micros, exists = Instant(m.wall(), p.zone)
	}
	switch {
	case p.round:
		micros += column.BoolInt(m.finer.halfOrMore)
	case m.finer.any && (p.format == nil || !p.format.truncates):
		return 0, errTooFine
	}
	const first, last = column.FirstDay * column.MicrosPerDay, (column.LastDay+1)*column.MicrosPerDay - 1
	switch {
	case !exists && m.hasClock:
		return 0, fmt.Errorf("clocks in zone %s skip this time; check the zone, or give a fixed one such as \"+01:00\"", p.zone)
	case micros < first || micros > last:
		return 0, errNoSuchDay
	}
	return micros, nil
}

func (p *Parser) moment(text []byte, expected error) (moment, error) {
	if p.format != nil {
		return p.format.parse(text, p.zone)
	}
	in := scanner{text}
	m, err := in.moment()
	if errors.Is(err, errSpelling) {
		err = expected
	}
	return m, err
}

func (s *scanner) moment() (m moment, err error) {
	var ok bool
	m.days, ok = plainDate(s.rest)
	if ok && leadingDigits(s.rest[isoDateLength:]) == 0 {
		s.rest = s.rest[isoDateLength:]
	} else {
		year, month, day, err := s.date()
		if err != nil {
			return m, err
		}
		if err := m.setDay(year, month, day); err != nil {
			return m, err
		}
	}
	if len(s.rest) == 0 {
		return m, nil
	}
	s.skip("T", ",", ":")
	s.skipSpaces()
	m.clock, err = s.clock(&m.finer)
	if err != nil {
		return m, err
	}
	m.hasClock = true
	s.skipSpaces()
	if len(s.rest) == 0 {
		return m, nil
	}
	m.offset, m.hasOffset = s.zoneOffset()
	if !m.hasOffset || len(s.rest) > 0 {
		return m, errSpelling
	}
	return m, nil
}

func (s *scanner) date() (year, month, day int, err error) {
	if s.name(weekdays) > 0 {
		s.skip(",")
		s.skipSpaces()
	}
	month = s.name(months)
	if month > 0 {
		s.skipDateSeparator()
		day, count := s.digits(2)
		s.skip("st", "nd", "rd", "th")
		if count == 0 || !s.skipDateSeparator() {
			return 0, 0, 0, errSpelling
		}
		year, err = s.year()
		return year, month, day, err
	}
	switch first, count := s.digits(9); count {
	case 8:
		return first / 10000, first / 100 % 100, first % 100, nil
	case 4:
		month, day, err = s.monthAndDay()
		return first, month, day, err
	case 1, 2:
		month, year, err = s.monthAndYear()
		return year, month, first, err
	case 5:
		if allDigits(bytes.TrimLeft(s.rest, ".,")) {
			return 0, 0, 0, errDayNumber
		}
	}
	return 0, 0, 0, errSpelling
}

func (s *scanner) skipDateSeparator() bool {
	marked := s.skip("-", "/", ".", ",")
	return s.skipSpaces() || marked
}

// monthAndDay reads what follows a leading year.
func (s *scanner) monthAndDay() (month, day int, err error) {
	for _, marks := range [...][2]string{{"-", "-"}, {"/", "/"}, {".", "."}, {"年", "月"}} {
		if !s.skip(marks[0]) {
			continue
		}
		month = s.name(months)
		if month == 0 {
			month, _ = s.digits(2)
		}
		if !s.skip(marks[1]) {
			break
		}
		if day, count := s.digits(3); count == 1 || count == 2 {
			s.skip("日", "号")
			return month, day, nil
		}
		break
	}
	return 0, 0, errSpelling
}

// monthAndYear reads what follows a leading day. Only points show that a number before a number is the day.
func (s *scanner) monthAndYear() (month, year int, err error) {
	s.skip("st", "nd", "rd", "th")
	points := len(s.rest) > 0 && s.rest[0] == '.'
	s.skipDateSeparator()
	month = s.name(months)
	if month > 0 {
		s.skipDateSeparator()
	} else {
		var count int
		month, count = s.digits(2)
		if count == 0 {
			return 0, 0, errSpelling
		}
		if s.skip("/", "-") {
			return 0, 0, errDayOrder
		}
		if !points || !s.skip(".") {
			return 0, 0, errSpelling
		}
		s.skipSpaces()
	}
	year, err = s.year()
	return month, year, err
}

func (s *scanner) year() (int, error) {
	switch year, count := s.digits(5); count {
	case 4:
		return year, nil
	case 2:
		return 0, errShortYear
	}
	return 0, errSpelling
}

var errShortYear = errors.New(`a year of two digits has several readings; give a format with %y, such as "%d.%m.%y"`)

// Some programs write 24:00 for the end of a day, and others for its start.
var errHour24 = errors.New(`the hours of a timestamp end at 23; if 24:00 is the day's end, read a string x and write ` +
	`addDays(timestamp(replace(x, " 24:", " 00:")), int(x contains " 24:"))`)

// clock reads a time of day, as microseconds.
func (s *scanner) clock(finer *finerDigits) (int64, error) {
	afternoon := s.skip("下午")
	twelveHours := afternoon || s.skip("上午")
	s.skipSpaces()
	hour, count := s.digits(7)
	var minute, second int
	var fraction int64
	hasMinutes, hasSeconds := true, count == 6
	switch {
	case count == 6:
		hour, minute, second = hour/10000, hour/100%100, hour%100
	case count == 0 || count > 2:
		return 0, errSpelling
	case s.skip(":"):
		minute, count = s.digits(2)
		if count == 2 && s.skip(":") {
			second, count = s.digits(2)
			hasSeconds = true
		}
		if count != 2 {
			return 0, errSpelling
		}
	case s.skip("时", "点"):
		minute, second = s.numberBefore("分"), s.numberBefore("秒")
	default:
		hasMinutes = false
	}
	if hasSeconds && s.skip(".", ",") {
		fraction6, count := s.digits(6)
		if count == 0 {
			return 0, errSpelling
		}
		fraction = int64(fraction6) * column.Pow10[6-count]
		*finer, _ = s.readFiner(len(s.rest))
	}
	s.skipSpaces()
	if !twelveHours {
		afternoon = s.skip("PM", "p.m.")
		twelveHours = afternoon || s.skip("AM", "a.m.")
	}
	if hour == 24 && hasMinutes && !twelveHours {
		return 0, errHour24
	}
	if hour > 23 || minute > 59 || second > 59 || twelveHours && (hour > 12 || hour == 0 && afternoon) || !twelveHours && !hasMinutes {
		return 0, errSpelling
	}
	if twelveHours {
		hour = hour%12 + 12*int(column.BoolInt(afternoon))
	}
	return int64(hour*3600+minute*60+second)*column.MicrosPerSecond + fraction, nil
}

// numberBefore reads a number and its unit. If they are not there it reads nothing, and returns 0.
func (s *scanner) numberBefore(unit string) int {
	ahead := *s
	if value, count := ahead.digits(2); count > 0 && ahead.skip(unit) {
		*s = ahead
		return value
	}
	return 0
}

// zoneOffset reads Z, UTC or GMT, an offset, or a name and then an offset, as seconds east of UTC.
func (s *scanner) zoneOffset() (int, bool) {
	named := s.skip("Z", "UTC", "GMT")
	ahead := *s
	ahead.skipSpaces()
	seconds, ok := ahead.offset()
	if !ok {
		return 0, named
	}
	*s = ahead
	return seconds, true
}

// offset reads +8, +08, +800, +0800 or +08:00, as seconds.
func (s *scanner) offset() (int, bool) {
	sign, hourWidth := s.sign(), 2
	if leadingDigits(s.rest) == 3 && s.rest[0] != '0' { // +030 may be a +0300 that was cut short
		hourWidth = 1
	}
	hours, hourDigits := s.digits(hourWidth)
	colon := s.skip(":")
	minutes, minuteDigits := s.digits(2)
	ok := sign != 0 && hourDigits > 0 && hours < 24 && minutes < 60 && (minuteDigits == 2 || minuteDigits == 0 && !colon)
	return sign * (hours*3600 + minutes*60), ok
}
