package scalar

import (
	"errors"
	"time"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/cell"
)

// periodFunctions count and step in months, and in other units than days.
func periodFunctions() []Function {
	return []Function{{
		name: "addMonths", signature: "addMonths(t, n[, zone])",
		doc:     "`n` months later, or earlier if `n` is negative: on the same day, or on the month's last if it has fewer.",
		example: `addMonths(date("2024-01-31"), 1)`, result: "2024-02-29",
		forms: []form{takes(computed, prepareAddMonths, aTime, anInt, aZone)},
	}, {
		name: "monthsBetween", signature: "monthsBetween(from, to[, zone])", risk: NoFailure,
		doc:     "How many calendar months `to` is after `from`, whatever their days.",
		example: `monthsBetween("2024-01-31", date("2024-03-01"))`, result: "2",
		forms: []form{takes(column.IntType, between(monthNumber), aTime|aString, aTime|aString, aZone)},
	}, {
		name: "secondsBetween", signature: "secondsBetween(from, to)", risk: NoFailure,
		doc:     "The seconds that pass from `from` to `to`, exactly, as a `decimal(6)`. A date counts from its first moment.",
		example: `secondsBetween("2024-03-01 10:00", timestamp("2024-03-01 10:01:00.5"))`, result: "60.500000",
		forms: []form{takes(column.DecimalOf(6), prepareSecondsBetween, aTime|aString, aTime|aString)},
	}, {
		name: "dates", signature: "dates(from, to, unit[, zone])",
		doc: "A list of `from` and each `year`, `quarter`, `month`, `week` or `day` after it, up to and including `to`; " +
			"of timestamps also each `hour`, `minute` or `second`. Months go as in `addMonths`. It is empty if `to` is earlier.",
		example: `dates(date("2024-01-31"), "2024-03-31", "month")`, result: `["2024-01-31","2024-02-29","2024-03-31"]`,
		forms: []form{takes(computed, prepareDates, aTime|aString, aTime|aString, aString, aZone)},
	}}
}

// monthNumber counts the months from the year 0.
func monthNumber(wall int64) int64 { return 12*yearOf(wall) + monthOf(wall) - 1 }

func firstOfMonth(number int64) int64 {
	return column.DaysSince1970(uint32(number/12), uint32(number%12+1), 1)
}

// addMonths gives a time outside the years 1 to 9999 for any n that leads there.
func addMonths(wall, n int64) int64 {
	const beforeFirst, afterLast = 11, 12*10_000 + 1
	month := min(max(monthNumber(wall)+min(max(n, -afterLast), afterLast), beforeFirst), afterLast)
	day := min(firstOfMonth(month)+dayOfMonth(wall), firstOfMonth(month+1)) - 1
	return day*column.MicrosPerDay + floorMod(wall, column.MicrosPerDay)
}

func dayOfYear(wall int64) int64 { return dayOf(wall) - firstOfMonth(12*yearOf(wall)) + 1 }

// thursdayOf returns the day that decides which year a week belongs to.
func thursdayOf(wall int64) int64 {
	return (dayOf(wall) - sinceMonday(dayOf(wall)) + 3) * column.MicrosPerDay
}

func prepareAddMonths(s *site) kernel {
	s.Type = s.Args[0].Type
	return eachRowWith(zoneAt(s, 2), func(c *Call, row int, zone *time.Location) {
		if n := c.Args[1].Ints[row]; n == 0 { // which keeps the two hours apart that clocks show alike in autumn
			c.Out.Ints[row] = c.Args[0].Ints[row]
		} else {
			c.setWall(row, addMonths(wallAt(c.Args[0], row, zone), n), zone)
		}
	})
}

// readEnds reads the first two arguments as times if they are constant texts, and reports whether both are times then.
func (s *site) readEnds(as column.Type) bool {
	for i := range 2 {
		s.readAsTime(i, as)
		if !isTime(s.Args[i].Type) {
			s.refuse(i, "%s needs %s here, not a string%s", s.function.title(), aTime, conversionHint(column.StringType, aTime))
			return false
		}
	}
	return true
}

