package aggregate

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"mrspec/internal/base/column"
)

// locate returns where a quantile lies among count sorted values: past the one at index by a part of the way to the next.
func locate(fraction float64, count int64) (index int64, part float64) {
	whole, part := math.Modf(float64(fraction * float64(count-1)))
	return int64(whole), part
}

// interpolate rounds each step, so that no processor fuses two.
func interpolate(low, high, part float64) float64 {
	if gap := high - low; !math.IsInf(gap, 0) {
		return low + float64(gap*part)
	}
	return float64(low*(1-part)) + float64(high*part)
}

// quantile is median and quantile over values in any order.
type quantile struct {
	fraction float64
	groups   int
	owners   []uint32
	values   []float64
	nulls    nullFilter

	// The values by group, for as long as none has been added.
	arranged []float64
	spans    []column.Span
}

func (q *quantile) Reset() {
	q.groups, q.owners, q.values, q.spans, q.arranged = 0, q.owners[:0], q.values[:0], q.spans[:0], q.arranged[:0]
}
func (q *quantile) Grow(groups int) { q.groups = max(q.groups, groups) }
func (q *quantile) Size() int       { return 4*cap(q.owners) + 8*cap(q.values) + 8*len(q.values) }

func (q *quantile) Add(groups []uint32, args []*column.Vector, _ int64) {
	groups, values := q.nulls.apply(groups, args[0])
	before := len(q.values)
	q.owners, q.values = grown(q.owners, before+len(groups)), grown(q.values, before+len(groups))
	copy(q.owners[before:], groups)
	for i := range groups {
		q.values[before+i] = floatAt(values, i)
	}
}

func (q *quantile) arrange() {
	if len(q.spans) == q.groups && len(q.arranged) == len(q.values) {
		return
	}
	q.spans, q.arranged = column.Sized(q.spans, q.groups), grown(q.arranged[:0], len(q.values))
	arranged, values := q.arranged, q.values
	arrange(q.owners, q.spans, func(from int, to uint32) { arranged[to] = values[from] })
}

// StateTypes makes the state all the values of a group, as the bytes of a string, which a shuffle moves in one piece.
// It is never part of a key, so it need not be valid text.
func (q *quantile) StateTypes() []column.Type { return []column.Type{column.StringType} }

func (q *quantile) State(from, to int, out []*column.Vector) {
	q.arrange()
	state := out[0]
	state.Reset()
	for _, s := range q.spans[from:to] {
		start := len(state.Data)
		state.Data = slices.Grow(state.Data, 8*s.Len())
		for _, x := range q.arranged[s.Start:s.End] {
			state.Data = binary.LittleEndian.AppendUint64(state.Data, math.Float64bits(x))
		}
		state.AppendSpan(start, len(state.Data))
	}
}

func (q *quantile) Merge(groups []uint32, state []*column.Vector) {
	for row, g := range groups {
		packed, before := state[0].Bytes(row), len(q.values)
		q.owners, q.values = grown(q.owners, before+len(packed)/8), grown(q.values, before+len(packed)/8)
		owners, values := q.owners[before:], q.values[before:]
		for i := range values {
			owners[i], values[i] = g, math.Float64frombits(binary.LittleEndian.Uint64(packed[8*i:]))
		}
	}
}

func (q *quantile) Result(out *column.Vector) *column.RowError {
	q.arrange()
	out.Resize(q.groups)
	for g, s := range q.spans {
		values := q.arranged[s.Start:s.End]
		if len(values) == 0 {
			out.SetNull(g)
			continue
		}
		index, part := locate(q.fraction, int64(len(values)))
		partition(values, int(index))
		out.Floats[g] = values[index]
		if part > 0 {
			out.Floats[g] = interpolate(values[index], slices.Min(values[index+1:]), part)
		}
	}
	return nil
}

// partition puts at index the value that sorting would, with none greater before it and none less after it.
func partition(values []float64, index int) {
	// Sorting what is left bounds the time when pivots are bad.
	for tries := 3 * bits.Len(uint(len(values))); tries > 0 && len(values) > 12; tries-- {
		a, b, c := values[len(values)/4], values[len(values)/2], values[len(values)*3/4]
		pivot := max(min(a, b), min(max(a, b), c))
		below := moveBelow(values, pivot)
		if index < below {
			values = values[:below]
			continue
		}
		if below == 0 {
			below = moveBelow(values, math.Nextafter(pivot, math.Inf(1)))
			if index < below {
				return
			}
		}
		values, index = values[below:], index-below
	}
	slices.Sort(values)
}

// moveBelow moves the values that are less than limit to the front, without a branch, and counts them.
func moveBelow(values []float64, limit float64) int {
	n := 0
	for i, x := range values {
		values[i], values[n] = values[n], x
		n += int(column.BoolInt(x < limit))
	}
	return n
}

// sortedQuantile is median and quantile over values in order.
type sortedQuantile struct {
	fraction float64
	results  []float64 // NaN for a group with no value

	// Of the group whose values are arriving:
	passed, index int64
	part          float64
}

func (q *sortedQuantile) Reset()          { q.results = q.results[:0] }
func (q *sortedQuantile) Grow(groups int) { q.results = grownWith(q.results, groups, math.NaN()) }

func (q *sortedQuantile) Add(groups []uint32, values *column.Vector, counts, totals []int64) {
	for i, g := range groups {
		result := &q.results[g]
		if math.IsNaN(*result) {
			*result, q.passed = 0, 0
			q.index, q.part = locate(q.fraction, totals[g])
		}
		switch {
		case q.passed <= q.index && q.index < q.passed+counts[i]:
			*result = floatAt(values, i)
		case q.passed == q.index+1:
			*result = interpolate(*result, floatAt(values, i), q.part)
		}
		q.passed += counts[i]
	}
}

func (q *sortedQuantile) Result(out *column.Vector) *column.RowError {
	out.Resize(len(q.results))
	for g, x := range q.results {
		if math.IsNaN(x) {
			x = 0
			out.SetNull(g)
		}
		out.Floats[g] = x
	}
	return nil
}
