package local

import (
	"slices"
	"sync/atomic"

	"mrspec/internal/column"
	"mrspec/internal/plan"
	"mrspec/internal/task"
)

// stream is a node's rows, ready to be read once: all that had to finish before its first row has run.
type stream struct {
	segments []segment // one after another
	size     int64     // about how many bytes the sources hold
	releases []func()
}

// segment is a source, and the operators that its rows pass through on the same goroutine.
type segment struct {
	source    source
	operators []operator
	countsBad bool // its bad rows are counted, so it must be read to the end
}

// source makes one worker's reader.
type source func(w *worker, emit column.Emit) reader

// reader takes tasks from a source. A source's tasks are claimed in row order, one worker at a time.
type reader interface {
	claim() (bool, error)
	read() error
}

// operator makes one worker's copy of an operator.
type operator func(w *worker, emit column.Emit) column.Emit

func (s *stream) then(op operator) *stream {
	for i := range s.segments {
		s.segments[i].operators = append(slices.Clip(s.segments[i].operators), op)
	}
	return s
}

// close frees what the sources hold.
func (s *stream) close() {
	for _, release := range s.releases {
		release()
	}
	s.releases = nil
}

// open returns a node's rows, in the layout of its Columns. A node with several readers runs once.
func (e *engine) open(node *plan.Node) (*stream, error) {
	t := e.tables[node]
	if t == nil {
		s, err := e.compute(node)
		if err != nil {
			return nil, err
		}
		s.then(e.count(node))
		// Rows wait for their assert, which a later limit must not cut short either.
		_, asserts := node.Op.(*plan.Assert)
		if scan := e.scans[node]; !asserts && (e.readers[node] <= 1 || scan != nil && scan.rereadable) {
			return s, nil
		}
		if t, err = e.store(s, node.Columns, unlimited); err != nil {
			return nil, err
		}
		e.tables[node], t.readers = t, e.readers[node]
	}
	return t.stream(), nil
}

func (e *engine) compute(node *plan.Node) (*stream, error) {
	switch op := node.Op.(type) {
	case *plan.Scan:
		return e.scans[node].stream()
	case *plan.Values:
		return valuesStream(op, node.Columns), nil
	case *plan.Union:
		return e.union(node)
	case *plan.Lookup:
		return e.lookup(node, op)
	case *plan.Join:
		return e.join(node)
	}
	s, err := e.open(node.Inputs[0])
	if err != nil {
		return nil, err
	}
	switch op := node.Op.(type) {
	case *plan.Sort, *plan.Aggregate:
		return e.exchange(node, s)
	case *plan.Limit:
		t, err := e.store(s.selecting(node.Inputs[0].Columns, node.Columns), node.Columns, op.Rows)
		if err != nil {
			return nil, err
		}
		return t.stream(), nil
	default:
		return s.then(func(w *worker, emit column.Emit) column.Emit { return task.NewOperator(node, &w.task, emit) }), nil
	}
}

func (s *stream) selecting(layout, wanted plan.Columns) *stream {
	return s.then(func(_ *worker, emit column.Emit) column.Emit { return task.Select(layout, wanted, emit) })
}

func (e *engine) union(node *plan.Node) (*stream, error) {
	all := &stream{}
	for i, input := range node.Inputs {
		s, err := e.open(input)
		if err != nil {
			return nil, err
		}
		s.selecting(input.Columns, task.UnionSource(node, i))
		all.segments, all.releases = append(all.segments, s.segments...), append(all.releases, s.releases...)
		all.size += s.size
	}
	return all, nil
}

type counter = atomic.Int64

func (e *engine) count(node *plan.Node) operator {
	rows := new(counter)
	e.rows[node] = append(e.rows[node], rows)
	return func(_ *worker, emit column.Emit) column.Emit {
		return func(b *column.Batch) error {
			rows.Add(int64(b.Len))
			return emit(b)
		}
	}
}

// numbered is a source of a known number of tasks. newRead makes one worker's function that reads them.
func numbered(tasks int, newRead func(emit column.Emit) func(task int) error) source {
	next := 0
	return func(_ *worker, emit column.Emit) reader {
		return &numberedReader{next: &next, tasks: tasks, readTask: newRead(emit)}
	}
}

type numberedReader struct {
	next           *int
	claimed, tasks int
	readTask       func(int) error
}

func (r *numberedReader) claim() (bool, error) {
	r.claimed = *r.next
	*r.next++
	return r.claimed < r.tasks, nil
}

func (r *numberedReader) read() error { return r.readTask(r.claimed) }

func valuesStream(op *plan.Values, columns plan.Columns) *stream {
	source := numbered(min(op.Rows.Len, 1), func(emit column.Emit) func(int) error {
		return func(int) error { return task.Select(op.Columns, columns, emit)(op.Rows) }
	})
	return &stream{segments: []segment{{source: source}}, size: int64(op.Rows.Size())}
}
