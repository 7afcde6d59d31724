package scalar

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"unicode"

	"mrspec/internal/base/column"
)

func durationFunctions() []Function {
	return []Function{{
		name: "parseSeconds", signature: "parseSeconds(s)",
		doc: "The seconds in a duration such as `1:02:40`, `02:40`, `1h2m40s`, `1时2分40秒`, `1小时2分钟` or `40`. " +
			"`d` and `天` count days. Blank text is null.",
		example: `parseSeconds("1时2分40秒")`, result: "3760",
		forms: []form{takes(column.IntType, plain(parseDurations), aString)},
	}, {
		name: "formatSeconds", signature: `formatSeconds(n[, "zh"])`, risk: OnlySize,
		doc:     "`n` seconds as `1:02:40`, or with `\"zh\"` as `1时2分40秒`, `1分0秒` or `40秒`.",
		example: "formatSeconds(3760)", result: "1:02:40",
		forms: []form{takes(column.StringType, prepareFormatSeconds, anInt, aString|optional)},
	}}
}

var errDuration = errors.New("expected a duration such as 1:02:40, 02:40, 1h2m40s or 1时2分40秒")

func parseDurations(c *Call) {
	for i := range c.rows {
		text := bytes.TrimSpace(c.Args[0].Bytes(i))
		if len(text) == 0 {
			c.Out.SetNull(i)
			continue
		}
		text, negative := bytes.CutPrefix(text, []byte("-"))
		seconds, ok := readClock(text)
		if !ok {
			seconds, ok = readUnits(text)
		}
		if negative {
			seconds = -seconds
		}
		c.Out.Ints[i] = seconds
		if !ok {
			c.fail(i, errDuration)
		}
	}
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
		rest = bytes.TrimLeftFunc(rest, unicode.IsSpace)
		at := slices.IndexFunc(durationUnits, func(u durationUnit) bool { return bytes.HasPrefix(rest, []byte(u.name)) })
		if !ok || at < 0 || previous > 0 && durationUnits[at].seconds >= previous {
			return 0, false
		}
		previous = durationUnits[at].seconds
		seconds += count * previous
		text = bytes.TrimLeftFunc(rest[len(durationUnits[at].name):], unicode.IsSpace)
	}
	return seconds, previous > 0
}

func prepareFormatSeconds(s *site) kernel {
	chinese := len(s.Args) > 1
	return eachRowWith(settingOf(s, 1, "zh", oneOf("style", "zh")), func(c *Call, row int, _ string) {
		data, total := c.Out.Data, uint64(c.Args[0].Ints[row])
		if c.Args[0].Ints[row] < 0 {
			data, total = append(data, '-'), -total
		}
		hours, minutes, seconds := total/3600, total/60%60, total%60
		if !chinese {
			data = appendPair(append(strconv.AppendUint(data, hours, 10), ':'), int64(minutes))
			c.keepText(row, appendPair(append(data, ':'), int64(seconds)))
			return
		}
		if hours > 0 {
			data = append(strconv.AppendUint(data, hours, 10), "时"...)
		}
		if total >= 60 {
			data = append(strconv.AppendUint(data, minutes, 10), "分"...)
		}
		c.keepText(row, append(strconv.AppendUint(data, seconds, 10), "秒"...))
	})
}

// appendPair appends a number below 100 as two digits.
func appendPair(dst []byte, n int64) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }
