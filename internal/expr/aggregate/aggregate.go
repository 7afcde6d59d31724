// Package aggregate computes aggregate functions over groups of rows, and over frames that slide along rows.
// No result depends on how the rows were cut into batches or partial states.
package aggregate

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/memory"
	"mrspec/internal/plan"
)

// Method says how an aggregate can be computed when its rows do not fit in memory.
type Method uint8

// The methods.
const (
	Combined   Method = iota // from partial states: see Combiner
	Counted                  // from each group's values in order: see Counter
	Sequential               // from each group's rows in row order
)

// Accumulator computes one aggregate for groups that are numbered from 0.
type Accumulator interface {
	// Reset leaves no groups, and keeps the storage.
	Reset()
	// Grow sees to it that there are at least this many groups.
	Grow(groups int)
	// Add takes rows, and copies what it keeps. Row i belongs to groups[i] and stands at position+i in
	// row order. Positions grow from call to call.
	Add(groups []uint32, args []*column.Vector, position int64)
	// Result sets out to a row for every group, and changes no state.
	Result(out *column.Vector) *column.RowError
	// Size returns the bytes held, in constant time.
	Size() int
}

// Combiner is an Accumulator whose groups can be handed to another.
type Combiner interface {
	Accumulator
	// StateTypes returns the columns of a partial state.
	StateTypes() []column.Type
	// State sets out to a copy of the partial states of the groups from up to to.
	State(from, to int, out []*column.Vector)
	// Merge adds the partial state in row i to groups[i]. Any order gives the same result.
	Merge(groups []uint32, state []*column.Vector)
}

// Counter computes a Counted aggregate in constant memory a group.
type Counter interface {
	Reset()
	Grow(groups int)
	// Add takes non-null values. A group's arrive together and ascending, over any number of calls, and
	// may repeat. Value i occurred counts[i] times, and group g has totals[g] values in all.
	Add(groups []uint32, values *column.Vector, counts, totals []int64)
	Result(out *column.Vector) *column.RowError
}

// MethodOf returns the method of a call.
func MethodOf(call *plan.AggregateCall) Method {
	switch f := Of(call); {
	case f.combiner != nil:
		return Combined
	case f.counter != nil:
		return Counted
	default:
		return Sequential
	}
}

// SeesOrder reports whether the order of a group's rows can change the result.
func SeesOrder(call *plan.AggregateCall) bool { return Of(call).SeesOrder }

// New returns an accumulator for any call, which holds all that it needs in memory.
func New(call *plan.AggregateCall) Accumulator {
	if MethodOf(call) == Combined {
		return NewCombiner(call)
	}
	return Of(call).accumulator(call)
}

// NewCombiner returns an accumulator for a Combined call.
// It also serves a call that CanHold.
func NewCombiner(call *plan.AggregateCall) Combiner {
	if CanHold(call) {
		return Of(call).holder(call)
	}
	return Of(call).combiner(call)
}

// CanHold reports whether a Counted call can be combined too, by holding all its values. That is quicker, if they fit in memory.
func CanHold(call *plan.AggregateCall) bool { return Of(call).holder != nil }

// NewCounter returns a counter for a Counted call.
func NewCounter(call *plan.AggregateCall) Counter { return Of(call).counter(call) }

// grown returns s with at least n elements, the new ones zero. Doubling keeps the copying low for millions of groups.
func grown[T any](s []T, n int) []T {
	old := len(s)
	if n <= old {
		return s
	}
	if n > cap(s) {
		return memory.Grow(s, n-old)[:n]
	}
	clear(s[old:n])
	return s[:n]
}

// grownWith is grown with another value for the new elements.
func grownWith[T any](s []T, n int, value T) []T {
	old := len(s)
	s = grown(s, n)
	for i := old; i < len(s); i++ {
		s[i] = value
	}
	return s
}

// nullFilter takes the nulls out of a batch, so that the loops behind it need not look for them.
type nullFilter struct {
	groups []uint32
	rows   []int32
	values column.Vector
}

// apply returns the rows that are not null, valid until the next call.
func (f *nullFilter) apply(groups []uint32, values *column.Vector) ([]uint32, *column.Vector) {
	if len(values.Nulls) == 0 {
		return groups, values
	}
	f.groups, f.rows = column.Sized(f.groups, len(groups)), column.Sized(f.rows, len(groups))
	n := 0
	for i, null := range values.Nulls[:len(groups)] {
		f.groups[n], f.rows[n] = groups[i], int32(i)
		n += int(column.BoolInt(!null))
	}
	if f.values.Type != values.Type {
		f.values = *column.NewVector(values.Type)
	}
	bare := withoutNulls(values)
	f.values.Gather(&bare, f.rows[:n])
	return f.groups[:n], &f.values
}

// withoutNulls returns a view of v to copy its other rows from, so that the copy carries no null flags.
func withoutNulls(v *column.Vector) column.Vector {
	view := v.Slice(0, v.Len())
	view.Nulls = nil
	return view
}

// setInts sets out to a copy of values.
func setInts(out *column.Vector, values []int64) {
	out.Resize(len(values))
	copy(out.Ints, values)
}

// dropIdleNulls lets the reader of v take its path for no nulls.
func dropIdleNulls(v *column.Vector) {
	if !slices.Contains(v.Nulls, true) {
		v.Nulls = v.Nulls[:0]
	}
}
