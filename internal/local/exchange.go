package local

import (
	"mrspec/internal/column"
	"mrspec/internal/optimize"
	"mrspec/internal/plan"
	"mrspec/internal/shuffle"
	"mrspec/internal/task"
)

// exchange shuffles the node's inputs, and returns the stream of its reduce tasks.
func (e *engine) exchange(node *plan.Node, inputs ...*stream) (*stream, error) {
	exchange, options := task.NewExchange(node), e.shuffleOptions()
	exchange.Configure(&options)
	runs := shuffle.New(e.space, options)
	e.closers = append(e.closers, runs.Close)
	for i, s := range inputs {
		err := e.drain(s, func(w *worker) sink {
			sorter := runs.NewSorter()
			mapper := exchange.NewMapper(i, sorter, e.taskOptions())
			return sink{
				add:       mapper.Add,
				startTask: func() { sorter.StartTask(w.task) },
				endTask: func(failed bool) error {
					if failed {
						return nil
					}
					return mapper.EndTask()
				},
				finish: mapper.Finish,
			}
		})
		if err != nil {
			return nil, err
		}
	}
	if err := runs.Seal(e.ctx, e.options.Workers); err != nil {
		return nil, err
	}
	ranges := runs.Ranges(e.options.Workers)
	source := numbered(len(ranges), func(emit column.Emit) func(int) error {
		merger, reducer := runs.NewMerger(), exchange.NewReducer(e.taskOptions(), emit)
		return func(i int) error { return task.Reduce(e.ctx, merger, ranges[i], reducer) }
	})
	return &stream{segments: []segment{{source: source}}, size: runs.Size(), releases: []func(){runs.Close}}, nil
}

func (e *engine) join(node *plan.Node) (*stream, error) {
	var sides [2]*stream
	for i, input := range node.Inputs {
		var err error
		if sides[i], err = e.open(input); err != nil {
			return nil, err
		}
	}
	hashed := optimize.Hashable(node, [2]int64{sides[0].size, sides[1].size}, e.options.Join == JoinHash)
	if hashed == nil || e.options.Join == JoinMerge {
		return e.exchange(node, sides[:]...)
	}
	held := 1
	if hashed.Inputs[1] != node.Inputs[1] {
		held = 0
	}
	t, err := e.store(sides[held], hashed.Inputs[1].Columns, unlimited)
	if err != nil {
		return nil, err
	}
	if size, ok := e.reserveIndex(t); ok {
		return e.probe(hashed, sides[1-held], t, size)
	}
	sides[held] = t.stream()
	return e.exchange(node, sides[:]...)
}

func (e *engine) lookup(node *plan.Node, op *plan.Lookup) (*stream, error) {
	rows, err := e.open(node.Inputs[1])
	if err != nil {
		return nil, err
	}
	t, err := e.store(rows, node.Inputs[1].Columns, unlimited)
	if err != nil {
		return nil, err
	}
	var size int64
	if len(op.Key) == 0 {
		if t.rows != 1 {
			return nil, task.NotOneRow(node, t.rows)
		}
	} else if size = e.reserveLookup(t); size < 0 {
		// The table is already read, so the join finds it under a node of its own.
		stored := &plan.Node{Columns: t.columns}
		e.tables[stored] = t
		replaced := *node
		replaced.Inputs = []*plan.Node{node.Inputs[0], stored}
		return e.compute(optimize.LookupByJoin(e.plan, &replaced))
	}
	s, err := e.open(node.Inputs[0])
	if err != nil {
		return nil, err
	}
	return e.probe(node, s, t, size)
}

// reserveLookup is reserveIndex for a lookup. It returns -1 if that must be done by a join.
func (e *engine) reserveLookup(t *table) int64 {
	if e.options.Join != JoinMerge {
		if size, ok := e.reserveIndex(t); ok {
			return size
		}
	}
	return -1
}

// reserveIndex takes the memory for an index of t, if it is there.
func (e *engine) reserveIndex(t *table) (size int64, ok bool) {
	const largest = 1 << 31 // a vector's spans have 32 bits
	size = task.IndexSize(t.rows, t.size)
	return size, t.size < largest && t.rows < largest/2 && e.space.Budget.Take(size)
}

// probe indexes t, in memory that has been reserved, and has the rows of s look it up.
func (e *engine) probe(node *plan.Node, s *stream, t *table, reserved int64) (*stream, error) {
	defer t.release()
	index := task.NewIndex(node, int(t.rows))
	add := func(b *column.Batch) error {
		index.Add(b)
		return e.ctx.Err()
	}
	if err := t.newRead(task.Select(t.columns, index.Columns(), add))(t.blocks); err != nil {
		return nil, err
	}
	index.Seal()
	s.releases = append(s.releases, func() { e.space.Budget.Give(reserved) })
	return s.then(func(_ *worker, emit column.Emit) column.Emit { return index.NewProbe(emit) }), nil
}
