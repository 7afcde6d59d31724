package local

import (
	"cmp"
	"context"

	"mrspec/internal/column"
	"mrspec/internal/plan"
)

// Rows emits the rows of one table of a compiled plan, in order and in the layout of its Columns, one batch at a time.
// It writes no output and no rejects. Of the asserts, it checks those of the steps that the table reads.
func Rows(ctx context.Context, p *plan.Plan, table *plan.Table, options Options, emit column.Emit) error {
	e := newEngine(ctx, &plan.Plan{Outputs: []*plan.Output{{Table: table}}, LastID: p.LastID}, options)
	defer e.close()
	for _, node := range plan.Walk(e.plan.Roots()...) {
		if op, ok := node.Op.(*plan.Scan); ok {
			op.Input.Rejects = nil // of the optimizer's copy
		}
	}
	if _, _, err := e.openInputs(e.plan); err != nil {
		return err
	}
	root := e.plan.Outputs[0].Table.Node
	s, err := e.open(root)
	if err != nil {
		return err
	}
	b := column.NewBatch(table.Columns.Types())
	deliver := func(packed []byte) (err error) {
		for err == nil && len(packed) > 0 {
			packed = column.Unpack(b, packed)
			err = emit(b)
		}
		return err
	}
	err = e.drain(s.selecting(root.Columns, table.Columns), func(w *worker) sink { return w.orderedSink(packRows, deliver, true) })
	for _, s := range e.scans {
		err = cmp.Or(err, s.close())
	}
	return cmp.Or(err, ctx.Err())
}
