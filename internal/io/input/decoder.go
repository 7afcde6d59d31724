package input

import (
	"cmp"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

// Decoder reads splits, one after another, and reuses its buffers.
type Decoder struct {
	want   plan.Columns
	emit   column.Emit
	reject func(BadRow) error

	shape   *shape // what the rest is set up for
	rows    rows
	columns []converter // for the shape's fields, then for those outside the file
	batch   column.Batch
	kept    []any // see Kept
}

// rows is a batch as a format finds it.
type rows struct {
	lines []int64 // where each row starts; its length is the number of rows, bad ones included
	// cells has a vector for each of the source's fields: strings, which are read as cells are, or else
	// values of the field's type. They start out as empty string vectors, and a format may replace them.
	cells      []*column.Vector
	faults     []fault              // in any order; of several in one row, the first is reported
	text       func(row int) []byte // a row as the file has it; only asked of bad rows
	sheet      string
	semicolons bool // the file is delimited by ;
}

// newDecoder returns a decoder for one worker, whose batches have the layout want.
func newDecoder(want plan.Columns) *Decoder { return &Decoder{want: want} }

// kept returns the worker's one value of type T, such as a format's buffers. It is made on first use,
// and anew for a file of another shape.
func kept[T any](d *Decoder, src *source, create func(*source) T) T {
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
	d.emit, d.reject = emit, reject
	return s.read(d)
}

// readAll reads all splits of a file, and closes it.
func (d *Decoder) readAll(splitter splitter) (err error) {
	for err == nil {
		split := splitter.next()
		if split == nil {
			break
		}
		err = split.read(d)
	}
	return cmp.Or(err, splitter.close())
}

// begin returns the decoder's rows, emptied, for a format to fill and deliver.
func (d *Decoder) begin(src *source) *rows {
	d.setUp(src)
	r := &d.rows
	*r = rows{lines: r.lines[:0], cells: r.cells[:0], faults: r.faults[:0]}
	for i := range src.fields {
		d.columns[i].texts.Reset()
		r.cells = append(r.cells, d.columns[i].texts)
	}
	return r
}

// beginTyped is Begin for a format that appends values of the fields' own types.
func (d *Decoder) beginTyped(src *source) *rows {
	r := d.begin(src)
	for i := range r.cells {
		r.cells[i] = d.columns[i].values
		r.cells[i].Reset()
	}
	return r
}

func (d *Decoder) setUp(src *source) {
	if d.shape == src.shape {
		return
	}
	d.shape, d.kept, d.columns = src.shape, nil, nil
	d.batch.Columns = make([]*column.Vector, len(d.want))
	places := d.want.Places()
	for _, field := range slices.Concat(src.fields, src.outside) {
		place, wanted := places[field.Column.ID]
		if !wanted {
			place = -1
		}
		d.columns = append(d.columns, newConverter(src.in, field, place))
	}
}

// deliver gives r's cells their types, adds the columns from outside the file, and hands on good and bad rows in order.
func (d *Decoder) deliver(src *source, r *rows) error {
	if err := src.ctx.Err(); err != nil || len(r.lines) == 0 {
		return err
	}
	for i := range d.columns {
		c := &d.columns[i]
		var values *column.Vector
		var err error
		if i < len(r.cells) {
			values, err = c.convert(r.cells[i], r, src.keepsEmpty)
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
	d.batch.Len, d.batch.File, d.batch.Lines = len(r.lines), src.file.Path, r.lines
	if len(r.faults) == 0 {
		return d.emit(&d.batch)
	}
	return d.emitAroundFaults(src, r)
}
