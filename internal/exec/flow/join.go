package flow

import (
	"sync/atomic"

	"mrspec/internal/exec/operator"
	"mrspec/internal/plan/physical"
)

func (r *Run[S]) join(choice *physical.JoinChoice) (*Stream[S], error) {
	sides, err := r.openAll(choice.Sides[:])
	if err != nil {
		return nil, err
	}
	hash := choice.Choose([2]int64{sides[0].size, sides[1].size}, r.options.Workers)
	if hash == nil {
		return r.exchange(choice.Merge, sides)
	}
	t, err := r.store(sides[hash.Held], hash.Probe.Node.Inputs[1].Columns, physical.Unlimited)
	if err != nil {
		return nil, err
	}
	if reserved, ok := r.reserveIndex(t); ok {
		return r.probe(sides[1-hash.Held], hash.Probe, t, reserved, r.took(choice.Merge.Serves, physical.HashJoin))
	}
	sides[hash.Held] = t.stream()
	return r.exchange(choice.Merge, sides)
}

func (r *Run[S]) lookup(choice *physical.LookupChoice) (*Stream[S], error) {
	t, err := r.fill(choice.Table)
	if err != nil {
		return nil, err
	}
	if choice.MustMerge {
		return r.open(choice.Merged)
	}
	reserved, ok := r.reserveIndex(t)
	if !ok {
		return r.open(choice.Merged)
	}
	rows, err := r.open(choice.Rows)
	if err != nil {
		return nil, err
	}
	return r.probe(rows, choice.Probe, t, reserved, r.took(choice.Probe.Node, physical.HashJoin))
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
