package decode

import (
	"fmt"
	"slices"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/read/source"
)

// BadRow is a row that cannot be read.
type BadRow struct {
	File     string
	Line     int64
	Field    string // empty if the row as a whole is wrong
	Reason   string
	Text     string // the row as the file has it
	Cell     string // if it is Field's type that does not hold it
	Mendable bool   // Reason offers a way to read the row
	Stops    bool   // its input does not skip bad rows
}

func (b BadRow) Error() string {
	place := fmt.Sprintf("%s:%d: ", diag.Escape(b.File), b.Line)
	if b.Field != "" {
		return place + "field " + diag.Quote(b.Field) + ": " + b.Reason
	}
	return place + b.Reason + "; the row is " + diag.Quote(b.Text)
}

// Fault makes a row bad. The row's cells may hold anything.
type Fault struct {
	Row           int
	Field, Reason string
	Cell          string
	Mendable      bool
}

func (d *Decoder) emitAroundFaults(src *source.File, r *Rows) error {
	slices.SortStableFunc(r.Faults, func(a, b Fault) int { return a.Row - b.Row })
	done := 0
	for _, f := range r.Faults {
		if f.Row < done {
			continue
		}
		if err := d.emitRows(done, f.Row); err != nil {
			return err
		}
		bad := BadRow{src.Info.Path, r.Lines[f.Row], f.Field, source.ValidText(f.Reason), source.ValidText(string(r.Text(f.Row))), f.Cell, f.Mendable, !src.Input.SkipBadRows}
		if bad.Stops {
			return bad
		}
		if err := d.reject(bad); err != nil {
			return err
		}
		done = f.Row + 1
	}
	return d.emitRows(done, d.batch.Len)
}

func (d *Decoder) emitRows(from, to int) error {
	if from == to {
		return nil
	}
	return d.emit(d.batch.Slice(from, to))
}
