package database

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/sieve"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// Snapshots lets the inputs of a run that name one database see one state of it. The zero value is ready.
// It is for the goroutine that opens them, which opens all before it reads any.
type Snapshots struct{ first map[string]*Source }

func (s *Snapshots) connect(ctx context.Context, reader *Source) (conn, error) {
	db := reader.file.Input.Database
	if s == nil {
		return startReading(ctx, db)
	}
	id := identity(db.Address)
	if first := s.first[id]; first != nil && first.idle {
		return first.conn.fork()
	}
	if s.first == nil {
		s.first = map[string]*Source{}
	}
	s.first[id] = reader
	return startReading(ctx, db)
}

// Source is an open table or query. One worker at a time fetches cells, and all give them their types.
type Source struct {
	file      *source.File
	want      plan.Columns
	splitSize int
	sieves    []sieve.Sieve
	dropped   *atomic.Int64

	conn    conn
	idle    bool // the connection is open, and has not begun on the rows
	query   statement
	columns []fetched
	places  []int // of each of the file's fields among the columns, or -1
	measure source.Measure

	cursor cursor
	ended  bool
	rows   int64
	spare  sync.Pool // of *cells
}

// cells is a batch as it was fetched.
type cells struct {
	columns []*column.Vector
	first   int64 // the number of its first row, from 1
	rows    int
}

// Open starts the transaction that reads an input into batches of the layout want. snapshots may be nil.
func Open(ctx context.Context, in *plan.Input, want plan.Columns, splitSize int64, snapshots *Snapshots) (*Source, error) {
	const largestSplit = 1 << 20
	db := in.Database
	name := db.Address.Text + "#" + cmp.Or(db.Table, in.Name)
	s := &Source{want: want, splitSize: int(min(cmp.Or(splitSize, largestSplit), largestSplit)), file: &source.File{
		Ctx: ctx, Input: in, Info: storage.File{Path: name, Name: path.Base(name)}, Shape: &source.Shape{KeepsEmpty: true},
	}}
	var err error
	s.conn, err = snapshots.connect(ctx, s)
	if err != nil {
		return nil, failure("read", db, err)
	}
	if err := s.prepare(); err != nil {
		s.conn.close()
		return nil, failure("read", db, err)
	}
	s.idle = true
	return s, nil
}

// prepare chooses the columns and the order.
func (s *Source) prepare() error {
	in, shape := s.file.Input, s.file.Shape
	r, err := findRelation(s.conn, in.Database)
	if err != nil {
		return err
	}
	wanted, leading := s.want.Places(), 0
	for _, f := range in.Fields {
		_, needed := wanted[f.Column.ID]
		if f.Meta {
			if needed {
				shape.Outside = append(shape.Outside, f)
			}
			continue
		}
		i, err := r.place(f)
		switch {
		case err != nil:
			return err
		case !needed && (!in.SkipBadRows || !f.Declared):
		case i < 0:
			shape.Fields, s.places = append(shape.Fields, f), append(s.places, -1)
		default:
			if r.columns[i].inUTC && f.Column.Type.Kind == column.Timestamp && (f.Zone == "" || f.Zone == in.Database.Zone) {
				f.Zone = "UTC"
			}
			shape.Fields, s.places = append(shape.Fields, f), append(s.places, len(s.columns))
			s.columns, leading = append(s.columns, fetched{r.columns[i], f.Column.Type}), max(leading, i+1)
		}
	}
	what := cmp.Or(list(s.columns, fetched.selected), "null")
	s.query = r.selecting(what, "")
	s.measure.Rows, err = s.conn.estimateRows(s.query, r.table)
	if !in.Database.AnyOrder {
		s.query = r.selecting(what, r.order(leading))
	}
	return err
}

// Next returns the splits in order, and then nil. A failure is that of the split in which it comes.
func (s *Source) Next() (*decode.Split, error) {
	if s.ended {
		return nil, nil
	}
	batches, err := s.fetch()
	s.ended = s.ended || err != nil
	return &decode.Split{Read: func(d *decode.Decoder) error {
		for _, batch := range batches {
			if err := s.deliver(d, batch); err != nil {
				return err
			}
			s.spare.Put(batch)
		}
		return cmp.Or(s.file.Ctx.Err(), failure("read", s.file.Input.Database, err))
	}}, nil
}

