package local

import (
	"mrspec/internal/base/column"
	"mrspec/internal/exec/flow"
)

type stream = flow.Stream[readerMaker]

// readerMaker makes one worker's reader of a source.
type readerMaker func(w *worker, emit column.Emit) reader

// reader takes tasks from a source. A source's tasks are claimed in row order, one worker at a time.
type reader interface {
	claim() (bool, error)
	read() error
}

// numbered is a source of a known number of tasks. newRead makes one worker's function that reads them.
func numbered(tasks int, newRead func(emit column.Emit) func(task int) error) readerMaker {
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

// Values implements flow.Engine.
func (e *engine) Values(rows *column.Batch) readerMaker {
	return numbered(min(rows.Len, 1), func(emit column.Emit) func(int) error {
		return func(int) error { return emit(rows) }
	})
}
