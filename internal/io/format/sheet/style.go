package sheet

import (
	"math"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/lazy"
)

// A workbook has no date type: a date is a count of days, in a cell whose number format shows a date.

// display is what a number format makes of a number.
type display uint8

const (
	asNumber  display = iota
	asDate            // with or without a time
	asClock           // h:mm
	asElapsed         // [h]:mm
)

const (
	millisPerDay = 86_400_000
	// The serial numbers of 1970-01-01 in the two date systems.
	epoch1900, epoch1904 = 25_569, 24_107
	// The 1900 system counts a 29 February 1900 that never was.
	falseLeapDay = 60
	// Above this many days, a number shown as a time of day is a date whose day is hidden.
	longestClock = 366
)

// Styles turns a workbook's numbers into cells. The zero Styles knows only plain numbers.
type Styles struct {
	From1904 bool // day 0 is 1904-01-01, as on early Macs

	defined map[int]display // by format
	formats []int           // by style
}

// DefineFormat gives a number format its code, such as yyyy-mm-dd.
func (s *Styles) DefineFormat(id int, code string) {
	if s.defined == nil {
		s.defined = map[int]display{}
	}
	s.defined[id] = displayOfCode(code)
}

// AddStyle adds the next cell style, which has this number format.
func (s *Styles) AddStyle(format int) { s.formats = append(s.formats, format) }

func (s *Styles) display(style int) display {
	if style < 0 || style >= len(s.formats) {
		return asNumber
	}
	if d, ok := s.defined[s.formats[style]]; ok {
		return d
	}
	return builtinDisplay(s.formats[style])
}

// Cell returns the cell for a number in a style.
func (s *Styles) Cell(x float64, style int) Cell {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return ErrorCell("#NUM!")
	}
	if x == 0 { // -0 too
		x = 0
	}
	shown := s.display(style)
	if shown == asNumber || math.Abs(x) > column.LastDay+epoch1900+1 {
		return Cell{Kind: Number, Value: x}
	}
	millis := math.Round(x * millisPerDay)
	dayless := !s.From1904 && millis >= 0 && millis < millisPerDay // the 1900 system starts at day 1
	if shown == asElapsed || shown == asClock && x < longestClock || dayless {
		return Cell{Kind: Duration, Value: millis}
	}
	epoch := float64(epoch1900)
	switch day := math.Floor(millis / millisPerDay); {
	case s.From1904:
		epoch = epoch1904
	case day < 0: // LibreOffice counts on backwards, without the false day
	case day < falseLeapDay:
		epoch--
	case day == falseLeapDay:
		return Cell{Kind: Text, Text: []byte("1900-02-29")}
	}
	millis -= epoch * millisPerDay
	if millis < column.FirstDay*millisPerDay || millis >= (column.LastDay+1)*millisPerDay {
		return Cell{Kind: Number, Value: x}
	}
	return Cell{Kind: Date, Value: millis}
}

// Serial returns the number that stands for a moment in the 1900 system,
// and whether every spreadsheet reads it back as just that moment.
func Serial(micros int64) (float64, bool) {
	millis := micros/1000 + epoch1900*millisPerDay
	exact := micros%1000 == 0 && millis >= (falseLeapDay+1)*millisPerDay && millis < (column.LastDay+epoch1900+1)*millisPerDay
	return float64(millis) / millisPerDay, exact
}

// builtinDisplay covers the formats that a workbook uses without defining them (ECMA-376, 18.8.30),
// the Chinese, Japanese, Korean and Thai ones included.
func builtinDisplay(id int) display {
	switch id {
	case 46, 79:
		return asElapsed
	case 18, 19, 20, 21, 32, 33, 45, 47, 75, 76, 78, 80:
		return asClock
	}
	if id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 50 && id <= 58 || id >= 71 && id <= 81 {
		return asDate
	}
	return asNumber
}

// formatParts cuts a lower-case format code at the places where a letter may change its meaning.
var formatParts = lazy.Pattern(`"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|.`)

func displayOfCode(code string) display {
	var day, month, clock, digits bool
	for _, part := range formatParts().FindAllString(strings.ToLower(code), -1) {
		if part == ";" { // later sections are for negative numbers, zero and text
			break
		}
		switch part {
		case "[h]", "[hh]", "[m]", "[mm]", "[s]", "[ss]":
			return asElapsed
		case "y", "d":
			day = true
		case "m":
			month = true
		case "h", "s":
			clock = true
		case "0", "#", "?", "general":
			digits = digits || !day && !month && !clock // after seconds, digits are their fraction
		}
	}
	switch {
	case digits: // the letters are a unit that was left unquoted, as in 0.0 m
		return asNumber
	case day, month && !clock:
		return asDate
	case clock:
		return asClock
	default:
		return asNumber
	}
}
