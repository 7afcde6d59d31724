package typed

import (
	"fmt"
	"slices"
	"time"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
)

// Two days that matter to Spark's old calendar, in days since 1970.
const (
	firstGregorianDay = -141_427 // 15 October 1582
	firstDayOf1900    = -25_567

	secondsPerDay = 86_400
	outOfRange    = "expected a year from 1 to 9999; declare a string"
)

// Calendar is how a file counts days. The zero Calendar is ours: Gregorian throughout.
type Calendar struct {
	// hybrid is Julian before October 1582, and gives zones no offsets of their own before 1900, as Java's old classes do.
	hybrid bool
	zone   string // of the writer, if that is known
}

// SparkCalendar reads a file's metadata. Spark has written our calendar since a version, unless it sets a flag.
func SparkCalendar(metadata map[string]string, flag, since string) Calendar {
	_, flagged := metadata["org.apache.spark."+flag]
	var major, minor int
	parts, _ := fmt.Sscanf(metadata["org.apache.spark.version"], "%d.%d", &major, &minor)
	isOlder := parts == 2 && major < 10 && fmt.Sprintf("%d.%d", major, minor) < since
	return Calendar{flagged || isOlder, metadata["org.apache.spark.timeZone"]}
}

// gregorian returns our day of the same year, month and day as a Julian one.
func gregorian(days int64) int64 {
	const marchOfYearZero, daysInFourYears = -719_470, 1461 // years that start in March end in their leap day
	since := days - marchOfYearZero
	if days >= firstGregorianDay || since < 0 {
		return days
	}
	year := (4*since + 3) / daysInFourYears
	dayOfYear := since - year*daysInFourYears/4
	return time.Date(int(year), time.March, 1+int(dayOfYear), 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay
}

// CheckDates gives the rows from one on our calendar, and refuses those outside it.
func (v *Values) CheckDates(from int, c Calendar) {
	dates := v.Ints[from:]
	for i, days := range dates {
		if days >= firstGregorianDay && days <= column.LastDay {
			continue
		}
		if c.hybrid {
			dates[i] = gregorian(days)
		}
		if dates[i] < column.FirstDay || dates[i] > column.LastDay {
			v.Refuse(from+i, string(column.AppendDateText(nil, dates[i])), outOfRange)
		}
	}
}

// CheckTimestamps turns the rows from one on, which count a unit since 1970, into timestamps.
func (v *Values) CheckTimestamps(from int, unit time.Duration, c Calendar) {
	perSecond := int64(time.Second / unit)
	for i, ticks := range v.Ints[from:] {
		if unit != time.Microsecond || ticks < firstDayOf1900*column.MicrosPerDay || ticks >= (column.LastDay+1)*column.MicrosPerDay {
			v.SetTimestamp(from+i, time.Unix(ticks/perSecond, ticks%perSecond*int64(unit)), c)
		}
	}
}

// SetTimestamp sets a row to a moment that was counted in a calendar.
func (v *Values) SetTimestamp(row int, t time.Time, c Calendar) {
	if c.hybrid && t.Unix() < firstDayOf1900*secondsPerDay {
		if !slices.Contains([]string{"UTC", "Etc/UTC", "GMT", "Etc/GMT", "Z"}, c.zone) {
			v.Refuse(row, "before 1900", "Spark wrote it in its legacy calendar, where it depends on the writer's zone, "+diag.Quote(c.zone)+
				"; write the file again with Spark's rebase modes set to CORRECTED")
			return
		}
		days := t.Truncate(24*time.Hour).Unix() / secondsPerDay
		t = t.Add(time.Duration(gregorian(days)-days) * 24 * time.Hour)
	}
	v.Ints[row] = t.UnixMicro()
	switch {
	case t.Unix() < column.FirstDay*secondsPerDay || t.Unix() >= (column.LastDay+1)*secondsPerDay:
		v.Refuse(row, t.UTC().Format(time.RFC3339Nano), outOfRange)
	case t.Nanosecond()%1000 != 0:
		v.Refuse(row, t.UTC().Format(time.RFC3339Nano), "expected a timestamp, which holds microseconds and no finer; give the field round: true, or declare a string")
	}
}
