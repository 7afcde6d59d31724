package window

import (
	"math"
	"slices"
	"time"

	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

// bounds finds where the frame of each row begins. Rows are numbered from 0 as they arrive.
type bounds struct {
	reach       int64 // how many rows back a frame goes, or how far back in time
	start, next int64
	starts      []int64

	times *column.Backlog // nil if frames count rows
	zone  *time.Location  // whose clocks measure the reach
}

// unbounded is a reach beyond any key's rows and any two times, which is still safe to add to.
const unbounded = math.MaxInt64 / 2

func rowBounds(reach int64) *bounds { return &bounds{reach: min(reach, unbounded)} }

// timeBounds returns the bounds of moving with a unit, along a column of type t.
func timeBounds(w plan.Window, t column.Type) *bounds {
	unit := unitSeconds[slices.Index(unitNames, w.Unit)] * column.MicrosPerSecond
	reach := min(w.Count, unbounded/unit)*unit - 1
	if t == column.DateType {
		reach /= column.MicrosPerDay
	}
	b := &bounds{reach: reach, times: column.NewBacklog(t), zone: time.UTC}
	if unit >= column.MicrosPerDay { // a day has 23 or 25 hours when the clocks change
		b.zone = t.Zone()
	}
	return b
}

// byRows returns the starts for the next rows, valid until the next call.
func (b *bounds) byRows(marks []column.Mark) []int64 {
	b.starts = column.Sized(b.starts, len(marks))
	starts, start, number := b.starts, b.start, b.next
	for i, mark := range marks {
		if mark == column.NewKey {
			start = number
		}
		start = max(start, number-b.reach)
		starts[i] = start
		number++
	}
	b.start, b.next = start, number
	return starts
}

// byTime is byRows for rows whose times, in either order and with nulls last, begin at row from of times.
func (b *bounds) byTime(marks []column.Mark, times *column.Vector, from int) []int64 {
	b.starts = column.Sized(b.starts, len(marks))
	b.times.Forget(b.start)
	b.times.AppendRows(times, from, from+len(marks))
	for i, mark := range marks {
		if mark == column.NewKey {
			b.start = b.next
		}
		for !b.reaches(b.times.Index(b.next), b.times.Index(b.start)) {
			b.start++
		}
		b.starts[i] = b.start
		b.next++
	}
	return b.starts
}

func (b *bounds) reaches(row, earlier int) bool {
	if b.times.IsNull(row) {
		return b.times.IsNull(earlier)
	}
	distance := column.Wall(b.times.Ints[row], b.zone) - column.Wall(b.times.Ints[earlier], b.zone)
	return max(distance, -distance) <= b.reach
}
