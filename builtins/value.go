package builtins

import (
	"errors"
	"math"
	"time"
	"unicode/utf8"

	"mrspec/internal/base/column"
)

// Value lists the Go types that a Custom function takes and gives. A time.Time is a timestamp, in the job's zone.
// A float64 also takes an int or a decimal. A slice is a list; an argument leaves out its null elements.
type Value interface {
	bool | int64 | float64 | string | Date | time.Time | []int64 | []float64 | []string
}

// Date is a day of the calendar. As in time.Date, a month or a day outside its range carries over.
type Date struct {
	Year  int
	Month time.Month
	Day   int
}

// codec moves the values of one Go type out of vectors and into them.
type codec[T any] struct {
	typ column.Type
	get func(v *column.Vector, row int) T
	put func(v *column.Vector, value T) error
}

func codecOf[T Value]() codec[T] {
	var found any
	switch any(*new(T)).(type) {
	case bool:
		found = codec[bool]{column.BoolType, getBool, putBool}
	case int64:
		found = codec[int64]{column.IntType, getInt, putInt}
	case float64:
		found = codec[float64]{column.FloatType, getFloat, putFloat}
	case string:
		found = codec[string]{column.StringType, getString, putString}
	case Date:
		found = codec[Date]{column.DateType, getDate, putDate}
	case time.Time:
		found = codec[time.Time]{column.TimestampType, getTime, putTime}
	case []int64:
		found = listOf(codecOf[int64]())
	case []float64:
		found = listOf(codecOf[float64]())
	case []string:
		found = listOf(codecOf[string]())
	}
	return found.(codec[T])
}

func listOf[T any](element codec[T]) codec[[]T] {
	get := func(v *column.Vector, row int) []T {
		list := make([]T, 0, v.Spans[row].Len())
		for i := int(v.Spans[row].Start); i < int(v.Spans[row].End); i++ {
			if !v.Elems.IsNull(i) {
				list = append(list, element.get(v.Elems, i))
			}
		}
		return list
	}
	put := func(v *column.Vector, list []T) error {
		start := v.Elems.Len()
		for _, value := range list {
			if err := element.put(v.Elems, value); err != nil {
				return err
			}
		}
		v.AppendSpan(start, v.Elems.Len())
		return nil
	}
	return codec[[]T]{column.ListOf(element.typ), get, put}
}

func getBool(v *column.Vector, row int) bool     { return v.Ints[row] != 0 }
func getInt(v *column.Vector, row int) int64     { return v.Ints[row] }
func getFloat(v *column.Vector, row int) float64 { return v.Floats[row] }
func getString(v *column.Vector, row int) string { return string(v.Bytes(row)) }

func getTime(v *column.Vector, row int) time.Time {
	return time.UnixMicro(v.Ints[row]).In(v.Type.Zone())
}

func getDate(v *column.Vector, row int) Date {
	year, month, day := column.Civil(v.Ints[row])
	return Date{int(year), time.Month(month), int(day)}
}

func putBool(v *column.Vector, value bool) error {
	v.AppendBool(value)
	return nil
}

func putInt(v *column.Vector, value int64) error {
	v.AppendInt(value)
	return nil
}

func putFloat(v *column.Vector, value float64) error {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return errors.New("the result is not a finite number")
	}
	if value == 0 { // but perhaps -0, which no vector holds
		value = 0
	}
	v.AppendFloat(value)
	return nil
}

func putString(v *column.Vector, value string) error {
	if !utf8.ValidString(value) {
		return errors.New("the result is not valid UTF-8")
	}
	v.AppendString(value)
	return nil
}

func putDate(v *column.Vector, value Date) error {
	midnight := time.Date(value.Year, value.Month, value.Day, 0, 0, 0, 0, time.UTC)
	v.AppendInt(midnight.UnixMicro() / column.MicrosPerDay)
	return checkYear(midnight)
}

func putTime(v *column.Vector, value time.Time) error {
	v.AppendInt(value.UnixMicro())
	return checkYear(value.UTC())
}

func checkYear(t time.Time) error {
	if t.Year() < 1 || t.Year() > 9999 {
		return errors.New("the result is outside the years 1 to 9999")
	}
	return nil
}
