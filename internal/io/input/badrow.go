package input

import (
	"fmt"
	"slices"

	"mrspec/internal/base/diag"
)

// BadRow is a row that cannot be read.
type BadRow struct {
	File   string
	Line   int64
	Field  string // empty if the row as a whole is wrong
	Reason string
	Text   string // the row as the file has it
}

func (b BadRow) Error() string {
	place := fmt.Sprintf("%s:%d: ", diag.Escape(b.File), b.Line)
	if b.Field != "" {
		return place + "field " + diag.Quote(b.Field) + ": " + b.Reason
	}
	return place + b.Reason + "; the row is " + diag.Quote(b.Text)
}

// fault makes a row bad. The row's cells may hold anything.
type fault struct {
	row           int
	field, reason string
}

func (d *Decoder) emitAroundFaults(src *source, r *rows) error {
	slices.SortStableFunc(r.faults, func(a, b fault) int { return a.row - b.row })
	done := 0
	for _, f := range r.faults {
		if f.row < done {
			continue
		}
		if err := d.emitRows(done, f.row); err != nil {
			return err
		}
		bad := BadRow{src.file.Path, r.lines[f.row], f.field, validText(f.reason), validText(string(r.text(f.row)))}
		if !src.in.SkipBadRows {
			return bad
		}
		if err := d.reject(bad); err != nil {
			return err
		}
		done = f.row + 1
	}
	return d.emitRows(done, d.batch.Len)
}

func (d *Decoder) emitRows(from, to int) error {
	if from == to {
		return nil
	}
	return d.emit(d.batch.Slice(from, to))
}
