package flow

import (
	"cmp"
	"sync/atomic"

	"mrspec/internal/base/column"
	"mrspec/internal/exec/operator"
	"mrspec/internal/expr/sieve"
	"mrspec/internal/plan"
	"mrspec/internal/plan/physical"
)

func (r *Run[S]) join(choice *physical.JoinChoice, pending sifting) (*Stream[S], error) {
	node := choice.Merge.Serves
	if stays := unchangingSide(choice); stays >= 0 && !choice.Keyless {
		s, err := r.joinUnchanging(choice, stays)
		return sifted(s, err, pending)
	}
	if side, hash := r.probing(choice); hash != nil {
		return r.joinOnRoute(choice, side, hash, pending)
	}
	if choice.Keyless || !r.crosses(node) {
		sides, err := r.openAll(choice.Sides[:])
		if err != nil {
			return nil, err
		}
		s, err := r.joinBySize(choice, sides)
		return sifted(s, err, pending)
	}
	var passed [2][]sieve.Sieve
	passed, pending.sieves = pastJoin(node, pending.sieves)
	s, err := r.joinSmallerFirst(choice, passed)
	return sifted(s, err, pending)
}

// joinSmallerFirst stores the side that seems to have fewer rows, so that its keys can sift the other.
// The method is chosen by what is left of both.
func (r *Run[S]) joinSmallerFirst(choice *physical.JoinChoice, passed [2][]sieve.Sieve) (*Stream[S], error) {
	node := choice.Merge.Serves
	op := node.Op.(*plan.Join)
	guesses := [2]estimate{r.estimate(node.Inputs[0]).after(passed[0]), r.estimate(node.Inputs[1]).after(passed[1])}
	first := int(column.BoolInt(guesses[1].rows <= guesses[0].rows))
	other := 1 - first
	open := func(side int) (*Stream[S], error) {
		return r.openSifted(choice.Sides[side], sifting{passed[side], node.Inputs[side].Columns})
	}
	// Sifting is allowed only if the other side's rows without a match are dropped, and pays only if those are many.
	siftsOther := !op.Keeps(other) && (r.options.Sift == SiftAlways || guesses[first].share() < 0.5 || 4*guesses[first].rows < guesses[other].rows)
	sides := make([]*Stream[S], 2)
	if !siftsOther && choice.Holding(first, guesses[first].rows, guesses[other].rows, r.options.Workers) == nil {
		for side := range sides {
			var err error
			sides[side], err = open(side)
			if err != nil {
				return nil, err
			}
		}
		return r.joinBySize(choice, sides)
	}

	r.reordered = true
	t, err := r.storeSide(open, node, first)
	if err != nil {
		return nil, err
	}
	release := func() {}
	if siftsOther && (guesses[first].share() < 1 || float64(t.rows) < guesses[other].whole/4 || r.options.Sift == SiftAlways) {
		var hints []sieve.Sieve
		keys := [2]plan.Columns{op.LeftKey, op.RightKey}
		hints, release, err = r.keysOf(t, sifting{layout: node.Inputs[first].Columns}, keys[first], keys[other], guesses[first].whole, 0)
		if err != nil {
			return nil, err
		}
		passed[other], guesses[other] = append(passed[other], hints...), guesses[other].after(hints)
	}
	sides[other], err = open(other)
	if err != nil {
		return nil, err
	}
	sides[other].releases = append(sides[other].releases, release)
	if s, err := r.tryHash(choice, first, t, sides[other], guesses[other].rows); s != nil || err != nil {
		return s, err
	}
	sides[first] = t.stream()
	if choice.Holding(other, guesses[other].rows, float64(t.rows), r.options.Workers) != nil {
		rest, err := r.store(sides[other], node.Inputs[other].Columns, physical.Unlimited)
		if err != nil {
			return nil, err
		}
		if s, err := r.tryHash(choice, other, rest, sides[first], float64(t.rows)); s != nil || err != nil {
			return s, err
		}
		sides[other] = rest.stream()
	}
	return r.exchange(choice.Merge, sides)
}

func (r *Run[S]) storeSide(open func(side int) (*Stream[S], error), node *plan.Node, side int) (*table[S], error) {
	s, err := open(side)
	if err != nil {
		return nil, err
	}
	return r.store(s, node.Inputs[side].Columns, physical.Unlimited)
}

// tryHash has the rows of one side probe the table of the other. It returns nil if that is not allowed, does not pay or does not fit.
func (r *Run[S]) tryHash(choice *physical.JoinChoice, held int, t *table[S], rows *Stream[S], probes float64) (*Stream[S], error) {
	hash := choice.Holding(held, float64(t.rows), probes, r.options.Workers)
	if hash == nil {
		return nil, nil
	}
	reserved, ok := r.reserveIndex(hash.Probe.Node, t)
	if !ok {
		return nil, nil
	}
	return r.probe(rows, hash.Probe, t, reserved, r.took(choice.Merge.Serves, physical.HashJoin))
}

