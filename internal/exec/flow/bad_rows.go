package flow

import (
	"errors"
	"fmt"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/input"
	"mrspec/internal/plan"
)

// BadRows counts the rows that an input skips.
type BadRows struct {
	Input   *plan.Input
	Skipped int64
	First   *input.BadRow
}

// Add counts the next bad row in input order, and fails if that is one too many.
func (b *BadRows) Add(row input.BadRow) error {
	b.Skipped++
	if b.First == nil {
		first := row
		b.First = &first
	}
	if b.Allows(b.Skipped) {
		return nil
	}
	return errors.Join(row, fmt.Errorf("input %s has more bad rows than its max_errors of %d allows", diag.Escape(b.Input.Name), b.Input.MaxErrors))
}

// Allows reports whether the input may skip this many rows in all.
func (b *BadRows) Allows(rows int64) bool { return b.Input.MaxErrors < 0 || rows <= b.Input.MaxErrors }

// NewRejects returns an empty batch in the layout of an input's rejects.
func NewRejects() *column.Batch {
	text := column.StringType
	return column.NewBatch([]column.Type{text, column.IntType, text, text, text})
}

// SetReject makes row the only one in a batch of rejects.
func SetReject(b *column.Batch, row input.BadRow) {
	b.Reset()
	c := b.Columns
	c[0].AppendString(row.File)
	c[1].AppendInt(row.Line)
	if row.Field == "" {
		c[2].AppendNull()
	} else {
		c[2].AppendString(row.Field)
	}
	c[3].AppendString(row.Reason)
	c[4].AppendString(row.Text)
	b.Len = 1
}

// RejectOf is the reverse of SetReject.
func RejectOf(b *column.Batch) input.BadRow {
	text := func(i int) string { return column.Text(b.Columns[i], 0) }
	return input.BadRow{File: text(0), Line: b.Columns[1].Ints[0], Field: text(2), Reason: text(3), Text: text(4)}
}

// SkippedNote tells the user of the rows that an input has skipped.
func SkippedNote(input string, rows int64, first error) string {
	return fmt.Sprintf("skipped %d of the rows of %s as bad; the first: %v", rows, diag.Escape(input), first)
}

// checkRowsLeft fails if an input has skipped all its rows, as it does when the layout of its files has changed.
func (r *Run[S]) checkRowsLeft() error {
	for _, t := range r.plan.Logical.Inputs {
		if in := r.inputs[t.Node]; in != nil && in.First != nil && r.rowsOf(t.Node) == 0 {
			return errors.Join(*in.First, fmt.Errorf("every row of input %s is bad, so on_error: skip would leave none; check its fields against its files", diag.Escape(t.Name)))
		}
	}
	return nil
}
