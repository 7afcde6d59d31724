package local

import (
	"mrspec/internal/base/column"
	"mrspec/internal/exec/flow"
	"mrspec/internal/io/storage/cache"
	"mrspec/internal/plan"
)

// A result may take this many bytes, and so many more for each microsecond that it took.
const freeResultBytes, resultBytesPerMicro = 1 << 20, 100

// KeepResult implements flow.Keeper.
func (e *engine) KeepResult(s *stream, result *flow.Result) {
	allowed, rows := newAllowance(result.Shelf, freeResultBytes, resultBytesPerMicro), &draft{}
	allowed.earn(result.Took)
	rows.pending.Add(int64(len(s.Segments)))
	for i, segment := range s.Segments {
		ended := new(bool)
		s.Segments[i] = flow.Segment[readerMaker]{Source: func(w *worker, emit column.Emit) reader {
			r := &resultReader{worker: w, recorder: recorder{allowance: allowed, draft: rows}, ended: ended}
			r.rows = segment.Source(w, flow.Stoppable(w.stopped, flow.Chain(segment.Operators, &w.task, r.recording(emit))))
			return r
		}}
	}
	s.OnClose(func() {
		result.Whole, result.Blocks, result.Unkept = rows.pending.Load() == 0, rows.inOrder(), allowed.whyStopped()
	})
}

// resultReader records the rows of another reader.
type resultReader struct {
	recorder
	worker *worker
	rows   reader
	ended  *bool // some worker has met the end of the segment
}

func (r *resultReader) claim() (bool, error) {
	found, err := r.rows.claim()
	switch {
	case found || err != nil:
		r.draft.pending.Add(1)
	case !*r.ended:
		*r.ended = true
		r.draft.pending.Add(-1)
	}
	return found, err
}

func (r *resultReader) read() error {
	r.start(r.draft, r.worker.task)
	if err := r.rows.read(); err != nil {
		return err
	}
	r.end()
	r.draft.pending.Add(-1)
	return nil
}

// ReadResult implements flow.Keeper.
func (e *engine) ReadResult(entry *cache.Entry, columns plan.Columns) readerMaker {
	return numbered(len(entry.Blocks), func(emit column.Emit) func(int) error {
		p := &player{batches: []*column.Batch{rowsFrame: column.NewBatch(columns.Types())}}
		return func(block int) error {
			return p.play(entry, block, func(_ int, b *column.Batch) error { return emit(b) })
		}
	})
}

// Reject implements flow.Keeper.
func (e *engine) Reject(in *flow.Input, packed []byte) error {
	return (&skippedRows{in: in, row: flow.NewRejects()}).take(packed)
}
