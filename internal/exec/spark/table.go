package spark

import (
	"bytes"
	"errors"

	"mrspec/internal/base/column"
	"mrspec/internal/exec/flow"
	"mrspec/internal/exec/operator"
	"mrspec/internal/plan"
	"mrspec/internal/plan/physical"
)

// table is rows that stay on the executors between rounds.
type table struct {
	engine     *engine
	columns    plan.Columns
	results    []*result
	taken      [][]int64 // of each round's first tasks, how many rows are within the limit
	rows, size int64
}

// Store implements flow.Engine.
func (e *engine) Store(s *stream, columns plan.Columns, limit int64) (flow.Stored[taskSet], error) {
	enough, mayStop := int64(physical.Unlimited), s.MayStop()
	if mayStop {
		enough = limit
	}
	results, err := e.drain(s, 0, &tableSink{limit, mayStop}, enough, nil)
	t := &table{engine: e, columns: columns, results: results, taken: make([][]int64, len(results))}
	for i, r := range results {
		for _, report := range r.reports {
			if t.rows < limit {
				rows := min(report.Rows, limit-t.rows)
				t.taken[i], t.rows, t.size = append(t.taken[i], rows), t.rows+rows, t.size+report.Bytes
			}
		}
	}
	return t, err
}

func (t *table) Count() (rows, bytes int64) { return t.rows, t.size }

func (t *table) Free() { t.engine.free(t.results...) }

func (t *table) Sources() []taskSet {
	var sources []taskSet
	for i, r := range t.results {
		s := taskSet{reader: &tableReader{t.columns}, feed: Feed{From: []int{r.dataset}}}
		for _, rows := range t.taken[i] {
			s.tasks = append(s.tasks, assignment{Senders: 1, Rows: rows})
		}
		sources = append(sources, s)
	}
	return sources
}

// Index fetches the table, to be sent with every stage that probes it.
func (t *table) Index(node *plan.Node) (_ *operator.Index, err error) {
	t.engine.broadcasts[node], err = t.fetch()
	return nil, err
}

// Read implements flow.Fetchable.
func (t *table) Read(emit column.Emit) error {
	b, err := t.fetch()
	if err != nil {
		return err
	}
	return readRows(&attempt{space: t.engine.options.NewSpace()}, &inbox{reader: bytes.NewReader(b.Frames)}, b.Senders, b.Columns, b.Rows, emit)
}

func (t *table) fetch() (*broadcast, error) {
	b := &broadcast{Columns: t.columns, Rows: t.rows}
	for i, r := range t.results {
		err := t.engine.fetch(r, len(t.taken[i]), func(frames []byte, senders int) error {
			b.Frames, b.Senders = append(b.Frames, frames...), b.Senders+senders
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return b, nil
}

// errEnough ends a task that alone has met a limit.
var errEnough = errors.New("enough rows")

// tableSink sends a task's first rows as packed batches.
type tableSink struct {
	Limit   int64
	MayStop bool
}

func (s *tableSink) fill(a *attempt, produce func(column.Emit) error) error {
	var packed []byte
	failure := produce(func(b *column.Batch) error {
		b = firstRows(b, s.Limit-a.report.Rows)
		if b.Len == 0 {
			return nil
		}
		packed, a.report.Rows = column.Pack(packed[:0], b), a.report.Rows+int64(b.Len)
		if err := a.out.send(0, packed); err != nil || a.report.Rows < s.Limit || !s.MayStop {
			return err
		}
		return errEnough
	})
	// The rows before a failure may be all that a limit needs.
	if err := a.out.end(0, nil); err != nil || errors.Is(failure, errEnough) {
		return err
	}
	return failure
}

func firstRows(b *column.Batch, most int64) *column.Batch {
	if int64(b.Len) > most {
		return b.Slice(0, int(most))
	}
	return b
}

// tableReader reads what one task stored.
type tableReader struct{ Columns plan.Columns }

func (r *tableReader) read(a *attempt, emit column.Emit) error {
	return readRows(a, a.in, a.Senders, r.Columns, a.Rows, emit)
}

// readRows emits the first rows of some streams of packed batches. There are too few if a sender that had
// to run again failed where it had not before.
func readRows(a *attempt, in *inbox, senders int, columns plan.Columns, rows int64, emit column.Emit) error {
	b := column.NewBatch(columns.Types())
	err := in.inOrder(senders, a.space, func(packed []byte) (err error) {
		for len(packed) > 0 && rows > 0 && err == nil {
			packed = column.Unpack(b, packed)
			taken := firstRows(b, rows)
			rows -= int64(taken.Len)
			err = emit(taken)
		}
		return err
	})
	if err == nil && rows > 0 {
		return errIncomplete
	}
	return err
}
