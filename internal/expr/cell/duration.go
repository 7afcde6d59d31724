package cell

import (
	"bytes"
	"slices"
	"unicode"
)

// Seconds reads a duration such as 1:02:40, 02:40, 1h2m40s, 1时2分40秒 or 40, without spaces around it.
func Seconds(text []byte) (seconds int64, ok bool) {
	text, negative := bytes.CutPrefix(text, []byte("-"))
	seconds, ok = readClock(text)
	if !ok {
		seconds, ok = readUnits(text)
	}
	if negative {
		seconds = -seconds
	}
	return seconds, ok
}

// readCount reads leading digits: few enough that no sum of units overflows.
func readCount(text []byte) (count int64, rest []byte, ok bool) {
	const mostDigits = 13
	digits := 0
	for ; digits < len(text) && text[digits]-'0' <= 9; digits++ {
		count = count*10 + int64(text[digits]-'0')
	}
	return count, text[digits:], digits > 0 && digits <= mostDigits
}

// readClock reads s, m:ss or h:mm:ss.
func readClock(text []byte) (int64, bool) {
	seconds, text, ok := readCount(text)
	for colons := 0; ok && colons < 2 && len(text) > 0 && text[0] == ':'; colons++ {
		var part int64
		part, text, ok = readCount(text[1:])
		seconds, ok = seconds*60+part, ok && part < 60
	}
	return seconds, ok && len(text) == 0
}

type durationUnit struct {
	name    string
	seconds int64
}

// A name comes before those that are its prefix.
var durationUnits = []durationUnit{
	{"天", 86400}, {"小时", 3600}, {"时", 3600}, {"分钟", 60}, {"分", 60}, {"秒钟", 1}, {"秒", 1},
	{"d", 86400}, {"h", 3600}, {"min", 60}, {"m", 60}, {"s", 1},
}

// readUnits reads counts with units, each unit smaller than the one before.
func readUnits(text []byte) (int64, bool) {
	var seconds, previous int64
	for len(text) > 0 {
		count, rest, ok := readCount(text)
		if !ok {
			return 0, false
		}
		rest = bytes.TrimLeftFunc(rest, unicode.IsSpace)
		at := slices.IndexFunc(durationUnits, func(u durationUnit) bool { return bytes.HasPrefix(rest, []byte(u.name)) })
		if at < 0 || previous > 0 && durationUnits[at].seconds >= previous {
			return 0, false
		}
		previous = durationUnits[at].seconds
		seconds += count * previous
		text = bytes.TrimLeftFunc(rest[len(durationUnits[at].name):], unicode.IsSpace)
	}
	return seconds, previous > 0
}
