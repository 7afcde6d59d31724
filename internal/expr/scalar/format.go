package scalar

import (
	"strings"
	"time"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/cell"
)

// timeFormat is a strftime format. One that has only plain numbers is printed from the wall time,
// several times faster than through package time.
type timeFormat struct {
	text    string
	numeric bool
}

func parseTimeFormat(text string) (timeFormat, error) {
	spelledOut := strings.NewReplacer("%%", "%%", "%F", "%Y-%m-%d", "%T", "%H:%M:%S", "%R", "%H:%M").Replace(text)
	for _, rest := range strings.Split(spelledOut, "%")[1:] {
		if rest == "" || strings.IndexByte("YmdHMS", rest[0]) < 0 {
			return timeFormat{text: text}, cell.CheckFormat(text)
		}
	}
	return timeFormat{spelledOut, true}, cell.CheckFormat(text)
}

func prepareFormatTime(s *site) kernel {
	formatOf := settingOf(s, 1, "", parseTimeFormat)
	return eachRowWith(zoneAt(s, 2), func(c *Call, row int, zone *time.Location) {
		format, ok := formatOf(c, row)
		if !ok {
			return
		}
		src := c.Args[0]
		wall := wallAt(src, row, zone)
		switch day := dayOf(wall); {
		case day < column.FirstDay || day > column.LastDay:
			c.fail(row, errTimeRange)
		case format.numeric:
			c.keepText(row, appendNumericTime(c.Out.Data, wall, format.text))
		default:
			instant := src.Ints[row]
			if src.Type.Kind == column.Date {
				instant, _ = cell.Instant(wall, zone)
			}
			c.keepText(row, cell.AppendTime(c.Out.Data, time.UnixMicro(instant).In(zone), format.text))
		}
	})
}

func appendNumericTime(dst []byte, wall int64, format string) []byte {
	year, month, day := column.Civil(dayOf(wall))
	seconds := floorMod(wall, column.MicrosPerDay) / column.MicrosPerSecond
	for i := 0; i < len(format); i++ {
		if format[i] != '%' {
			dst = append(dst, format[i])
			continue
		}
		i++
		switch format[i] {
		case 'Y':
			dst = appendPair(appendPair(dst, int64(year/100)), int64(year%100))
		case 'm':
			dst = appendPair(dst, int64(month))
		case 'd':
			dst = appendPair(dst, int64(day))
		case 'H':
			dst = appendPair(dst, seconds/3600)
		case 'M':
			dst = appendPair(dst, seconds/60%60)
		default:
			dst = appendPair(dst, seconds%60)
		}
	}
	return dst
}
