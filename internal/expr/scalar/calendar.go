package scalar

import (
	"time"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/cell"
)

// A wall time is what the calendar and clock of some zone show, in microseconds as if that zone were UTC.

const (
	microsPerMinute = 60 * column.MicrosPerSecond
	microsPerHour   = 60 * microsPerMinute
)

// microsIn returns the unit of a date or a timestamp.
func microsIn(t column.Type) int64 {
	if t.Kind == column.Date {
		return column.MicrosPerDay
	}
	return 1
}

// wallAt returns the wall time of a row. A date is the same day in every zone.
func wallAt(v *column.Vector, row int, zone *time.Location) int64 {
	if v.Type.Kind == column.Date {
		return v.Ints[row] * column.MicrosPerDay
	}
	return column.Wall(v.Ints[row], zone)
}

// setWall sets a row to the date or timestamp of a wall time. One that the zone skips gives the moment of the jump.
func (c *Call) setWall(row int, wall int64, zone *time.Location) {
	if c.Out.Type.Kind == column.Date {
		c.setTime(row, dayOf(wall))
		return
	}
	instant, _ := cell.Instant(wall, zone)
	c.setTime(row, instant)
}

// setTime sets a row to a date or timestamp, if that is within the years 1 to 9999.
func (c *Call) setTime(row int, t int64) {
	day := t
	if c.Out.Type.Kind == column.Timestamp {
		day = dayOf(t)
	}
	c.Out.Ints[row] = t
	if day < column.FirstDay || day > column.LastDay {
		c.fail(row, errTimeRange)
	}
}

func floorDiv(a, unit int64) int64 { return a/unit + a%unit>>63 }

func floorMod(a, unit int64) int64 { return a - floorDiv(a, unit)*unit }

func dayOf(wall int64) int64 { return floorDiv(wall, column.MicrosPerDay) }

func sinceMonday(day int64) int64 { return floorMod(day+3, 7) } // 1970 began on a Thursday

func yearOf(wall int64) int64 {
	year, _, _ := column.Civil(dayOf(wall))
	return int64(year)
}

func monthOf(wall int64) int64 {
	_, month, _ := column.Civil(dayOf(wall))
	return int64(month)
}

func dayOfMonth(wall int64) int64 {
	_, _, day := column.Civil(dayOf(wall))
	return int64(day)
}

// timeUnit is a unit of truncate: whole days with a first one, or else a length.
type timeUnit struct {
	firstDay func(day int64) int64
	micros   int64
}

func parseTimeUnit(name string) (timeUnit, error) {
	_, err := oneOf("unit", "year", "quarter", "month", "week", "day", "hour", "minute", "second")(name)
	return map[string]timeUnit{
		"year":    {firstDay: firstOfMonths(12)},
		"quarter": {firstDay: firstOfMonths(3)},
		"month":   {firstDay: firstOfMonths(1)},
		"week":    {firstDay: func(day int64) int64 { return day - sinceMonday(day) }},
		"day":     {firstDay: func(day int64) int64 { return day }},
		"hour":    {micros: microsPerHour},
		"minute":  {micros: microsPerMinute},
		"second":  {micros: column.MicrosPerSecond},
	}[name], err
}

// firstOfMonths finds the first day of a period, when years are cut into periods of so many months.
func firstOfMonths(months uint32) func(int64) int64 {
	return func(days int64) int64 {
		_, month, day := column.Civil(days)
		days -= int64(day - 1)
		if earlier := (month - 1) % months; earlier > 0 {
			days -= int64(30*earlier - 10) // well inside the period's first month
			_, _, day = column.Civil(days)
			days -= int64(day - 1)
		}
		return days
	}
}
