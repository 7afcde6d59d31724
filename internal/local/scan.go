package local

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"mrspec/internal/column"
	"mrspec/internal/diag"
	"mrspec/internal/input"
	"mrspec/internal/output"
	"mrspec/internal/plan"
	"mrspec/internal/storage"
)

// scan is an input, which is read once for each of its readers if that is cheap.
type scan struct {
	engine     *engine
	node       *plan.Node
	input      *plan.Input
	files      []storage.File
	size       int64
	rereadable bool
	opened     []*input.Reader
	streams    int

	skipped  int64
	firstBad *input.BadRow
	badRows  *column.Batch
	rejects  *output.Encoder
	encoded  []byte
}

func (e *engine) newScan(node *plan.Node, in *plan.Input) (*scan, error) {
	s := &scan{engine: e, node: node, input: in, badRows: newBadRows()}
	e.closers = append(e.closers, func() { _ = s.close() }) // only a run that has failed already gets here with open files
	if err := s.open(); err != nil {
		return nil, err
	}
	s.files, s.rereadable = s.opened[0].Files(), s.opened[0].Rereadable()
	for _, f := range s.files {
		s.size += f.Size
	}
	passes := 1
	if s.rereadable {
		passes = e.readers[node]
	}
	e.options.Progress.Total.Add(s.size * int64(passes))
	return s, nil
}

func (s *scan) open() error {
	r, err := input.Open(s.engine.ctx, s.input, s.node.Columns, s.engine.inputOptions())
	if err != nil {
		return err
	}
	s.opened = append(s.opened, r)
	same := func(a, b storage.File) bool { return a.Location == b.Location && a.Version == b.Version }
	if len(s.opened) > 1 && !slices.EqualFunc(s.files, r.Files(), same) {
		return fmt.Errorf("the files of input %s changed during the run; run the job again", diag.Escape(s.input.Name))
	}
	return nil
}

// close fails if a file changed while it was read.
func (s *scan) close() (err error) {
	for _, r := range s.opened {
		err = cmp.Or(err, r.Close())
	}
	s.opened = nil
	return err
}

func (s *scan) stream() (*stream, error) {
	if s.streams++; s.streams > 1 {
		if err := s.open(); err != nil {
			return nil, err
		}
	}
	splits, countsBad := s.opened[len(s.opened)-1], s.input.SkipBadRows && s.streams == 1
	source := func(w *worker, emit column.Emit) reader {
		r := &splitReader{splits: splits, decoder: splits.NewDecoder(), emit: emit, progress: s.engine.options.Progress}
		if countsBad {
			r.bad, r.badSink = newBadRows(), w.orderedSink(packRows, s.takeBadRows, true)
		}
		return r
	}
	return &stream{segments: []segment{{source: source, countsBad: countsBad}}, size: s.size}, nil
}

type splitReader struct {
	splits   *input.Reader
	decoder  *input.Decoder
	split    *input.Split
	emit     column.Emit
	progress *Progress

	bad     *column.Batch // nil if bad rows are not counted on this pass
	badSink sink
}

func (r *splitReader) claim() (found bool, err error) {
	r.split, err = r.splits.Next()
	return r.split != nil, err
}

func (r *splitReader) read() error {
	err := r.decoder.Read(r.split, r.emit, r.reject)
	r.progress.Read.Add(r.split.Bytes())
	if r.bad != nil {
		err = cmp.Or(err, r.badSink.endTask(err != nil))
	}
	return err
}

func newBadRows() *column.Batch {
	text := column.StringType
	return column.NewBatch([]column.Type{text, column.IntType, text, text, text})
}

func (r *splitReader) reject(row input.BadRow) error {
	if r.bad == nil {
		return nil
	}
	r.bad.Reset()
	c := r.bad.Columns
	c[0].AppendString(row.File)
	c[1].AppendInt(row.Line)
	if row.Field == "" {
		c[2].AppendNull()
	} else {
		c[2].AppendString(row.Field)
	}
	c[3].AppendString(row.Reason)
	c[4].AppendString(row.Text)
	r.bad.Len = 1
	return r.badSink.add(r.bad)
}

// takeBadRows counts and writes packed bad rows, which come in input order.
func (s *scan) takeBadRows(packed []byte) (err error) {
	s.encoded = s.encoded[:0]
	for len(packed) > 0 {
		packed = column.Unpack(s.badRows, packed)
		s.skipped++
		if s.firstBad == nil {
			s.firstBad = badRowOf(s.badRows)
		}
		if s.input.MaxErrors >= 0 && s.skipped > s.input.MaxErrors {
			return errors.Join(badRowOf(s.badRows), fmt.Errorf("input %s has more bad rows than its max_errors of %d allows",
				diag.Escape(s.input.Name), s.input.MaxErrors))
		}
		if s.input.Rejects == nil {
			continue
		}
		if s.rejects == nil {
			s.rejects = s.engine.outputs.Writer(s.input.Rejects).NewEncoder()
		}
		if s.encoded, err = s.rejects.Append(s.encoded, s.badRows); err != nil {
			return err
		}
	}
	if len(s.encoded) == 0 {
		return nil
	}
	return s.engine.outputs.Writer(s.input.Rejects).Write(s.encoded)
}

func badRowOf(b *column.Batch) *input.BadRow {
	text := func(i int) string { return column.Text(b.Columns[i], 0) }
	return &input.BadRow{File: text(0), Line: b.Columns[1].Ints[0], Field: text(2), Reason: text(3), Text: text(4)}
}
