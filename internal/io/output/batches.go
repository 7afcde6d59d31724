package output

import (
	"errors"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/format"
	"mrspec/internal/plan"
)

// batchSink is the Sink of a pivot or a sheet, whose bytes depend on other rows. Workers only pack its batches.
type batchSink struct {
	*plan.Output
	file *fileSink // whose target it goes to; nil for a table of a database
	open opener
	to   format.BatchWriter // nil until it is this output's turn
}

// sinkFor returns the sink by which the rows of an output get to a file.
func (s *Set) sinkFor(o *plan.Output, file *fileSink) Sink {
	if !takesBatches(o) {
		return file
	}
	w := &batchSink{Output: o, file: file, open: file.openWide}
	if o.Sheet != nil {
		if o.OpensFile() {
			s.reports = append(s.reports, &report{sink: file})
		}
		w.open = s.reports[len(s.reports)-1].sheet(o)
	}
	if o.Pivot != nil {
		p := newPivot(o, file.spool.dir, w.open)
		w.to, s.pivots = p, append(s.pivots, p)
	}
	return w
}

func takesBatches(o *plan.Output) bool { return o.Pivot != nil || o.Sheet != nil }

type packer struct{}

func (packer) Append(dst []byte, b *column.Batch) ([]byte, error) { return column.Pack(dst, b), nil }

func (w *batchSink) NewEncoder() Encoder { return packer{} }
func (w *batchSink) Streams() bool       { return w.file != nil && w.file.Streams() }
func (w *batchSink) Remote(int) *Remote  { return &Remote{Output: *w.Output, Shares: 1} }

func (w *batchSink) Write(chunk []byte) error {
	return w.with(func(to format.BatchWriter) error { return format.Unpacking(w.Layout().Types(), to.Write)(chunk) })
}

func (w *batchSink) Close() error { return w.with(format.BatchWriter.Close) }

func (w *batchSink) with(work func(format.BatchWriter) error) (err error) {
	if w.to == nil {
		w.to, err = w.open(w.Table.Columns)
	}
	if err == nil {
		err = work(w.to)
	}
	return failureOf(w.Output, err)
}

// openWide settles the sink's columns anew, as those of a pivot's result.
func (w *fileSink) openWide(columns plan.Columns) (format.BatchWriter, error) {
	o, table := *w.Output, *w.Table
	o.Pivot, o.Table, table.Columns = nil, &table, columns
	var mistakes diag.List
	w.settings = resolve(&o, w.screen, &mistakes)
	if len(mistakes) > 0 { // it is the data that does not fit, not the job
		return nil, outputError{errors.New(mistakes[0].Message)}
	}
	return &encodingWriter{sink: w, encoder: w.NewEncoder()}, nil
}

// encodingWriter does both halves of a sink's work.
type encodingWriter struct {
	sink    Sink
	encoder Encoder
	encoded []byte
}

func (w *encodingWriter) Write(b *column.Batch) (err error) {
	w.encoded, err = w.encoder.Append(w.encoded[:0], b)
	if err != nil {
		return err
	}
	return w.sink.Write(w.encoded)
}

func (w *encodingWriter) Close() error { return w.sink.Close() }
