package local

import (
	"context"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/exec/flow"
	"mrspec/internal/exec/operator"
	"mrspec/internal/exec/spill"
	"mrspec/internal/plan"
)

// table is rows that are kept between pipelines, as blocks of packed batches.
type table struct {
	ctx        context.Context
	columns    plan.Columns
	store      *spill.Store
	release    func()
	blocks     []spill.Block
	rows, size int64
	texts      []int // the bytes of each column's strings
}

// Store implements flow.Engine.
func (e *engine) Store(s *stream, columns plan.Columns, limit int64) (flow.Stored[readerMaker], error) {
	t := &table{ctx: e.ctx, columns: columns, store: e.space.NewStore(), texts: make([]int, len(columns))}
	t.release = e.track(t.store.Close)
	mayStop := s.MayStop()
	types := columns.Types()
	deliver := func(chunk []byte) error {
		err := t.add(chunk, types, limit)
		if err == nil && t.rows == limit && mayStop {
			return errEnough
		}
		return err
	}
	return t, e.drain(s, func(w *worker) sink { return w.orderedSink(packRows, deliver, true) })
}

func packRows(dst []byte, b *column.Batch) ([]byte, error) { return column.Pack(dst, b), nil }

func (t *table) add(chunk []byte, types []column.Type, limit int64) error {
	for rest := chunk; len(rest) > 0; {
		start := len(chunk) - len(rest)
		var rows int
		rows, rest = column.Skim(types, rest, t.texts)
		if room := limit - t.rows; int64(rows) > room {
			unpacked := column.NewBatch(types)
			column.Unpack(unpacked, chunk[start:])
			t.rows, chunk = limit, chunk[:start:start]
			if room > 0 {
				chunk = column.Pack(chunk, unpacked.Slice(0, int(room)))
			}
			break
		}
		t.rows += int64(rows)
	}
	if len(chunk) == 0 {
		return nil
	}
	block, err := t.store.Put(chunk)
	t.blocks, t.size = append(t.blocks, block), t.size+int64(len(chunk))
	return err
}

// newRead returns a function that emits the rows of some blocks.
func (t *table) newRead(emit column.Emit) func(blocks []spill.Block) error {
	b := column.NewBatch(t.columns.Types())
	var buffer []byte
	return func(blocks []spill.Block) error {
		for _, block := range blocks {
			data, err := t.store.Get(block, &buffer)
			if err != nil {
				return err
			}
			if err := column.UnpackEach(b, data, emit); err != nil {
				return err
			}
		}
		return nil
	}
}

func (t *table) Count() (rows, bytes int64) { return t.rows, t.size }

func (t *table) Free() {
	t.release()
	t.blocks = nil
}

func (t *table) Sources() []readerMaker {
	const mostBlocksPerTask = 16
	tasks := slices.Collect(slices.Chunk(t.blocks, min(len(t.blocks)/64+1, mostBlocksPerTask)))
	return []readerMaker{numbered(len(tasks), func(emit column.Emit) func(int) error {
		read := t.newRead(emit)
		return func(task int) error { return read(tasks[task]) }
	})}
}

// Read implements flow.Readable.
func (t *table) Read(emit column.Emit) error { return t.newRead(emit)(t.blocks) }

// InMemory implements flow.Readable.
func (t *table) InMemory() (size int64) {
	for _, block := range t.blocks {
		if !block.Spilled() {
			size += int64(block.Size())
		}
	}
	return size
}

func (t *table) Index(node *plan.Node) (*operator.Index, error) {
	index := operator.NewIndex(node)
	index.Reserve(int(t.rows), func(c plan.Column) int { return t.texts[t.columns.Index(c.ID)] })
	add := func(b *column.Batch) error {
		index.Add(b)
		return t.ctx.Err()
	}
	if err := t.newRead(operator.Select(t.columns, index.Columns(), add))(t.blocks); err != nil {
		return nil, err
	}
	index.Seal()
	return index, nil
}