// joinBySize chooses the method by the bytes that the sources of both sides hold.
func (r *Run[S]) joinBySize(choice *physical.JoinChoice, sides []*Stream[S]) (*Stream[S], error) {
	hash := choice.Choose([2]int64{sides[0].size, sides[1].size}, r.options.Workers)
	if hash == nil && !choice.Keyless {
		return r.exchange(choice.Merge, sides)
	}
	node, held := choice.Merge.Serves, 1
	if hash != nil {
		held = hash.Held
	}
	inOrder := choice.Keyless && held == 1
	r.reordered = r.reordered || !inOrder
	t, err := r.store(sides[held], node.Inputs[held].Columns, physical.Unlimited)
	if err != nil {
		return nil, err
	}
	if hash != nil {
		if reserved, ok := r.reserveIndex(hash.Probe.Node, t); ok {
			return r.probe(sides[1-held], hash.Probe, t, reserved, r.took(node, physical.HashJoin))
		}
	}
	sides[held] = t.stream()
	if !inOrder {
		return r.exchange(choice.Merge, sides)
	}
	return r.asIfProbed(sides[0], node.Inputs[0].Columns, func(rows *table[S]) (*Stream[S], error) {
		return r.exchange(choice.Merge, []*Stream[S]{rows.stream(), sides[1]})
	})
}

func (r *Run[S]) lookup(choice *physical.LookupChoice, pending sifting) (*Stream[S], error) {
	t, err := r.fill(choice.Table)
	if err != nil {
		return nil, err
	}
	reserved, fits := int64(0), false
	if !choice.MustMerge {
		reserved, fits = r.reserveIndex(choice.Probe.Node, t)
	}
	if !fits {
		s, err := r.mergeLookup(choice)
		return sifted(s, err, pending)
	}
	node := choice.Probe.Node
	probe, err := r.index(choice.Probe, t, r.took(node, physical.HashJoin))
	if err != nil {
		return nil, err
	}
	before, release := sifting{layout: node.Inputs[0].Columns}, func() {}
	// A key that the table has twice fails the row that finds it.
	if len(pending.sieves) > 0 && r.crosses(node) && probe.Index.KeysDiffer() {
		before.sieves, pending.sieves, release, err = r.pastLookup(node, t, pending.sieves)
		if err != nil {
			return nil, err
		}
	}
	t.release()
	s, err := r.openSifted(choice.Rows, before)
	if err != nil {
		return nil, err
	}
	s.releases = append(s.releases, release, func() { r.budget.Give(reserved) })
	return sifted(s.then(probe), nil, pending)
}

func (r *Run[S]) mergeLookup(choice *physical.LookupChoice) (*Stream[S], error) {
	rows, err := r.open(choice.Placed.Rows)
	if err != nil {
		return nil, err
	}
	return r.asIfProbed(rows, choice.Placed.Columns, func(placed *table[S]) (*Stream[S], error) {
		r.tables[choice.Placed] = placed
		return r.open(choice.Merged)
	})
}

// asIfProbed has merge stand in for a probe. Past a probe, the rows before a failure go on, and may fail first or
// meet a limit. So merge gets those rows, and the failure waits behind its result.
func (r *Run[S]) asIfProbed(rows *Stream[S], columns plan.Columns, merge func(*table[S]) (*Stream[S], error)) (*Stream[S], error) {
	t, failure := r.store(rows, columns, physical.Unlimited)
	if err := r.ctx.Err(); err != nil {
		return nil, err
	}
	merged, err := merge(t)
	if err != nil {
		return nil, cmp.Or(failure, err)
	}
	merged.failure, merged.countsBad = failure, rows.countsBad
	return merged, nil
}

func (r *Run[S]) lookUpOneRow(lookup *physical.OneRowLookup) (*Stream[S], error) {
	t, err := r.fill(lookup.Table)
	if err != nil {
		return nil, err
	}
	if t.rows != 1 {
		return nil, operator.NotOneRow(lookup.Probe.Node, t.rows)
	}
	rows, err := r.open(lookup.Rows)
	if err != nil {
		return nil, err
	}
	return r.probe(rows, lookup.Probe, t, 0, r.took(lookup.Probe.Node, physical.OneRow))
}

// reserveIndex takes the memory for a node's index of t, if it is there once t has been freed.
// Until then both are held, but the workers hold nothing.
func (r *Run[S]) reserveIndex(node *plan.Node, t *table[S]) (size int64, ok bool) {
	const largest = 1 << 31 // a vector's spans have 32 bits
	if t.pinned.hasIndex(node) {
		return 0, true
	}
	size = operator.IndexSize(node, t.rows, t.size)
	ok = t.size < largest && t.rows < largest/2 && r.budget.TakeAhead(size, t.freed())
	if ok && t.pinned != nil { // the index lasts as long as the table
		t.pinned.reserved, size = t.pinned.reserved+size, 0
	}
	return size, ok
}

// probe indexes t, in memory that has been reserved, and has the rows of s look it up.
func (r *Run[S]) probe(s *Stream[S], op physical.Operator, t *table[S], reserved int64, clock *atomic.Int64) (*Stream[S], error) {
	defer t.release()
	probe, err := r.index(op, t, clock)
	if err != nil {
		return nil, err
	}
	s.releases = append(s.releases, func() { r.budget.Give(reserved) })
	return s.then(probe), nil
}

// index returns the operator that probes t.
func (r *Run[S]) index(op physical.Operator, t *table[S], clock *atomic.Int64) (Operator, error) {
	defer operator.Time(clock)()
	if t.pinned.hasIndex(op.Node) {
		return Operator{Operator: op, Index: t.pinned.indexes[op.Node], Counter: clock}, nil
	}
	index, err := t.Index(op.Node)
	if t.pinned != nil {
		t.pinned.indexes[op.Node] = index
	}
	return Operator{Operator: op, Index: index, Counter: clock}, err
}
