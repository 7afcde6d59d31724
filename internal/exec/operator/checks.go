package operator

import (
	"cmp"
	"fmt"
	"sync/atomic"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
	"mrspec/internal/plan/physical"
)

// Tally counts the rows that fail the one check of an Assert. It adds a last column, which describes
// the first of them in each task: no later one can be among the first of all.
func Tally(node *plan.Node, task *int, failures *atomic.Int64, emit column.Emit) column.Emit {
	op, input := node.Op.(*plan.Assert), node.Inputs[0].Columns
	emitWith := extend(node, node.Columns[len(input):], emit)
	shownPlaces, place := input.Indexes(op.Shown), input.Indexes(op.Place)
	describe := func(b *column.Batch, row int) string {
		text := describeRow(op.Shown, pick(nil, b.Columns, shownPlaces), row)
		file, lines := b.File, b.Lines
		if len(place) > 0 {
			file, lines = column.Text(b.Columns[place[0]], row), b.Columns[place[1]].Ints
		}
		if len(lines) == 0 || lines[row] == 0 {
			return text
		}
		return fmt.Sprintf("%s:%d: %s", diag.Escape(file), lines[row], text)
	}
	notes, made := column.NewVector(column.StringType), []*column.Vector{column.NewVector(column.StringType)}
	var noteOf []int32
	lastTask, described := -1, 0
	return evaluating(node, op.Conditions(), func(b *column.Batch, results []*column.Vector) error {
		if *task != lastTask {
			lastTask, described = *task, 0
		}
		notes.Reset()
		noteOf = column.Sized(noteOf, b.Len)
		var failed int64
		for row, holds := range results[0].Ints {
			noteOf[row] = -1
			if holds != 0 && !results[0].IsNull(row) {
				continue
			}
			failed++
			if described < physical.ShownRows {
				noteOf[row] = int32(notes.Len())
				notes.AppendString(describe(b, row))
				described++
			}
		}
		failures.Add(failed)
		made[0].Gather(notes, noteOf)
		return emitWith(b, made)
	})
}

func require(node *plan.Node, op *plan.Require, emit column.Emit) column.Emit {
	input := node.Inputs[0].Columns
	found := input.Index(op.Found.ID)
	emit = Select(input, node.Columns, emit)
	return func(b *column.Batch) error {
		for row, missing := range b.Columns[found].Nulls {
			if missing {
				err := fmt.Errorf("lookup %s finds no row for %s, and has missing: fail",
					diag.Escape(op.Lookup), describeRow(op.Key, pick(nil, b.Columns, input.Indexes(op.Key)), row))
				return cmp.Or(emitFirst(emit, b, row), located(node, b, &column.RowError{Row: row, Err: err}))
			}
		}
		return emit(b)
	}
}