// between prepares the difference of two times, in a unit of the calendar.
func between(count func(wall int64) int64) func(*site) kernel {
	return func(s *site) kernel {
		if !s.readEnds(column.DateType) {
			return nil
		}
		return eachRowWith(zoneAt(s, 2), func(c *Call, row int, zone *time.Location) {
			c.Out.Ints[row] = count(wallAt(c.Args[1], row, zone)) - count(wallAt(c.Args[0], row, zone))
		})
	}
}

func (s *site) timestampType() column.Type {
	zone, _ := cell.Zone(s.locale.Zone) // Bind has checked it
	return column.TimestampType.In(zone)
}

func prepareSecondsBetween(s *site) kernel {
	if !s.readEnds(s.timestampType()) {
		return nil
	}
	s.convert(0, s.timestampType())
	s.convert(1, s.timestampType())
	return func(c *Call) {
		for i := range c.rows {
			c.Out.Decimals[i] = column.Int128Of(c.Args[1].Ints[i] - c.Args[0].Ints[i])
		}
	}
}

// stride is a unit of dates. Only one of its fields is set.
type stride struct{ months, days, micros int64 }

func parseStride(name string) (stride, error) {
	unit, err := parseTimeUnit(name)
	step := map[string]stride{"year": {months: 12}, "quarter": {months: 3}, "month": {months: 1}, "week": {days: 7}, "day": {days: 1}}[name]
	step.micros = unit.micros
	return step, err
}

// after returns the time that is n strides after a row's.
func (step stride) after(from *column.Vector, row int, n int64, zone *time.Location) int64 {
	if n == 0 || step.micros > 0 {
		return from.Ints[row] + n*step.micros
	}
	wall := addMonths(wallAt(from, row, zone), n*step.months) + n*step.days*column.MicrosPerDay
	if from.Type.Kind == column.Date {
		return dayOf(wall)
	}
	instant, _ := cell.Instant(wall, zone)
	return instant
}

var errDatesHaveNoHours = errors.New("dates have no hours, minutes or seconds; convert them with timestamp(d)")

func prepareDates(s *site) kernel {
	element := column.DateType
	if s.Args[0].Type.Kind == column.Timestamp || s.Args[1].Type.Kind == column.Timestamp {
		element = s.timestampType()
	}
	if !s.readEnds(element) {
		return nil
	}
	element, _ = Unify(s.Args[0].Type, s.Args[1].Type)
	s.convert(0, element)
	s.convert(1, element)
	s.Type = column.ListOf(element)
	strideOf := settingOf(s, 2, "", func(name string) (stride, error) {
		step, err := parseStride(name)
		if step.micros > 0 && element == column.DateType {
			return step, errDatesHaveNoHours
		}
		return step, err
	})
	return eachRowWith(zoneAt(s, 3), func(c *Call, row int, zone *time.Location) {
		step, ok := strideOf(c, row)
		elements, start := c.Out.Elems, c.Out.Elems.Len()
		for n := int64(0); ok; n++ {
			t := step.after(c.Args[0], row, n, zone)
			if t > c.Args[1].Ints[row] {
				c.Out.Spans[row] = span(start, elements.Len())
				return
			}
			elements.AppendInt(t)
			ok = c.afford(row, ElementBytes)
		}
	})
}

var errNoSuchDay = errors.New("there is no such day in the years 1 to 9999")

func dateOfParts(c *Call) {
	for i := range c.rows {
		year, month, day := c.Args[0].Ints[i], c.Args[1].Ints[i], c.Args[2].Ints[i]
		number := 12*year + month - 1
		if year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 || day > firstOfMonth(number+1)-firstOfMonth(number) {
			c.fail(i, errNoSuchDay)
			continue
		}
		c.Out.Ints[i] = firstOfMonth(number) + day - 1
	}
}
