package flow

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/eval"
	"mrspec/internal/expr/sieve"
	"mrspec/internal/plan"
	"mrspec/internal/plan/physical"
)

// A run opens a pipeline from its end, and carries sieves toward the inputs: the terms of filters, and the keys
// of the smaller side of a join. A sieve stops at anything that could fail on a row that it drops,
// so a job fails as it does without them.

// Sift says how far sieves move. Results do not depend on it.
type Sift uint8

// SiftAuto moves them past joins and lookups where there are enough rows for that to pay.
const (
	SiftAuto Sift = iota
	SiftAlways
	SiftNever
)

// worthSifting is the least rows before a join or a lookup for which SiftAuto moves sieves past it.
const worthSifting = 50_000

// crosses reports whether sieves may pass a join or a lookup.
func (r *Run[S]) crosses(node *plan.Node) bool {
	if r.plain || r.options.Sift == SiftNever {
		return false
	}
	return r.options.Sift == SiftAlways || slices.ContainsFunc(node.Inputs, func(input *plan.Node) bool { return r.estimate(input).whole >= worthSifting })
}

// sifting is sieves for rows of some layout.
type sifting struct {
	sieves []sieve.Sieve
	layout plan.Columns
}

func (s sifting) operators() []Operator {
	if len(s.sieves) == 0 {
		return nil
	}
	return []Operator{{Operator: physical.Operator{Kind: physical.Sift, From: s.layout}, Sieves: s.sieves}}
}

// sifted has the rows of a stream pass the sieves that could not move any further.
func sifted[S any](s *Stream[S], err error, rest sifting) (*Stream[S], error) {
	if err != nil {
		return nil, err
	}
	for _, op := range rest.operators() {
		s.then(op)
	}
	return s, nil
}

// passBack moves sieves from after an operator to before it. It returns those, and what then does the operator's work.
func (r *Run[S]) passBack(op physical.Operator, after sifting) (before sifting, work []Operator) {
	work = []Operator{{Operator: op}}
	switch op.Kind {
	case physical.Count:
		return sifting{after.sieves, op.Node.Columns}, work
	case physical.Select:
		return sifting{after.sieves, op.From}, work
	case physical.Apply:
		before.layout = op.Node.Inputs[0].Columns
	default:
		return before, append(work, after.operators()...)
	}
	switch logical := op.Node.Op.(type) {
	case *plan.Filter:
		if r.options.Sift == SiftNever || r.keeping != nil && r.keeping.Failing[op.Node] {
			break
		}
		var whole bool
		before.sieves, whole = sieve.OfFilter(logical.Condition, before.layout)
		if whole {
			before.sieves = append(before.sieves, after.sieves...)
			return before, []Operator{{Operator: physical.Operator{Kind: physical.Select, From: before.layout, To: op.Node.Columns}}}
		}
	case *plan.Compute:
		before.sieves, after.sieves = pastCompute(logical, before.layout, after.sieves)
	}
	return before, append(work, after.operators()...)
}

// pastCompute returns the sieves that can run before new columns are computed, and those that must wait for them.
func pastCompute(op *plan.Compute, input plan.Columns, sieves []sieve.Sieve) (before, after []sieve.Sieve) {
	if len(sieves) == 0 || slices.ContainsFunc(op.Assignments, func(a plan.Assignment) bool { return eval.CanFail(a.Expr) }) {
		return nil, sieves
	}
	var copies, originals plan.Columns
	for _, a := range op.Assignments {
		if a.Expr.Kind == plan.ColumnRef && a.Expr.Type == a.Column.Type {
			copies, originals = append(copies, a.Column), append(originals, input[input.Index(a.Expr.Column)])
		}
	}
	for _, s := range sieves {
		if renamed := s.Renamed(copies, originals); renamed.Within(input) {
			before = append(before, renamed)
		} else {
			after = append(after, s)
		}
	}
	return before, after
}

