package local

import (
	"cmp"

	"mrspec/internal/base/column"
	"mrspec/internal/exec/flow"
	"mrspec/internal/io/input"
	"mrspec/internal/io/output"
)

// Scan implements flow.Engine.
func (e *engine) Scan(in *flow.Input, splits input.Source, countsBad bool) (readerMaker, error) {
	skipped := &skippedRows{in: in, row: flow.NewRejects()}
	return func(w *worker, emit column.Emit) reader {
		r := &splitReader{splits: splits, decoder: splits.NewDecoder(), emit: emit, progress: e.options.Progress}
		if w.sink.anyOrder {
			splits.AllowLongSplits(e.options.Workers)
		}
		if countsBad {
			r.bad, r.badSink = flow.NewRejects(), w.orderedSink(packRows, skipped.take, true)
		}
		return r
	}, nil
}

// CloseRejects implements flow.Engine.
func (e *engine) CloseRejects(in *flow.Input) error { return in.Rejects.Close() }

type splitReader struct {
	splits   input.Source
	decoder  *input.Decoder
	split    *input.Split
	emit     column.Emit
	progress *flow.Progress

	bad     *column.Batch // nil if bad rows are not counted on this pass
	badSink sink
}

func (r *splitReader) claim() (found bool, err error) {
	r.split, err = r.splits.Next()
	return r.split != nil, err
}

func (r *splitReader) read() error {
	err := r.decoder.Read(r.split, r.emit, r.reject)
	r.progress.Read.Add(r.split.Size)
	if r.bad != nil {
		err = cmp.Or(err, r.badSink.endTask(err != nil))
	}
	return err
}

func (r *splitReader) reject(row input.BadRow) error {
	if r.bad == nil {
		return nil
	}
	flow.SetReject(r.bad, row)
	return r.badSink.add(r.bad)
}

// skippedRows counts and writes the bad rows of an input.
type skippedRows struct {
	in      *flow.Input
	row     *column.Batch
	encoder output.Encoder
	encoded []byte
}

// take gets packed bad rows in input order.
func (s *skippedRows) take(packed []byte) (err error) {
	s.in.NoteRejects(packed)
	s.encoded = s.encoded[:0]
	for len(packed) > 0 {
		packed = column.Unpack(s.row, packed)
		if err := s.in.Add(flow.RejectOf(s.row)); err != nil {
			return err
		}
		if s.in.Rejects == nil {
			continue
		}
		if s.encoder == nil {
			s.encoder = s.in.Rejects.NewEncoder()
		}
		s.encoded, err = s.encoder.Append(s.encoded, s.row)
		if err != nil {
			return err
		}
	}
	if len(s.encoded) == 0 {
		return nil
	}
	return s.in.Rejects.Write(s.encoded)
}
