package decode

import (
	"bytes"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/cell"
	"mrspec/internal/io/read/source"
	"mrspec/internal/plan"
)

// watch returns the first good row of the batch in which a watched field has a number or a date, and the failure
// that it causes. No on_error skips that, since the fault is the job's.
func (d *Decoder) watch(src *source.File, r *Rows) (first int, failure error) {
	first = d.batch.Len
	for i := range d.columns {
		c := &d.columns[i]
		if c.field.Watch == nil || c.place < 0 {
			continue
		}
		cells := d.batch.Columns[c.place]
		for row := range first {
			what := offence(c.field.Watch, cells, row)
			if what != "" && !slices.ContainsFunc(r.Faults, func(f Fault) bool { return f.Row == row }) {
				first, failure = row, src.ErrorAt(r.Lines[row], "%s holds %s, %s, %s",
					diag.Quote(c.field.Column.Name), what, diag.Quote(string(cells.Bytes(row))), c.field.Watch.Reason)
				break
			}
		}
	}
	return first, failure
}

// offence names what a cell holds, if that is not to be taken as text.
func offence(w *plan.Watch, cells *column.Vector, row int) string {
	if cells.IsNull(row) || !cell.HasDigit(cells.Bytes(row)) || cell.IsCode(bytes.TrimSpace(cells.Bytes(row)), w.CodeDigits) {
		return ""
	}
	switch cell.LikenessOf(cells.Bytes(row)) {
	case cell.LikeNumber:
		return "a number"
	case cell.LikeDate:
		return "a date"
	case cell.LikeClock:
		return "a time"
	default:
		return ""
	}
}
