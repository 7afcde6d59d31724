// Package operator does the data work of a plan's nodes, on one goroutine. It schedules nothing and opens no input or
// output, so every engine runs the same code.
//
// An operator that fails at a row first passes on the rows before it. That makes the first error, and
// whether a limit is met before it, the same however the rows were cut into batches.
package operator

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/exec/key"
	"mrspec/internal/exec/shuffle"
	"mrspec/internal/exec/spill"
	"mrspec/internal/plan"
	"mrspec/internal/plan/physical"
)

// Combine says whether aggregates are combined before the shuffle. Results do not depend on it.
type Combine uint8

// CombineAuto combines for as long as that shrinks the data.
const (
	CombineAuto Combine = iota
	CombineAlways
	CombineNever
)

// Options is what one task may use.
type Options struct {
	Memory    int // for hash tables and buffered rows
	RowMemory int // for one row, its collected lists included
	Space     *spill.Space
	Combine   Combine
}

// Mapper puts rows into a shuffle.
type Mapper interface {
	Add(*column.Batch) error
	// EndTask follows the last batch of each task, and Finish the last task.
	EndTask() error
	Finish() error
}

// Reducer turns ranges of a shuffle into a node's rows.
type Reducer interface {
	Start(rowsBefore int64)
	Push(*shuffle.Chunk) error
	// Finish ends the range.
	Finish() error
}

// Reduce runs a reducer over one range.
func Reduce(ctx context.Context, merger *shuffle.Merger, keys shuffle.Range, reducer Reducer) error {
	rowsBefore, err := merger.Start(keys)
	if err != nil {
		return err
	}
	reducer.Start(rowsBefore)
	err = merger.Each(func(chunk *shuffle.Chunk) error { return cmp.Or(reducer.Push(chunk), ctx.Err()) })
	if err != nil {
		return err
	}
	return reducer.Finish()
}

// Exchange is the two halves of a node that needs a shuffle.
type Exchange interface {
	// Configure sets the options that follow from the node.
	Configure(*shuffle.Options)
	NewMapper(input int, sorter *shuffle.Sorter, options Options) Mapper
	NewReducer(options Options, emit column.Emit) Reducer
}

// NewExchange returns the code of a planned exchange.
func NewExchange(x *physical.Exchange) Exchange {
	switch x.Method {
	case physical.FullSort, physical.TopN:
		return newSort(x.Node, x.Node.Op.(*plan.Sort))
	case physical.Combined, physical.Held, physical.NotCombined:
		return newAggregation(x)
	case physical.MergeJoin:
		return newMergeJoin(x.Node, x.Node.Op.(*plan.Join))
	default:
		panic("no exchange for the method " + x.Method)
	}
}

// rowMapper shuffles rows as they are.
type rowMapper struct {
	sorter *shuffle.Sorter
	layout *shuffle.Layout
}

func (m rowMapper) Add(b *column.Batch) error { return m.sorter.Add(m.layout, b.Columns, b.Len) }
func (m rowMapper) EndTask() error            { return m.sorter.Flush() }
func (m rowMapper) Finish() error             { return nil }

// rowLayout shuffles by group and order, and carries those other columns for which carry is true.
func rowLayout(columns, group plan.Columns, order []plan.Ordering, carry func(plan.ColumnID) bool) *shuffle.Layout {
	layout, placed := &shuffle.Layout{}, map[plan.ColumnID]bool{}
	for _, c := range group {
		layout.Group, placed[c.ID] = append(layout.Group, key.Field{Column: columns.Index(c.ID)}), true
	}
	for _, o := range order {
		layout.Order, placed[o.Column.ID] = append(layout.Order, orderField(columns.Index(o.Column.ID), o)), true
	}
	for i, c := range columns {
		if !placed[c.ID] && carry(c.ID) {
			layout.Value = append(layout.Value, key.Field{Column: i, Order: key.Unordered})
		}
	}
	return layout
}

func orderField(index int, o plan.Ordering) key.Field {
	if o.Descending {
		return key.Field{Column: index, Order: key.Descending}
	}
	return key.Field{Column: index, Order: key.Ascending}
}

// pick sets to[i] to from[places[i]].
func pick(to, from []*column.Vector, places []int) []*column.Vector {
	to = to[:0]
	for _, place := range places {
		to = append(to, from[place])
	}
	return to
}

// Select passes on the wanted columns of batches that have the given layout.
func Select(layout, wanted plan.Columns, emit column.Emit) column.Emit {
	places := layout.Indexes(wanted)
	var out column.Batch
	return func(b *column.Batch) error {
		out = column.Batch{Len: b.Len, Columns: pick(out.Columns, b.Columns, places), File: b.File, Lines: b.Lines}
		return emit(&out)
	}
}

// emitFirst emits the first rows of b, if there are any.
func emitFirst(emit column.Emit, b *column.Batch, rows int) error {
	switch rows {
	case 0:
		return nil
	case b.Len:
		return emit(b)
	default:
		return emit(b.Slice(0, rows))
	}
}

// located gives a failure its place: in the input if the row still has one, else in the job.
func located(node *plan.Node, b *column.Batch, failure *column.RowError) error {
	switch {
	case failure == nil:
		return nil
	case len(b.Lines) > 0:
		return fmt.Errorf("%s:%d: step %s: %w", diag.Escape(b.File), b.Lines[failure.Row], diag.Escape(node.Step), failure.Err)
	default:
		return inStep(node, failure.Err)
	}
}

func inStep(node *plan.Node, err error) error {
	return fmt.Errorf("step %s: %w", diag.Escape(node.Step), err)
}

// describeRow shows a row in a message.
func describeRow(columns plan.Columns, vectors []*column.Vector, row int) string {
	cells := make([]string, len(columns))
	for i, v := range vectors {
		text := diag.Escape(diag.Shorten(column.Text(v, row)))
		if v.IsNull(row) {
			text = "nil"
		} else if v.Type.Kind == column.String {
			text = diag.Quote(column.Text(v, row))
		}
		cells[i] = diag.Escape(columns[i].Name) + ": " + text
	}
	return "{" + strings.Join(cells, ", ") + "}"
}
