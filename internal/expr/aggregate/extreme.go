package aggregate

import (
	"math"

	"mrspec/internal/base/column"
)

func fitsWord(t column.Type) bool {
	return t.Kind != column.Decimal && t.Kind != column.String && t.Kind != column.List
}

// extreme is min and max of values that fit a word. It keeps the least rank, an int64 that is lower the
// better a value is.
type extreme struct {
	typ   column.Type
	flip  int64 // all ones for max
	ranks []int64
	// hasWorst tells a group whose rank is worst from one with no value. The loops rarely touch it.
	hasWorst []bool
	nulls    nullFilter
}

const worst = math.MaxInt64

func newExtreme(t column.Type, greatest bool) *extreme {
	return &extreme{typ: t, flip: -column.BoolInt(greatest)}
}

// ordered turns the bits of a float into an int of the same order, and back.
func ordered(bits int64) int64 { return bits ^ bits>>63&math.MaxInt64 }

func (e *extreme) Reset()    { e.ranks, e.hasWorst = e.ranks[:0], e.hasWorst[:0] }
func (e *extreme) Size() int { return 8*cap(e.ranks) + cap(e.hasWorst) }

func (e *extreme) Grow(groups int) {
	e.ranks, e.hasWorst = grownWith(e.ranks, groups, worst), grown(e.hasWorst, groups)
}

func (e *extreme) Add(groups []uint32, args []*column.Vector, _ int64) {
	groups, values := e.nulls.apply(groups, args[0])
	ranks, flip := e.ranks, e.flip
	if e.typ.Kind == column.Float {
		for i, x := range values.Floats[:len(groups)] {
			g := groups[i]
			ranks[g] = min(ranks[g], ordered(int64(math.Float64bits(x)))^flip)
		}
		return
	}
	for i, x := range values.Ints[:len(groups)] {
		g := groups[i]
		ranks[g] = min(ranks[g], x^flip)
		if x^flip == worst {
			e.hasWorst[g] = true
		}
	}
}

func (e *extreme) StateTypes() []column.Type                     { return []column.Type{e.typ} }
func (e *extreme) Merge(groups []uint32, state []*column.Vector) { e.Add(groups, state, 0) }

func (e *extreme) State(from, to int, out []*column.Vector) {
	values := out[0]
	values.Resize(to - from)
	for i, rank := range e.ranks[from:to] {
		if rank == worst && !e.hasWorst[from+i] {
			rank = e.flip
			values.SetNull(i)
		}
		if e.typ.Kind == column.Float {
			values.Floats[i] = math.Float64frombits(uint64(ordered(rank ^ e.flip)))
		} else {
			values.Ints[i] = rank ^ e.flip
		}
	}
}

func (e *extreme) Result(out *column.Vector) *column.RowError {
	e.State(0, len(e.ranks), []*column.Vector{out})
	return nil
}
