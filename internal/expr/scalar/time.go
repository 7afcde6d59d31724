package scalar

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/cell"
)

const aZone = aString | optional

func timeFunctions() []Function {
	part := func(name, doc, result string, of func(wall int64) int64) Function {
		return Function{
			name: name, signature: name + "(t[, zone])", doc: doc, risk: NoFailure,
			example: name + `(timestamp("2024-03-01T23:30:00Z"), "Asia/Tokyo")`, result: result,
			forms: []form{takes(column.IntType, prepareField(of), aTime, aZone)},
		}
	}
	return []Function{{
		name: "date", signature: "date(s[, format]), date(t[, zone]), date(year, month, day)",
		doc:     "Reads a string as a cell is read, or in a strftime `format`. Of a timestamp, its day. Three ints must name a day that exists.",
		example: `date("03/05/2024", "%d/%m/%Y")`, result: "2024-05-03",
		forms: []form{
			takes(column.DateType, prepareTimeText, aString, aString|optional),
			takes(column.DateType, prepareTimeCast, aTime, aZone),
			takes(column.DateType, plain(dateOfParts), anInt, anInt, anInt),
		},
	}, {
		name: "timestamp", signature: "timestamp(s[, format][, zone]), timestamp(d[, zone])",
		doc:     "Reads a string as a cell is read, or in a strftime `format`; one without an offset is in `zone`. Of a date, its first moment.",
		example: `timestamp("2024-03-01 16:00", "Asia/Shanghai")`, result: "2024-03-01T08:00:00Z",
		forms: []form{
			takes(column.TimestampType, prepareTimeText, aString, aString|optional, aZone),
			takes(column.TimestampType, plain(identity), aTimestamp),
			takes(column.TimestampType, prepareTimeCast, aDate, aZone),
		},
		hints: []hint{{aNumber, "; for seconds since 1970 there is fromUnix(n)"}},
	}, {
		name: "formatTime", signature: "formatTime(t, format[, zone])",
		doc:     "A date or timestamp as text, in a strftime `format`.",
		example: `formatTime(date("2024-03-01"), "%b %Y")`, result: "Mar 2024",
		forms: []form{takes(column.StringType, prepareFormatTime, aTime, aString, aZone)},
	},
		part("year", "The year.", "2024", yearOf),
		part("quarter", "The quarter of the year, from 1 to 4.", "1", func(wall int64) int64 { return (monthOf(wall) + 2) / 3 }),
		part("month", "The month, from 1 to 12.", "3", monthOf),
		part("day", "The day of the month, from 1.", "2", dayOfMonth),
		part("hour", "The hour, from 0 to 23.", "8", func(wall int64) int64 { return floorMod(wall, column.MicrosPerDay) / microsPerHour }),
		part("minute", "The minute, from 0 to 59.", "30", func(wall int64) int64 { return floorMod(wall, microsPerHour) / microsPerMinute }),
		part("second", "The whole second, from 0 to 59.", "0", func(wall int64) int64 { return floorMod(wall, microsPerMinute) / column.MicrosPerSecond }),
		part("dayOfYear", "The day of the year, from 1 to 366.", "62", dayOfYear),
		part("isoWeek", "The week of ISO 8601, from 1 to 53. It starts on Monday, and belongs to the year of its Thursday.", "9",
			func(wall int64) int64 { return (dayOfYear(thursdayOf(wall)) + 6) / 7 }),
		part("isoYear", "The year that `isoWeek` counts in.", "2024", func(wall int64) int64 { return yearOf(thursdayOf(wall)) }),
		part("weekday", "The day of the week, from 1 for Monday to 7.", "6", func(wall int64) int64 { return sinceMonday(dayOf(wall)) + 1 }),
		{
			name: "truncate", signature: "truncate(t, unit[, zone])",
			doc:     "The start of the `year`, `quarter`, `month`, `week` (a Monday), `day`, `hour`, `minute` or `second` that `t` is in, in the type of `t`.",
			example: `truncate(date("2024-03-01"), "week")`, result: "2024-02-26",
			forms: []form{takes(computed, prepareTruncate, aTime, aString, aZone)},
			hints: []hint{{aNumber, "; to cut a number there is int(x)"}},
		}, {
			name: "addDays", signature: "addDays(t, n[, zone])",
			doc:     "`n` days later, or earlier if `n` is negative, at the same time of day.",
			example: `addDays(date("2024-02-28"), 2)`, result: "2024-03-01",
			forms: []form{takes(computed, prepareAddDays, aTime, anInt, aZone)},
		}, {
			name: "daysBetween", signature: "daysBetween(from, to[, zone])", risk: NoFailure,
			doc:     "How many calendar days `to` is after `from`, whatever their times of day.",
			example: `daysBetween("2024-02-01", date("2024-03-01"))`, result: "29",
			forms: []form{takes(column.IntType, between(dayOf), aTime|aString, aTime|aString, aZone)},
		}, {
			name: "unix", signature: "unix(t)", risk: NoFailure,
			doc:     "The whole seconds since 1970 began in UTC. A date counts from its first moment.",
			example: `unix(date("1970-01-02"))`, result: "86400",
			forms: []form{takes(column.IntType, prepareUnix, aTime)},
		}, {
			name: "fromUnix", signature: "fromUnix(seconds)",
			doc:     "The timestamp that many seconds after 1970 began in UTC, to the nearest microsecond.",
			example: "fromUnix(86400.5)", result: "1970-01-02T00:00:00.5Z",
			forms: []form{takes(column.TimestampType, plain(fromUnix), aNumber)},
		},
	}
}

