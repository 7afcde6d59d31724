package text

import (
	"bytes"
	"fmt"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/format"
)

// encoder writes rows as Hadoop's TextOutputFormat does, with no quoting. It is for one goroutine.
type encoder struct {
	names     []string
	delimiter []byte
	null      string
	inValues  bool
	scratch   []byte
}

func newEncoder(l *format.Layout) *encoder {
	return &encoder{names: l.Names, delimiter: []byte(l.Delimiter), null: l.NullAs, inValues: format.OccursInValues(l.Delimiter)}
}

// Append appends the rows of b, which has passed Check.
func (t *encoder) Append(dst []byte, b *column.Batch) []byte {
	for row := range b.Len {
		for i, v := range b.Columns {
			if i > 0 {
				dst = append(dst, t.delimiter[0])
				if len(t.delimiter) > 1 {
					dst = append(dst, t.delimiter[1:]...)
				}
			}
			if t.null != "" && v.IsNull(row) {
				dst = append(dst, t.null...)
			}
			dst = column.AppendText(dst, v, row)
		}
		dst = append(dst, '\n')
	}
	return dst
}

// Check finds the first row that would not read back as it was written.
func (t *encoder) Check(b *column.Batch) *column.RowError {
	var first *column.RowError
	rows := b.Len
	for i, v := range b.Columns {
		if v.Type.Kind != column.String && v.Type.Kind != column.List && !t.inValues {
			continue
		}
		for row := 0; row < rows; row++ {
			t.scratch = column.AppendText(t.scratch[:0], v, row)
			if fault := t.fault(i == len(b.Columns)-1); fault != "" {
				first, rows = &column.RowError{Row: row, Err: fmt.Errorf(
					"column %s holds %s, and the text format has no quoting for %s; set format: csv or jsonl, or take it out with replace()",
					diag.Quote(t.names[i]), diag.Quote(column.Text(v, row)), fault)}, row
			}
		}
	}
	return first
}

// fault names what is wrong with the cell in scratch, if anything.
func (t *encoder) fault(last bool) string {
	n := len(t.scratch)
	if bytes.IndexByte(t.scratch, '\n') >= 0 || last && n > 0 && t.scratch[n-1] == '\r' {
		return "a newline"
	}
	if last {
		return ""
	}
	// A longer delimiter can also begin in the cell and end after it.
	t.scratch = append(t.scratch, t.delimiter...)
	if bytes.Index(t.scratch, t.delimiter) == n {
		return ""
	}
	if string(t.delimiter) == "\t" {
		return "a tab"
	}
	return "the delimiter " + diag.Quote(string(t.delimiter))
}
