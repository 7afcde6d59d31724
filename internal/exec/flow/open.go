package flow

import (
	"math"
	"sync/atomic"

	"mrspec/internal/exec/operator"
	"mrspec/internal/plan"
)

// open returns a node's rows, in the layout of its Columns. A node with several readers runs once.
func (r *Run[S]) open(node *plan.Node) (*Stream[S], error) {
	t := r.tables[node]
	if t == nil {
		s, err := r.compute(node)
		if err != nil {
			return nil, err
		}
		rows := new(atomic.Int64)
		r.rows[node] = append(r.rows[node], rows)
		s.then(Operator{Rows: rows})
		// Rows wait for their assert, which a later limit must not cut short either.
		_, asserts := node.Op.(*plan.Assert)
		if in := r.inputs[node]; !asserts && (r.readers[node] <= 1 || in != nil && in.rereadable) {
			return s, nil
		}
		if t, err = r.store(s, node.Columns, Unlimited); err != nil {
			return nil, err
		}
		r.tables[node], t.readers = t, r.readers[node]
	}
	return t.stream(), nil
}

func (r *Run[S]) compute(node *plan.Node) (*Stream[S], error) {
	switch op := node.Op.(type) {
	case *plan.Scan:
		return r.scan(r.inputs[node])
	case *plan.Values:
		return NewStream(int64(op.Rows.Size()), func() {}, r.engine.Values(op.Rows)).selecting(op.Columns, node.Columns), nil
	case *plan.Union:
		return r.union(node)
	case *plan.Lookup:
		return r.lookup(node, op)
	case *plan.Join:
		return r.join(node)
	}
	s, err := r.open(node.Inputs[0])
	if err != nil {
		return nil, err
	}
	switch op := node.Op.(type) {
	case *plan.Sort, *plan.Aggregate:
		return r.engine.Exchange(node, s)
	case *plan.Limit:
		t, err := r.store(s.selecting(node.Inputs[0].Columns, node.Columns), node.Columns, op.Rows)
		if err != nil {
			return nil, err
		}
		return t.stream(), nil
	default:
		return s.then(Operator{Node: node}), nil
	}
}

func (r *Run[S]) union(node *plan.Node) (*Stream[S], error) {
	all := &Stream[S]{}
	for i, input := range node.Inputs {
		s, err := r.open(input)
		if err != nil {
			return nil, err
		}
		s.selecting(input.Columns, operator.UnionSource(node, i))
		all.Segments, all.releases = append(all.Segments, s.Segments...), append(all.releases, s.releases...)
		all.size += s.size
	}
	return all, nil
}

// Unlimited is the limit that keeps all rows.
const Unlimited = math.MaxInt64

// table is stored rows that are freed when their last reader has finished.
type table[S any] struct {
	Stored[S]
	rows, size int64
	readers    int
}

// store keeps the first limit rows of a stream for one reader.
func (r *Run[S]) store(s *Stream[S], columns plan.Columns, limit int64) (*table[S], error) {
	if limit == 0 && s.MayStop() {
		s.Segments = nil
	}
	stored, err := r.engine.Store(s, columns, limit)
	if err != nil {
		return nil, err
	}
	rows, size := stored.Count()
	return &table[S]{stored, rows, size, 1}, nil
}

func (t *table[S]) release() {
	if t.readers--; t.readers == 0 {
		t.Free()
	}
}

func (t *table[S]) stream() *Stream[S] { return NewStream(t.size, t.release, t.Sources()...) }
