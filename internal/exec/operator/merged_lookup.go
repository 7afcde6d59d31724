package operator

import (
	"bytes"
	"cmp"

	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

// NotePlace adds each row's file and line as two last columns. A row without a place has line 0.
func NotePlace(emit column.Emit) column.Emit {
	files, lines := column.NewVector(column.StringType), column.NewVector(column.IntType)
	var out column.Batch
	return func(b *column.Batch) error {
		files.Reset()
		for range b.Len {
			files.AppendString(b.File)
		}
		lines.Resize(b.Len)
		clear(lines.Ints)
		copy(lines.Ints, b.Lines)
		out = column.Batch{Len: b.Len, Columns: append(append(out.Columns[:0], b.Columns...), files, lines)}
		return emit(&out)
	}
}

// EndLookup gives the rows of a merged lookup their places back, and fails at the first with several matches.
// The layout ends in whether a row has several, its file and its line.
func EndLookup(node *plan.Node, layout plan.Columns, emit column.Emit) column.Emit {
	op := node.Op.(*plan.Lookup)
	keyPlaces, last := layout.Indexes(op.Key), len(layout)-1
	emit = Select(layout, node.Columns, emit)
	emitChecked := func(b *column.Batch) error {
		several := b.Columns[last-2]
		for row, value := range several.Ints {
			if value != 0 && !several.IsNull(row) {
				failure := &column.RowError{Row: row, Err: severalMatches(op, pick(nil, b.Columns, keyPlaces), row)}
				return cmp.Or(emitFirst(emit, b, row), located(node, b, failure))
			}
		}
		return emit(b)
	}
	return func(b *column.Batch) error {
		files, lines := b.Columns[last-1], b.Columns[last].Ints
		for from := 0; from < b.Len; {
			to := from + 1
			for to < b.Len && bytes.Equal(files.Bytes(to), files.Bytes(from)) && (lines[to] == 0) == (lines[from] == 0) {
				to++
			}
			ofOneFile := b.Slice(from, to)
			if lines[from] != 0 {
				ofOneFile.File, ofOneFile.Lines = string(files.Bytes(from)), lines[from:to]
			}
			if err := emitChecked(ofOneFile); err != nil {
				return err
			}
			from = to
		}
		return nil
	}
}
