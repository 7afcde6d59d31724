package flow

import (
	"mrspec/internal/exec/operator"
	"mrspec/internal/plan"
	"mrspec/internal/plan/optimize"
)

func (r *Run[S]) join(node *plan.Node) (*Stream[S], error) {
	var sides [2]*Stream[S]
	for i, input := range node.Inputs {
		var err error
		if sides[i], err = r.open(input); err != nil {
			return nil, err
		}
	}
	hashed := optimize.Hashable(node, [2]int64{sides[0].size, sides[1].size}, r.options.Workers, r.options.Join == JoinHash)
	if hashed == nil || r.options.Join == JoinMerge {
		return r.engine.Exchange(node, sides[:]...)
	}
	held := 1
	if hashed.Inputs[1] != node.Inputs[1] {
		held = 0
	}
	t, err := r.store(sides[held], hashed.Inputs[1].Columns, Unlimited)
	if err != nil {
		return nil, err
	}
	if size, ok := r.reserveIndex(t); ok {
		return r.probe(hashed, sides[1-held], t, size)
	}
	sides[held] = t.stream()
	return r.engine.Exchange(node, sides[:]...)
}

func (r *Run[S]) lookup(node *plan.Node, op *plan.Lookup) (*Stream[S], error) {
	rows, err := r.open(node.Inputs[1])
	if err != nil {
		return nil, err
	}
	t, err := r.store(rows, node.Inputs[1].Columns, Unlimited)
	if err != nil {
		return nil, err
	}
	size, indexed := int64(0), true
	if len(op.Key) > 0 {
		size, indexed = r.reserveIndex(t)
	} else if t.rows != 1 {
		return nil, operator.NotOneRow(node, t.rows)
	}
	if !indexed {
		// The table is already read, so the join finds it under a node of its own.
		stored := &plan.Node{Columns: node.Inputs[1].Columns}
		r.tables[stored] = t
		replaced := *node
		replaced.Inputs = []*plan.Node{node.Inputs[0], stored}
		return r.compute(optimize.LookupByJoin(r.plan, &replaced))
	}
	s, err := r.open(node.Inputs[0])
	if err != nil {
		return nil, err
	}
	return r.probe(node, s, t, size)
}

// reserveIndex takes the memory for an index of t, if indexes are allowed and it is there.
func (r *Run[S]) reserveIndex(t *table[S]) (size int64, ok bool) {
	const largest = 1 << 31 // a vector's spans have 32 bits
	size = operator.IndexSize(t.rows, t.size)
	return size, r.options.Join != JoinMerge && t.size < largest && t.rows < largest/2 && r.budget.Take(size)
}

// probe indexes t, in memory that has been reserved, and has the rows of s look it up.
func (r *Run[S]) probe(node *plan.Node, s *Stream[S], t *table[S], reserved int64) (*Stream[S], error) {
	defer t.release()
	index, err := t.Index(node)
	if err != nil {
		return nil, err
	}
	s.releases = append(s.releases, func() { r.budget.Give(reserved) })
	return s.then(Operator{Node: node, Index: index}), nil
}
