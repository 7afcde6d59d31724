package flow

import (
	"cmp"
	"sync/atomic"

	"mrspec/internal/exec/operator"
	"mrspec/internal/plan"
	"mrspec/internal/plan/physical"
)

func (r *Run[S]) join(choice *physical.JoinChoice) (*Stream[S], error) {
	sides, err := r.openAll(choice.Sides[:])
	if err != nil {
		return nil, err
	}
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
		if reserved, ok := r.reserveIndex(t); ok {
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

func (r *Run[S]) lookup(choice *physical.LookupChoice) (*Stream[S], error) {
	t, err := r.fill(choice.Table)
	if err != nil {
		return nil, err
	}
	if choice.MustMerge {
		return r.mergeLookup(choice)
	}
	reserved, ok := r.reserveIndex(t)
	if !ok {
		return r.mergeLookup(choice)
	}
	rows, err := r.open(choice.Rows)
	if err != nil {
		return nil, err
	}
	return r.probe(rows, choice.Probe, t, reserved, r.took(choice.Probe.Node, physical.HashJoin))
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

// reserveIndex takes the memory for an index of t, if it is there.
func (r *Run[S]) reserveIndex(t *table[S]) (size int64, ok bool) {
	const largest = 1 << 31 // a vector's spans have 32 bits
	size = operator.IndexSize(t.rows, t.size)
	return size, t.size < largest && t.rows < largest/2 && r.budget.Take(size)
}

// probe indexes t, in memory that has been reserved, and has the rows of s look it up.
func (r *Run[S]) probe(s *Stream[S], op physical.Operator, t *table[S], reserved int64, clock *atomic.Int64) (*Stream[S], error) {
	defer t.release()
	stop := operator.Time(clock)
	index, err := t.Index(op.Node)
	stop()
	if err != nil {
		return nil, err
	}
	s.releases = append(s.releases, func() { r.budget.Give(reserved) })
	return s.then(Operator{Operator: op, Index: index, Counter: clock}), nil
}