func (s *Source) fetch() (batches []*cells, err error) {
	if s.idle {
		s.idle = false
		s.cursor, err = s.conn.query(s.query, s.columns)
	}
	for size := 0; size < s.splitSize && err == nil && !s.ended; {
		batch, _ := s.spare.Get().(*cells)
		if batch == nil {
			batch = &cells{columns: newCells(len(s.columns))}
		}
		for _, v := range batch.columns {
			v.Reset()
		}
		batch.rows, err = s.cursor.fill(batch.columns)
		batch.first, s.rows, s.ended = s.rows+1, s.rows+int64(batch.rows), batch.rows == 0
		batches, size = append(batches, batch), size+batch.rows
		for _, v := range batch.columns {
			size += len(v.Data) + 8*batch.rows
		}
	}
	return batches, err
}

func (s *Source) deliver(d *decode.Decoder, batch *cells) error {
	r := d.Begin(s.file)
	for row := range batch.rows {
		r.Lines = append(r.Lines, batch.first+int64(row))
	}
	r.Text = func(row int) []byte {
		return []byte(list(batch.columns, func(v *column.Vector) string { return string(column.AppendJSON(nil, v, row)) }))
	}
	for i, f := range s.file.Fields {
		if s.places[i] < 0 {
			r.SetMissing(i)
			continue
		}
		texts := batch.columns[s.places[i]]
		r.Cells[i] = texts
		if !allValid(texts) {
			for row := range batch.rows {
				if !utf8.Valid(texts.Bytes(row)) {
					r.Faults = append(r.Faults, decode.Fault{Row: row, Field: f.Column.Name, Reason: "the text is not UTF-8"})
				}
			}
		}
		if f.Column.Type.Kind == column.Decimal && hasLongDecimals(texts, f.Column.Type) {
			if err := s.readLongDecimals(r, i); err != nil {
				return err
			}
		}
	}
	return d.Deliver(s.file, r)
}

// allValid reports whether cells that lie end to end are each UTF-8.
func allValid(texts *column.Vector) bool {
	return utf8.Valid(texts.Data) && !slices.ContainsFunc(texts.Spans, func(s column.Span) bool {
		return s.Len() > 0 && !utf8.RuneStart(texts.Data[s.Start])
	})
}

// readLongDecimals types a field itself, since a stored decimal may have more digits than a cell.
func (s *Source) readLongDecimals(r *decode.Rows, field int) error {
	f, texts := s.file.Fields[field], r.Cells[field]
	parser, err := decode.NewParser(s.file.Input, f, false)
	if err != nil {
		return err
	}
	for row := range texts.Len() {
		if decode.IsNull(texts.Bytes(row), s.file.Input.Nulls) {
			texts.SetNull(row)
		}
	}
	r.Cells[field] = column.NewVector(f.Column.Type)
	for _, bad := range parse(parser, r.Cells[field], texts) {
		r.Faults = append(r.Faults, decode.CellFault(bad.Row, f, texts.Bytes(bad.Row), bad.Err))
	}
	return nil
}

// ForOthers returns the input as another process must open it to see the rows that s sees, while s is open and unread.
func (s *Source) ForOthers() (*plan.Input, error) {
	in := s.file.Input.WithAnyOrder(false) // a task that runs again must give the same rows in the same order
	db := in.Database
	var err error
	if server, ok := s.conn.(*postgres); ok {
		db.Snapshot, err = server.exportSnapshot()
	} else {
		db.Address.Dir, err = filepath.Abs(db.Address.Dir)
	}
	return in, failure("read", db, err)
}

// NewDecoder returns a decoder for one worker.
func (s *Source) NewDecoder() *decode.Decoder {
	d := decode.NewDecoder(s.want)
	d.Sieves, d.Dropped = s.sieves, s.dropped
	return d
}

// Sift has the source drop the rows that fail some sieves, and add them to dropped. It must come before NewDecoder.
func (s *Source) Sift(sieves []sieve.Sieve, dropped *atomic.Int64) {
	s.sieves, s.dropped = sieves, dropped
}

// AllowLongSplits changes nothing, since one connection gives all rows.
func (s *Source) AllowLongSplits(int) {}

// Measure estimates the rows.
func (s *Source) Measure() source.Measure { return s.measure }

// Files returns no files: that of a SQLite database may be written in the same run.
func (s *Source) Files() *storage.Listing { return &storage.Listing{} }

// Rereadable is false, because the rows may have changed by another time.
func (s *Source) Rereadable() bool { return false }

// Close ends the transaction.
func (s *Source) Close() error {
	if s.cursor != nil {
		s.cursor.close()
	}
	s.conn.close()
	s.idle, s.ended = false, true
	return nil
}
