// Package window computes window functions over sorted rows as they stream by.
package window

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

// Operator adds the columns of a Sort's windows to its sorted rows. It serves one goroutine, and is of
// no more use once a window has failed.
//
// Each window is a stage that adds one column. A stage that fails at a row first passes on the rows
// before it, so the error that comes out does not depend on how the batches were cut.
type Operator struct {
	stages []stage
	first  sink
}

// sink takes rows, at least one, with a mark for each.
type sink func(b *column.Batch, marks []column.Mark) error

type stage interface {
	start(rowsBefore int64)
	push(b *column.Batch, marks []column.Mark) error
	finish() error
}

// New returns an operator that takes batches of layout, and emits them followed by the windows' columns.
// The windows that keep rows share memory equally. It leaves sort.Keep to the caller.
func New(sort *plan.Sort, layout plan.Columns, memory int64, emit column.Emit) *Operator {
	columns, keepers := slices.Clone(layout), int64(0)
	for _, w := range sort.Windows {
		columns = append(columns, w.Column)
		keepers += column.BoolInt(!Of(w).local)
	}
	o := &Operator{stages: make([]stage, len(sort.Windows))}
	o.first = func(b *column.Batch, _ []column.Mark) error { return emit(b) }
	for i, w := range slices.Backward(sort.Windows) {
		o.stages[i] = Of(w).stage(setup{w, sort.Order, columns[:len(layout)+i], memory / max(keepers, 1), outlet{next: o.first}})
		o.first = o.stages[i].push
	}
	return o
}

// setup is what a stage is made from.
type setup struct {
	plan.Window
	order  []plan.Ordering
	layout plan.Columns
	memory int64
	out    outlet
}

// Splittable reports whether a key's rows can be cut between operators, anywhere but within a tie.
func Splittable(sort *plan.Sort) bool {
	return !slices.ContainsFunc(sort.Windows, func(w plan.Window) bool { return !Of(w).local })
}

// Start begins a stretch of sorted rows, whose first is marked NewKey. RowsBefore is how many rows of
// that key went to other stretches, which is 0 unless the sort is Splittable.
func (o *Operator) Start(rowsBefore int64) {
	for _, s := range o.stages {
		s.start(rowsBefore)
	}
}

// Push takes the next rows of the stretch, cut anywhere, with a mark for each.
func (o *Operator) Push(b *column.Batch, marks []column.Mark) error {
	if b.Len == 0 {
		return nil
	}
	return o.first(b, marks[:b.Len])
}

// Finish ends the stretch, and emits the rows that were waiting for later ones.
func (o *Operator) Finish() error {
	for _, s := range o.stages {
		if err := s.finish(); err != nil {
			return err
		}
	}
	return nil
}
