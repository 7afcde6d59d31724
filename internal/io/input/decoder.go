package input

import (
	"cmp"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/io/read/delimited"
	"mrspec/internal/io/read/line"
)

// Decoder reads splits, one after another, and reuses its buffers.
type Decoder struct {
	reader *Reader
	emit   column.Emit
	reject func(BadRow) error

	shape   *shape // what the rest is set up for
	rows    rows
	cutter  lineCutter
	columns []converter // for the shape's fields, then for those outside the file
	batch   column.Batch

	// The buffers of the text formats.
	chunk   []byte
	records delimited.Cutter
	finder  line.Finder
	words   line.Words
	lines   *column.Vector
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

// fault makes a row bad. The row's cells may hold anything.
type fault struct {
	row           int
	field, reason string
}

// NewDecoder returns a decoder for one worker.
func (r *Reader) NewDecoder() *Decoder {
	return &Decoder{reader: r, lines: column.NewVector(column.StringType)}
}

// Read emits the rows of a split, with File and Lines set. At a bad row it emits the rows before it,
// and then returns the BadRow; or under on_error: skip, gives it to reject and goes on.
// An error from emit or reject is returned as it is.
func (d *Decoder) Read(s *Split, emit column.Emit, reject func(BadRow) error) error {
	d.emit, d.reject = emit, reject
	err := s.read(d)
	if s.file != nil && d.reader.leave(s.file) {
		return cmp.Or(err, s.file.close())
	}
	return err
}

// readFile reads all of a file.
func (d *Decoder) readFile(src *source) error {
	splitter, err := src.format.open(src)
	if err != nil {
		return err
	}
	return d.readAll(splitter)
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
	if d.shape != src.shape {
		d.setUp(src)
	}
	r := &d.rows
	*r = rows{lines: r.lines[:0], cells: r.cells[:0], faults: r.faults[:0]}
	for i := range src.fields {
		d.columns[i].texts.Reset()
		r.cells = append(r.cells, d.columns[i].texts)
	}
	return r
}

func (d *Decoder) setUp(src *source) {
	d.shape, d.cutter, d.columns = src.shape, nil, nil
	d.batch.Columns = make([]*column.Vector, len(d.reader.want))
	places := d.reader.want.Places()
	for _, field := range slices.Concat(src.fields, src.outside) {
		place, wanted := places[field.Column.ID]
		if !wanted {
			place = -1
		}
		d.columns = append(d.columns, newConverter(src.in, field, place))
	}
	if src.format.newCutter != nil {
		d.cutter = src.format.newCutter(src)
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
			values, err = c.convert(r.cells[i], r, src.format.keepsEmpty)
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
