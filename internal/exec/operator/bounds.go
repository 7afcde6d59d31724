package operator

import (
	"math/bits"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/eval"
	"mrspec/internal/expr/scalar"
	"mrspec/internal/expr/sieve"
	"mrspec/internal/plan"
)

// bound is a term of a join's match that compares a value of the left row with one of the right, as `day >= since` does.
type bound struct {
	left, right *plan.Expr
	compare     scalar.Order
	sign        int // 1 if right must be below left, and -1 if above
	orEqual     bool
	open        bool // a null on the right satisfies it, as in `until == nil || day < until`
}

// bounds finds, among the many right rows of a key, the few that can match a left row. The match still decides on those.
type bounds struct {
	terms []bound // one or two
	exact bool    // they are all of the match
	risky bool    // the rest of the match can fail, also where a bound is null

	sides      [2]boundSide
	lefts      []*column.Vector // for the current left rows; nil if the bounds are of no use for them
	knowsLefts bool
	found      []int32
	marks      []uint64
}

// boundSide computes one side of each bound.
type boundSide struct {
	program *eval.Program
	rows    *pairGatherer
	values  *column.Batch
}

// fewRights is the most right rows of a key that are quicker to try one by one.
const fewRights = 32

// newBounds returns nil if the match has none. left and right are the layouts of the rows.
func newBounds(op *plan.Join, left, right plan.Columns) *bounds {
	b, terms := &bounds{}, sieve.Terms(op.Match)
	for _, term := range terms {
		found, ok := asBound(term, slices.Concat(op.Key, left), right)
		if ok && len(b.terms) < 2 {
			b.terms = append(b.terms, found)
		} else if eval.CanFail(term) { // a later bound must not spare it any pair
			b.risky = true
			break
		}
	}
	if len(b.terms) == 0 {
		return nil
	}
	b.exact = len(b.terms) == len(terms)
	var exprs [2][]*plan.Expr
	for _, term := range b.terms {
		exprs[0], exprs[1] = append(exprs[0], term.left), append(exprs[1], term.right)
	}
	for side := range b.sides {
		columns, types := readBy(slices.Concat(op.Key, left, right), exprs[side]...), []column.Type{}
		for _, e := range exprs[side] {
			types = append(types, e.Type)
		}
		b.sides[side] = boundSide{eval.New(exprs[side], columns), newPairGatherer(op, left, right, columns), column.NewBatch(types)}
	}
	return b
}

func readBy(columns plan.Columns, exprs ...*plan.Expr) plan.Columns {
	read := plan.Reads(exprs...)
	return slices.DeleteFunc(columns, func(c plan.Column) bool { return !slices.Contains(read, c.ID) })
}

func asBound(term *plan.Expr, left, right plan.Columns) (bound, bool) {
	if term.Kind != plan.Call || term.Name != "||" {
		return asComparison(term, left, right)
	}
	for i, test := range term.Args {
		b, ok := asComparison(term.Args[1-i], left, right)
		if ok && test.Kind == plan.Call && test.Name == "== nil" && isSameColumn(test.Args[0], b.right) {
			b.open = true
			return b, true
		}
	}
	return bound{}, false
}

func isSameColumn(a, b *plan.Expr) bool {
	return a.Kind == plan.ColumnRef && b.Kind == plan.ColumnRef && a.Column == b.Column
}

func asComparison(term *plan.Expr, left, right plan.Columns) (bound, bool) {
	sign := map[string]int{">": 1, ">=": 1, "<": -1, "<=": -1}[term.Name]
	if term.Kind != plan.Call || term.Func != nil || sign == 0 {
		return bound{}, false
	}
	reads := func(e *plan.Expr, columns plan.Columns) bool {
		ids := plan.Reads(e)
		return len(ids) > 0 && !slices.ContainsFunc(ids, func(id plan.ColumnID) bool { return columns.Index(id) < 0 })
	}
	b := bound{left: term.Args[0], right: term.Args[1], sign: sign, orEqual: len(term.Name) == 2}
	if !reads(b.left, left) {
		b.left, b.right, b.sign = b.right, b.left, -sign
	}
	b.compare = scalar.OrderOf(b.left.Type, b.right.Type)
	return b, b.compare != nil && reads(b.left, left) && reads(b.right, right)
}

// compute returns a side's values for some of its rows, or nil if the match must see every pair, to fail as it would.
func (b *bounds) compute(side int, batch *column.Batch, rows []int32) []*column.Vector {
	s := b.sides[side]
	s.values.Reset()
	for part := range slices.Chunk(rows, column.BatchRows) {
		failure, _ := s.program.Each(s.rows.gather(batch, batch, part, part), func(done *column.Batch, results []*column.Vector) error {
			s.values.AppendRows(&column.Batch{Columns: results}, 0, done.Len)
			return nil
		})
		if failure != nil {
			return nil
		}
	}
	if b.risky && slices.ContainsFunc(s.values.Columns, func(v *column.Vector) bool { return slices.Contains(v.Nulls, true) }) {
		return nil
	}
	return s.values.Columns
}

// index returns the search tree of some right rows, which are in ascending order.
func (b *bounds) index(right *column.Batch, rows []int32) *boundTree {
	values := b.compute(1, right, rows)
	if values == nil {
		return nil
	}
	b.sides[1].values = column.NewBatch(b.sides[1].values.Types()) // the tree keeps these
	return newBoundTree(b.terms, values, rows)
}

// candidates returns the rows of a tree that lie within the bounds of a left row, in order. It returns false if all must be tried.
// With anyOne, it may leave out all but one that is sure to match.
func (b *bounds) candidates(tree *boundTree, left *column.Batch, row int32, anyOne bool) ([]int32, bool) {
	if !b.knowsLefts {
		b.lefts, b.knowsLefts = b.compute(0, left, countUp(nil, 0, left.Len)), true
	}
	if b.lefts == nil {
		return nil, false
	}
	b.found = tree.search(b.found[:0], b.lefts, int(row), anyOne && b.exact)
	b.sortFound(len(tree.rows))
	for i, place := range b.found {
		b.found[i] = tree.rows[place]
	}
	return b.found, true
}

// sortFound sorts numbers below limit. If they are many, it sets a bit for each, and reads the bits back.
func (b *bounds) sortFound(limit int) {
	if len(b.found) < limit/256+8 {
		slices.Sort(b.found)
		return
	}
	b.marks = column.Sized(b.marks, limit/64+1)
	clear(b.marks)
	for _, place := range b.found {
		b.marks[place/64] |= 1 << (place % 64)
	}
	b.found = b.found[:0]
	for i, word := range b.marks {
		for ; word != 0; word &= word - 1 {
			b.found = append(b.found, int32(64*i+bits.TrailingZeros64(word)))
		}
	}
}

// countUp appends the numbers from up to to.
func countUp(numbers []int32, from, to int) []int32 {
	for n := from; n < to; n++ {
		numbers = append(numbers, int32(n))
	}
	return numbers
}
