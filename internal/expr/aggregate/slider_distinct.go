package aggregate

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

// sightings remembers the row at which each value was last seen.
type sightings struct {
	set  *valueSet
	last []int64 // for each value of the set
	live int     // how many values the last purge left
}

// see notes a value that is not null, and returns the number of the row that had it before, or absent.
func (s *sightings) see(values *column.Vector, row int, number int64) int64 {
	i := s.set.index(0, values, row)
	if i == len(s.last) {
		s.last = append(s.last, absent)
	}
	previous := s.last[i]
	s.last[i] = number
	return previous
}

// forget gives up the values last seen before a row, at a constant cost for each.
func (s *sightings) forget(before int64) {
	if len(s.last) < 2*s.live+column.BatchRows {
		return
	}
	old, kept := s.set.values, s.last[:0]
	s.set.values = column.NewVector(old.Type)
	s.set.reset()
	for i, number := range s.last {
		if number >= before {
			s.set.index(0, old, i)
			kept = append(kept, number)
		}
	}
	s.last, s.live = kept, len(kept)
}

// runningDistinct is count or collect over values whose repeats are made null.
type runningDistinct struct {
	seen    sightings
	next    int64
	repeats []bool
	firsts  column.Vector
	meter   *Meter
	inner   Slider
}

func newRunningDistinct(call *plan.AggregateCall, memory int64, inner Slider) *runningDistinct {
	return &runningDistinct{seen: sightings{set: newValueSet(call.Args[0].Type)}, meter: NewMeter(call.Source, false, memory), inner: inner}
}

func (s *runningDistinct) Slide(args []*column.Vector, starts []int64, out *column.Vector) *column.RowError {
	s.seen.forget(starts[0])
	s.repeats = column.Sized(s.repeats, len(starts))
	for i, start := range starts {
		s.repeats[i] = args[0].IsNull(i) || s.seen.see(args[0], i, s.next) >= start
		s.next++
	}
	s.firsts = args[0].Slice(0, len(starts))
	s.firsts.Nulls = s.repeats
	return slideUntil(s.meter.check(args, starts, s.repeats), s.inner, []*column.Vector{&s.firsts}, starts, out)
}

// movingDistinct links each row to the next with its value, which stands for the value once the row leaves the frame.
type movingDistinct struct {
	seen       sightings
	successors *column.Backlog // a row's number, unrepeated, or absent for a null
	start      int64
	count      int64

	// Only for collectDistinct:
	values   *column.Backlog
	firsts   []int64 // the rows that stand for the frame's values, ascending
	chosen   []int32
	elements *column.Vector
}

const unrepeated = 0 // no successor is row 0

func newMovingDistinct(t column.Type) *movingDistinct {
	return &movingDistinct{seen: sightings{set: newValueSet(t)}, successors: column.NewBacklog(column.IntType)}
}

func newMovingCollection(t column.Type) *movingDistinct {
	s := newMovingDistinct(t)
	s.values, s.elements = column.NewBacklog(t), column.NewVector(t)
	return s
}

func (s *movingDistinct) Slide(args []*column.Vector, starts []int64, out *column.Vector) *column.RowError {
	s.seen.forget(s.start)
	s.successors.Forget(s.start)
	if s.values != nil {
		s.values.Forget(s.start)
		s.values.AppendRows(args[0], 0, len(starts))
	}
	out.Resize(len(starts))
	s.chosen = s.chosen[:0]
	for i, start := range starts {
		for ; s.start < start; s.start++ {
			s.leave(s.successors.Ints[s.successors.Index(s.start)])
		}
		s.enter(args[0], i)
		if s.values == nil {
			out.Ints[i] = s.count
			continue
		}
		out.Spans[i] = column.Span{Start: uint32(len(s.chosen)), End: uint32(len(s.chosen) + len(s.firsts))}
		for _, number := range s.firsts {
			s.chosen = append(s.chosen, int32(s.values.Index(number)))
		}
	}
	if s.values != nil {
		bare := withoutNulls(s.values.Vector)
		s.elements.Gather(&bare, s.chosen)
		out.BorrowElems(s.elements)
	}
	return nil
}

func (s *movingDistinct) enter(values *column.Vector, row int) {
	number := s.successors.Next()
	if values.IsNull(row) {
		s.successors.AppendInt(absent)
		return
	}
	s.successors.AppendInt(unrepeated)
	if previous := s.seen.see(values, row, number); previous >= s.start {
		s.successors.Ints[s.successors.Index(previous)] = number
		return
	}
	s.count++
	if s.values != nil {
		s.firsts = append(s.firsts, number)
	}
}

// leave takes out the frame's first row, which has this successor.
func (s *movingDistinct) leave(successor int64) {
	if successor == unrepeated {
		s.count--
	}
	if successor == absent || s.values == nil {
		return
	}
	s.firsts = s.firsts[1:]
	if successor != unrepeated {
		at, _ := slices.BinarySearch(s.firsts, successor)
		s.firsts = slices.Insert(s.firsts, at, successor)
	}
}
