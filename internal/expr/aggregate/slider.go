package aggregate

import (
	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

// Slider computes an aggregate for each row, over a frame of rows that ends with it.
type Slider interface {
	// Slide takes the first len(starts) rows of args, at least one, and sets out to their results, valid
	// until the next call. Rows are numbered from 0 over all calls, and the frame of row i begins at the
	// number starts[i], which never falls. After a failure the slider is of no more use.
	Slide(args []*column.Vector, starts []int64, out *column.Vector) *column.RowError
}

// NewSlider returns a slider that fails where it would hold more than memory. Unless it is moving,
// each frame must begin where the one before does, or else at its own row.
func NewSlider(call *plan.AggregateCall, moving bool, memory int64) Slider {
	return Of(call).slider(call, frames{moving, call.Source, memory})
}

type meteredSlider struct {
	Slider
	meter *Meter
}

func (s *meteredSlider) Slide(args []*column.Vector, starts []int64, out *column.Vector) *column.RowError {
	return slideUntil(s.meter.Check(args, starts), s.Slider, args, starts, out)
}

// slideUntil slides over the rows before a failure, if there is one, and returns the earliest.
func slideUntil(failure *column.RowError, s Slider, args []*column.Vector, starts []int64, out *column.Vector) *column.RowError {
	if failure != nil {
		starts = starts[:failure.Row]
		if len(starts) == 0 {
			return failure
		}
	}
	if earlier := s.Slide(args, starts, out); earlier != nil {
		return earlier
	}
	return failure
}

// frameTotals sums small amounts over frames, as differences of the total since the first row.
type frameTotals struct {
	before *column.Backlog // the total before each row; nil unless frames move
	next   int64           // the number of the next row
	total  int64           // unless frames move, of the current frame alone
}

func newFrameTotals(moving bool) *frameTotals {
	if moving {
		return &frameTotals{before: column.NewBacklog(column.IntType)}
	}
	return &frameTotals{}
}

// slide replaces each amount by the total of its row's frame.
func (f *frameTotals) slide(amounts, starts []int64) {
	total := f.total
	if f.before == nil {
		for i, start := range starts {
			if start == f.next+int64(i) {
				total = 0
			}
			total += amounts[i]
			amounts[i] = total
		}
	} else {
		f.before.Forget(starts[0])
		before := f.before.Ints
		for i, start := range starts {
			before = append(before, total)
			total += amounts[i]
			amounts[i] = total - before[f.before.Index(start)]
		}
		f.before.Ints = before
	}
	f.total, f.next = total, f.next+int64(len(starts))
}

type countSlider struct {
	conditional bool
	totals      *frameTotals
}

func (s *countSlider) Slide(args []*column.Vector, starts []int64, out *column.Vector) *column.RowError {
	out.Reset()
	out.Ints = countedRows(out.Ints, args, len(starts), s.conditional)
	s.totals.slide(out.Ints, starts)
	return nil
}

// momentSlider keeps the frame as one group. Its sums are exact, so taking a value away leaves no trace.
type momentSlider struct {
	*moment
	values      *column.Backlog // nil unless frames move
	start, next int64
}

func newMomentSlider(m *moment, moving bool) *momentSlider {
	s := &momentSlider{moment: m}
	if moving {
		s.values = column.NewBacklog(s.typ)
	}
	return s
}

func (s *momentSlider) Slide(args []*column.Vector, starts []int64, out *column.Vector) *column.RowError {
	values, group := args[0], []uint32{0}
	if s.values != nil {
		s.values.Forget(s.start)
		s.values.AppendRows(values, 0, len(starts))
	}
	out.Resize(len(starts))
	for i, start := range starts {
		if start == s.next {
			s.Reset()
			s.Grow(1)
			s.start = start
		}
		for ; s.start < start; s.start++ {
			if row := s.values.Index(s.start); !s.values.IsNull(row) {
				s.add(group, s.values.Vector, row, -1)
			}
		}
		s.next++
		if !values.IsNull(i) {
			s.add(group, values, i, 1)
		}
		if !s.result(0, out, i) {
			return s.overflow(out, i)
		}
	}
	return nil
}

// collectSlider gives lists that overlap in one vector of elements, so a wide frame costs no more than a narrow one.
type collectSlider struct {
	elements *column.Backlog
	lengths  countSlider
	counted  *column.Vector
	start    int64 // among elements, of the latest list
}

func newCollectSlider(t column.Type, moving bool) *collectSlider {
	return &collectSlider{elements: column.NewBacklog(t), lengths: countSlider{totals: newFrameTotals(moving)}, counted: column.NewVector(column.IntType)}
}

func (s *collectSlider) Slide(args []*column.Vector, starts []int64, out *column.Vector) *column.RowError {
	s.lengths.Slide(args, starts, s.counted)
	s.elements.Forget(s.start)
	bare := withoutNulls(args[0])
	out.Resize(len(starts))
	for i, length := range s.counted.Ints {
		if !args[0].IsNull(i) {
			s.elements.AppendRow(&bare, i)
		}
		s.start = s.elements.Next() - length
		out.Spans[i] = column.Span{Start: uint32(s.elements.Index(s.start)), End: uint32(s.elements.Len())}
	}
	out.BorrowElems(s.elements.Vector)
	return nil
}