// toSide returns what one input of a join or a lookup can take of a sieve, and whether that is all of it.
func toSide(s sieve.Sieve, columns plan.Columns) (taken []sieve.Sieve, whole bool) {
	s.Moved = true
	if s.Within(columns) {
		return []sieve.Sieve{s}, true
	}
	if narrow, ok := s.Narrowed(columns); ok {
		return []sieve.Sieve{narrow}, false
	}
	return nil, false
}

// pastJoin shares sieves out among the sides of a join. It also returns those that must run after it.
func pastJoin(node *plan.Node, sieves []sieve.Sieve) (sides [2][]sieve.Sieve, after []sieve.Sieve) {
	op := node.Op.(*plan.Join)
	if op.Kind == plan.Full || op.Match != nil && eval.CanFail(op.Match) {
		return sides, sieves
	}
	// Every row of the result has a row of such a side.
	present := [2]bool{op.Kind != plan.Right, op.Kind == plan.Inner || op.Kind == plan.Right}
	for _, s := range sieves {
		done := false
		for side, key := range [2]plan.Columns{op.LeftKey, op.RightKey} {
			renamed := s.Renamed(op.Key, key)
			if !present[side] && !s.Within(op.Key) {
				continue
			}
			renamed.Hint = s.Hint || !present[side] || done
			taken, whole := toSide(renamed, node.Inputs[side].Columns)
			sides[side], done = append(sides[side], taken...), done || whole && present[side]
		}
		if !done {
			after = append(after, s)
		}
	}
	return sides, after
}

// pastLookup returns the sieves for the rows of a lookup whose table has no key twice, and those that must run after it.
// A sieve on the table's columns becomes one on the key: it is run on the table, to see which keys pass.
func (r *Run[S]) pastLookup(node *plan.Node, t *table[S], sieves []sieve.Sieve) (before, after []sieve.Sieve, release func(), err error) {
	op, rowColumns, tableColumns := node.Op.(*plan.Lookup), node.Inputs[0].Columns, node.Inputs[1].Columns
	var onTable []sieve.Sieve
	for _, s := range sieves {
		taken, whole := toSide(s, rowColumns)
		before = append(before, taken...)
		if whole {
			continue
		}
		narrow, ok := s.Narrowed(tableColumns)
		if ok && !op.NullsMatch && narrow.DropsNulls() {
			narrow.Hint = false
			onTable = append(onTable, narrow)
		}
		if !s.Hint {
			after = append(after, s)
		}
	}
	if len(onTable) == 0 {
		return before, after, func() {}, nil
	}
	keys, release, err := r.keysOf(t, sifting{onTable, tableColumns}, op.TableKey, op.Key, float64(t.rows), t.freed())
	return append(before, keys...), after, release, err
}

// keysOf returns hints that drop the rows whose otherKey is the key of no row of t that passes some sieves,
// or none if there is no memory for them. whole is how many keys there are in all, as far as that is known.
// ahead is the memory that the caller is about to free.
func (r *Run[S]) keysOf(t *table[S], passing sifting, key, otherKey plan.Columns, whole float64, ahead int64) (hints []sieve.Sieve, release func(), err error) {
	reserved := t.rows * int64(len(key)) * sieve.KeyBytes
	if !r.budget.TakeAhead(reserved, ahead) {
		return nil, func() {}, nil
	}
	keys := sieve.NewKeys(len(key), int(t.rows))
	add := Chain(append(passing.operators(), Operator{Operator: physical.Operator{Kind: physical.Select, From: passing.layout, To: key}}), nil,
		func(b *column.Batch) error {
			keys.Add(b)
			return r.ctx.Err()
		})
	if err := t.Stored.(Readable).Read(add); err != nil {
		return nil, nil, err
	}
	hints, held := keys.Sieves(otherKey, min(float64(keys.Rows())/max(whole, 1), 1))
	held = min(held, reserved)
	r.budget.Give(reserved - held)
	return hints, func() { r.budget.Give(held) }, nil
}
