package window

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/aggregate"
)

// offset is what lag and lead share. Both keep the last n rows of a key.
type offset struct {
	arguments
	outlet
	bounds  *bounds
	meter   *aggregate.Meter
	sources []int32
	results *column.Vector
}

func newOffset(w setup) offset {
	return offset{
		arguments: newArguments(w.layout, w.Arg), outlet: w.out, bounds: rowBounds(w.Count),
		meter: aggregate.NewMeter(w.Name+"("+w.Arg.Source+", …)", true, w.memory), results: column.NewVector(w.Column.Type),
	}
}

const noRow = -1

type lag struct {
	offset
	values *column.Backlog
}

func newLag(w setup) stage {
	return &lag{newOffset(w), column.NewBacklog(w.Arg.Type)}
}

func (l *lag) push(b *column.Batch, marks []column.Mark) error { return l.each(b, marks, l.lookBack) }

func (l *lag) lookBack(b *column.Batch, marks []column.Mark, args []*column.Vector) error {
	starts := l.bounds.byRows(marks)
	l.values.Forget(starts[0])
	wanted := l.values.Next() - l.bounds.reach
	l.values.AppendRows(args[0], 0, len(marks))
	l.sources = column.Sized(l.sources, len(marks))
	for i, start := range starts {
		source := int32(l.values.Index(start))
		if start != wanted+int64(i) {
			source = noRow
		}
		l.sources[i] = source
	}
	l.results.Gather(l.values.Vector, l.sources)
	return l.passUntil(l.meter.Check(args, starts), b, 0, marks, l.results)
}

// lead passes a row on as soon as its value is known. Until then the row waits, with at most n-1 others of its key.
type lead struct {
	offset
	waiting []*column.Backlog
	marks   []column.Mark // of the waiting rows
	passed  int64         // how many rows have stopped waiting
	view    column.Batch
	nothing *column.Vector
}

func newLead(w setup) stage {
	l := &lead{offset: newOffset(w), nothing: column.NewVector(w.Arg.Type)}
	for _, c := range w.layout {
		l.waiting = append(l.waiting, column.NewBacklog(c.Type))
	}
	return l
}

func (l *lead) start(int64) { l.release(len(l.marks)) }

func (l *lead) push(b *column.Batch, marks []column.Mark) error {
	return l.each(b, marks, func(b *column.Batch, marks []column.Mark, args []*column.Vector) error {
		failure := l.meter.Check(b.Columns, l.bounds.byRows(marks))
		return until(failure, marks, func(marks []column.Mark) error { return l.lookAhead(b, marks, args[0]) })
	})
}

func (l *lead) finish() error { return l.passWaiting(l.nothing, 0, true) }

func (l *lead) lookAhead(b *column.Batch, marks []column.Mark, values *column.Vector) error {
	keyEnd := slices.Index(marks, column.NewKey)
	ended := keyEnd >= 0
	if !ended {
		keyEnd = len(marks)
	}
	if err := l.passWaiting(values, keyEnd, ended); err != nil {
		return err
	}
	l.sources = column.Sized(l.sources, len(marks))
	ready, end := len(marks), len(marks)
	for i := len(marks) - 1; i >= 0; i-- {
		l.sources[i] = noRow
		if int64(end-i) > l.bounds.reach {
			l.sources[i] = int32(i + int(l.bounds.reach))
		} else if end == len(marks) {
			ready = i
		}
		if marks[i] == column.NewKey {
			end = i
		}
	}
	for i, w := range l.waiting {
		w.AppendRows(b.Columns[i], ready, len(marks))
	}
	l.marks = append(l.marks, marks[ready:]...)
	l.results.Gather(values, l.sources[:ready])
	return l.pass(b, 0, marks[:ready], l.results)
}

// passWaiting passes on the rows whose value is among the first count of values, which follow them in
// their key. If the key has ended, it passes on the others too.
func (l *lead) passWaiting(values *column.Vector, count int, ended bool) error {
	source := l.bounds.reach - int64(len(l.marks))
	ready := len(l.marks)
	if !ended {
		ready = int(min(int64(ready), max(int64(count)-source, 0)))
	}
	for ready > 0 {
		l.sources = column.Sized(l.sources, min(ready, column.BatchRows))
		for i := range l.sources {
			l.sources[i] = noRow
			if source < int64(count) {
				l.sources[i] = int32(source)
			}
			source++
		}
		l.results.Gather(values, l.sources)
		from := 0
		l.view.Columns = l.view.Columns[:0]
		for _, w := range l.waiting { // all have forgotten the same rows
			l.view.Columns, from = append(l.view.Columns, w.Vector), w.Index(l.passed)
		}
		if err := l.pass(&l.view, from, l.marks[:len(l.sources)], l.results); err != nil {
			return err
		}
		l.release(len(l.sources))
		ready -= len(l.sources)
	}
	return nil
}

func (l *lead) release(rows int) {
	l.passed += int64(rows)
	if rows == len(l.marks) {
		l.marks = l.marks[:0]
	} else {
		l.marks = l.marks[rows:]
	}
	for _, w := range l.waiting {
		w.Forget(l.passed)
	}
}
