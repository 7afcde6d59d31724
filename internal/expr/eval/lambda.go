package eval

import (
	"mrspec/internal/base/column"
	"mrspec/internal/expr/scalar"
	"mrspec/internal/plan"
)

// lambda computes a body for all the elements of a call's lists at once, and gives the results as lists.
type lambda struct {
	call    *call
	frame   *frame
	body    *node
	results *column.Vector
	picks   []int32
	faults  []fault
}

func (c *compiler) newLambda(k *call, e *plan.Expr) *lambda {
	f := newFrame(k.frame)
	f.binds, f.elements = 1<<e.Level, column.NewVector(k.bound.Args[0].Type.Elem())
	return &lambda{call: k, frame: f, body: c.compile(e.Args[0], f), results: column.NewVector(column.ListOf(e.Type))}
}

func (l *lambda) compute() value {
	lists := l.call.run.Args[0]
	fitting := l.enter(lists)
	v := l.body.get()
	l.results.BorrowElems(v.vector)
	l.faults = l.faults[:0]
	lastRow := int32(-1)
	for _, f := range v.faults {
		row := l.frame.rows[f.row]
		if row != lastRow && !l.settled(v.vector, int(l.results.Spans[row].Start), int(f.row)) {
			l.faults = append(l.faults, f.at(row))
		}
		lastRow = row
	}
	for row := fitting; row < lists.Len(); row++ {
		l.results.SetNull(row)
		l.faults = append(l.faults, fault{int32(row), int32(row), l.call, scalar.ErrTooLarge})
	}
	return value{l.results, l.faults}
}

// enter gives the frame a row for each element, and returns how many lists fit the limit on size.
func (l *lambda) enter(lists *column.Vector) int {
	f := l.frame
	f.rows, l.picks = f.rows[:0], l.picks[:0]
	l.results.Resize(lists.Len())
	fitting := lists.Len()
	for row, list := range lists.Spans {
		if lists.IsNull(row) {
			list = column.Span{}
		}
		start := len(l.picks)
		if start+list.Len() > scalar.MaxBytes/scalar.ElementBytes {
			fitting = row
			break
		}
		for i := list.Start; i < list.End; i++ {
			f.rows, l.picks = append(f.rows, int32(row)), append(l.picks, int32(i))
		}
		l.results.Spans[row] = column.Span{Start: uint32(start), End: uint32(len(l.picks))}
	}
	f.begin(len(l.picks))
	f.elements.Gather(lists.Elems, l.picks)
	if f.indexes != nil {
		f.indexes.Resize(f.len)
		for i, row := range f.rows {
			f.indexes.Ints[i] = int64(i) - int64(l.results.Spans[row].Start)
		}
	}
	return fitting
}

// settled reports whether one of the results from up to to decides the call, as a true one decides any.
func (l *lambda) settled(results *column.Vector, from, to int) bool {
	for i := from; i < to && l.call.bound.Settles != nil; i++ {
		if l.call.bound.Settles(results, i) {
			return true
		}
	}
	return false
}