var (
	errTimeRange  = errors.New("the result is outside the years 1 to 9999")
	errNotSeconds = errors.New(errTimeRange.Error() + "; if these are milliseconds, divide them by 1000")
)

// zoneAt prepares a zone argument that may be left out.
func zoneAt(s *site, arg int) setting[*time.Location] {
	return settingOf(s, arg, s.locale.Zone, cell.Zone)
}

// prepareTimeText prepares date(s, …) and timestamp(s, …).
func prepareTimeText(s *site) kernel {
	if len(s.Args) == 1 {
		return prepareCell(s)
	}
	zone := s.locale.Zone
	if len(s.Args) == 3 {
		value, ok := s.literal(2)
		if !ok {
			return s.refuse(2, "the zone in which text is read must be a constant")
		}
		zone = column.Text(value, 0)
		zoneAt(s, 2)
	}
	t, mayBeZone := s.Type, len(s.Args) == 2 && s.Type.Kind == column.Timestamp
	parserOf := settingOf(s, 1, "", func(format string) (*cell.Parser, error) {
		if mayBeZone && !strings.Contains(format, "%") {
			if parser, err := cell.NewParser(t, cell.Options{Zone: format}); err == nil {
				return parser, nil
			}
		}
		return cell.NewParser(t, cell.Options{Format: format, Zone: zone})
	})
	one := column.NewVector(t)
	return eachRowWith(parserOf, func(c *Call, row int, parser *cell.Parser) {
		one.Reset()
		if err := parser.Append(one, c.Args[0].Bytes(row)); err != nil {
			c.fail(row, err)
			return
		}
		c.Out.Ints[row] = one.Ints[0]
		if one.IsNull(0) {
			c.Out.SetNull(row)
		}
	})
}

// prepareField prepares a function of what calendar and clock show.
func prepareField(of func(wall int64) int64) func(*site) kernel {
	return func(s *site) kernel {
		if len(s.Args) > 1 || s.locale.Zone != "" {
			return eachRowWith(zoneAt(s, 1), func(c *Call, row int, zone *time.Location) {
				c.Out.Ints[row] = of(wallAt(c.Args[0], row, zone))
			})
		}
		unit := microsIn(s.Args[0].Type)
		return func(c *Call) {
			for i, t := range c.Args[0].Ints {
				c.Out.Ints[i] = of(t * unit)
			}
		}
	}
}

func prepareUnix(s *site) kernel {
	isDate := s.Args[0].Type.Kind == column.Date
	return eachRowWith(zoneAt(s, 1), func(c *Call, row int, zone *time.Location) {
		instant := c.Args[0].Ints[row]
		if isDate {
			instant, _ = cell.Instant(instant*column.MicrosPerDay, zone)
		}
		c.Out.Ints[row] = floorDiv(instant, column.MicrosPerSecond)
	})
}

// prepareTimeCast prepares the date of a timestamp, and the timestamp of a date.
func prepareTimeCast(s *site) kernel {
	if len(s.Args) == 1 && cmp.Or(s.locale.Zone, "UTC") == "UTC" { // only another zone can move a time out of the years 1 to 9999
		s.Risk = NoFailure
	}
	return eachRowWith(zoneAt(s, 1), func(c *Call, row int, zone *time.Location) {
		c.setWall(row, wallAt(c.Args[0], row, zone), zone)
	})
}

func prepareTruncate(s *site) kernel {
	s.Type = s.Args[0].Type
	unitOf := settingOf(s, 1, "", parseTimeUnit)
	return eachRowWith(zoneAt(s, 2), func(c *Call, row int, zone *time.Location) {
		unit, ok := unitOf(c, row)
		wall := wallAt(c.Args[0], row, zone)
		switch {
		case !ok:
		case unit.firstDay != nil:
			c.setWall(row, unit.firstDay(dayOf(wall))*column.MicrosPerDay, zone)
		default: // going back keeps the two hours apart that clocks show alike in autumn
			c.setTime(row, c.Args[0].Ints[row]-floorMod(wall, unit.micros))
		}
	})
}

func prepareAddDays(s *site) kernel {
	s.Type = s.Args[0].Type
	return eachRowWith(zoneAt(s, 2), func(c *Call, row int, zone *time.Location) {
		const most = 2 * (column.LastDay - column.FirstDay)
		if n := c.Args[1].Ints[row]; n == 0 {
			c.Out.Ints[row] = c.Args[0].Ints[row]
		} else {
			c.setWall(row, wallAt(c.Args[0], row, zone)+min(max(n, -most), most)*column.MicrosPerDay, zone)
		}
	})
}

func fromUnix(c *Call) {
	const microDigits = 6
	src := c.Args[0]
	for i := range c.rows {
		var digits column.Int128
		exponent := -int(src.Type.Scale)
		if src.Type.Kind == column.Float {
			var mantissa int64
			mantissa, exponent = printed(src.Floats[i])
			digits = column.Int128Of(mantissa)
		} else {
			digits = exactAt(src, i)
		}
		wide, fits := shift(digits, exponent+microDigits, halfAway)
		if micros, small := wide.Int64(); fits && small && column.FirstDay <= dayOf(micros) && dayOf(micros) <= column.LastDay {
			c.setTime(i, micros)
		} else {
			c.fail(i, errNotSeconds)
		}
	}
}
