// Package decode turns the cells that a format finds into batches of typed rows. Nulls, types,
// bad rows and the columns that no file holds are the same for all formats.
package decode

import (
	"cmp"
	"slices"
	"sync/atomic"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/sieve"
	"mrspec/internal/io/read/source"
	"mrspec/internal/plan"
)

// Decoder reads splits, one after another, and reuses its buffers.
type Decoder struct {
	// Sieves drop rows before they are emitted, and Dropped counts those. A format may run them itself, to decode less.
	Sieves  []sieve.Sieve
	Dropped *atomic.Int64

	want            plan.Columns
	emit            column.Emit // for the batch that is being delivered
	direct, sifting column.Emit
	reject          func(BadRow) error

	shape   *source.Shape // what the rest is set up for
	rows    Rows
	columns []Converter // for the shape's fields, then for those outside the file
	batch   column.Batch
	kept    []any // see Kept
}

// Rows is a batch as a format finds it.
type Rows struct {
	Lines []int64 // where each row starts; its length is the number of rows, bad ones included
	// Cells has a vector for each of the source's fields: strings, which are read as cells are, or else
	// values of the field's type. They start out as empty string vectors, and a format may replace them.
	Cells      []*column.Vector
	Faults     []Fault              // in any order; of several in one row, the first is reported
	Text       func(row int) []byte // a row as the file has it; only asked of bad rows
	Failure    error                // of the input as a whole, which no on_error can skip
	Sifted     bool                 // the format has run all the decoder's sieves
	Sheet      string
	Semicolons bool // the file is delimited by ;
}

// SetMissing makes a field, whose cells are still empty, null in all rows.
func (r *Rows) SetMissing(field int) {
	for range r.Lines {
		r.Cells[field].AppendNull()
	}
}

// NewDecoder returns a decoder for one worker, whose batches have the layout want.
func NewDecoder(want plan.Columns) *Decoder { return &Decoder{want: want} }

// Kept returns the worker's one value of type T, such as a format's buffers. It is made on first use,
// and anew for a file of another shape.
func Kept[T any](d *Decoder, src *source.File, create func(*source.File) T) T {
	d.setUp(src)
	for _, value := range d.kept {
		if found, ok := value.(T); ok {
			return found
		}
	}
	value := create(src)
	d.kept = append(d.kept, value)
	return value
}

// Read emits the rows of a split, with File and Lines set. At a bad row it emits the rows before it,
// and then returns the BadRow; or under on_error: skip, gives it to reject and goes on.
// An error from emit or reject is returned as it is.
func (d *Decoder) Read(s *Split, emit column.Emit, reject func(BadRow) error) error {
	d.direct, d.reject = emit, reject
	return s.Read(d)
}

// Semicolons reports whether the rows that are being emitted come from a file that is delimited by ";".
func (d *Decoder) Semicolons() bool { return d.rows.Semicolons }

// ReadAll reads all splits of a file, and closes it.
func (d *Decoder) ReadAll(splitter Splitter) (err error) {
	for err == nil {
		split := splitter.Next()
		if split == nil {
			break
		}
		err = split.Read(d)
	}
	return cmp.Or(err, splitter.Close())
}

// Begin returns the decoder's rows, emptied, for a format to fill and deliver.
func (d *Decoder) Begin(src *source.File) *Rows {
	d.setUp(src)
	r := &d.rows
	*r = Rows{Lines: r.Lines[:0], Cells: r.Cells[:0], Faults: r.Faults[:0]}
	for i := range src.Fields {
		d.columns[i].texts.Reset()
		r.Cells = append(r.Cells, d.columns[i].texts)
	}
	return r
}

// BeginTyped is Begin for a format that appends values of the fields' own types.
func (d *Decoder) BeginTyped(src *source.File) *Rows {
	r := d.Begin(src)
	for i := range r.Cells {
		r.Cells[i] = d.columns[i].values
		r.Cells[i].Reset()
	}
	return r
}

func (d *Decoder) setUp(src *source.File) {
	if d.shape == src.Shape {
		return
	}
	d.shape, d.kept, d.columns = src.Shape, nil, nil
	d.batch.Columns = make([]*column.Vector, len(d.want))
	places := d.want.Places()
	for _, field := range slices.Concat(src.Fields, src.Outside) {
		place, wanted := places[field.Column.ID]
		if !wanted {
			place = -1
		}
		d.columns = append(d.columns, NewConverter(src.Input, field, place))
	}
}

// Deliver gives r's cells their types, adds the columns from outside the file, and hands on good and bad rows in order.
func (d *Decoder) Deliver(src *source.File, r *Rows) error {
	if err := cmp.Or(src.Ctx.Err(), r.Failure); err != nil || len(r.Lines) == 0 {
		return err
	}
	for i := range d.columns {
		c := &d.columns[i]
		var values *column.Vector
		var err error
		if i < len(r.Cells) {
			values, err = c.convert(r.Cells[i], r, src.KeepsEmpty)
		} else {
			values, err = c.outside(src, r)
		}
		if err != nil {
			return err
		}
		if c.place >= 0 {
			d.batch.Columns[c.place] = values
		}
	}
	if err := d.checkFolders(src, r); err != nil {
		return err
	}
	d.emit = d.direct
	if len(d.Sieves) > 0 && !r.Sifted {
		if d.sifting == nil {
			d.sifting = sieve.NewSifter(d.Sieves, d.want).Before(func(b *column.Batch) error { return d.direct(b) }, d.Dropped)
		}
		d.emit = d.sifting
	}
	d.batch.Len, d.batch.File, d.batch.Lines = len(r.Lines), src.Info.Path, r.Lines
	if row, failure := d.watch(src, r); failure != nil {
		d.batch.Len = row
		r.Faults = slices.DeleteFunc(r.Faults, func(f Fault) bool { return f.Row > row })
		return cmp.Or(d.emitAroundFaults(src, r), failure)
	}
	if len(r.Faults) == 0 {
		return d.emit(&d.batch)
	}
	return d.emitAroundFaults(src, r)
}
