package local

import (
	"context"

	"mrspec/internal/base/column"
	"mrspec/internal/exec/flow"
	"mrspec/internal/plan"
)

// Rows emits the rows of one table of a compiled plan, in order and in the layout of its Columns, one batch at a time.
// It writes no output and no rejects. Of the asserts, it checks those of the steps that the table reads.
func Rows(ctx context.Context, p *plan.Plan, table *plan.Table, options flow.Options, emit column.Emit) error {
	e, run := newEngine(ctx, &plan.Plan{Outputs: []*plan.Output{{Table: table}}, LastID: p.LastID}, options)
	defer e.close()
	b := column.NewBatch(table.Columns.Types())
	deliver := func(packed []byte) error { return column.UnpackEach(b, packed, emit) }
	return run.ReadOutput(func(s *stream) error {
		return e.drain(s, func(w *worker) sink { return w.orderedSink(packRows, deliver, true) })
	})
}
