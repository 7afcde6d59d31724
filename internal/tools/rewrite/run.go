package rewrite

import (
	"context"

	"mrspec/internal/base/column"
	"mrspec/internal/exec/flow"
	"mrspec/internal/exec/local"
	"mrspec/internal/plan"
)

// Rows runs a node, and emits these of its columns in order.
func (b *Builder) Rows(ctx context.Context, node *plan.Node, columns plan.Columns, options flow.Options, emit column.Emit) error {
	return local.Rows(ctx, &b.ids, &plan.Table{Node: node, Columns: columns}, options, emit)
}

// Question is rows to be computed, and what takes them, in order.
type Question struct {
	Node    *plan.Node
	Columns plan.Columns
	Take    func(*column.Batch)
}

// Answer answers questions one after another, but in one plan: they share their work, and a stream is read once.
func (b *Builder) Answer(ctx context.Context, options flow.Options, questions ...Question) error {
	columns := plan.Columns{b.Column("question", column.IntType)}
	var parts []Part
	var starts []int
	for i, q := range questions {
		exprs := append(make([]*plan.Expr, len(columns)), Refs(q.Columns)...)
		exprs[0] = plan.Int(int64(i))
		parts, starts = append(parts, Part{q.Node, exprs}), append(starts, len(columns))
		columns = append(columns, b.Like(q.Columns)...)
	}
	return b.Rows(ctx, b.Union(columns, parts...), columns, options, func(rows *column.Batch) error {
		i := rows.Columns[0].Ints[0] // a batch never spans the inputs of a union
		questions[i].Take(&column.Batch{Len: rows.Len, Columns: rows.Columns[starts[i]:][:len(questions[i].Columns)]})
		return nil
	})
}
