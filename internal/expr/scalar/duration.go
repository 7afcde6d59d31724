package scalar

import (
	"bytes"
	"errors"
	"strconv"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/cell"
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
		seconds, ok := cell.Seconds(text)
		c.Out.Ints[i] = seconds
		if !ok {
			c.fail(i, errDuration)
		}
	}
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
