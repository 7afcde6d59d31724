package flow

import (
	"mrspec/internal/io/input"
	"mrspec/internal/plan"
)

// openInput lets a database leave its rows unsorted where nothing sees their order. As after a hash join,
// a failure is then looked for again with the rows in order.
func (r *Run[S]) openInput(in *plan.Input, columns plan.Columns) (input.Source, error) {
	options := r.options.ForInput()
	options.Snapshots = &r.snapshots
	if in.ReadsDatabase() && in.Database.AnyOrder {
		if r.plain {
			in = in.WithAnyOrder(false)
		}
		r.reordered = r.reordered || !r.plain
	}
	return input.OpenSource(r.ctx, in, columns, options)
}

// weight returns about how many bytes an input has.
func (in *Input) weight() int64 {
	const valueSize = 8
	if in.Input.ReadsDatabase() {
		return in.opened[0].Measure().Rows * valueSize * int64(len(in.Input.Fields))
	}
	return in.Size
}
