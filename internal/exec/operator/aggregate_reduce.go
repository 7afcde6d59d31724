package operator

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/exec/shuffle"
	"mrspec/internal/expr/aggregate"
	"mrspec/internal/plan"
)

// aggregateReducer folds the streams of each key into a row.
type aggregateReducer struct {
	*aggregation
	rowMemory int
	emit      column.Emit
	readers   []*streamReader

	result    *column.Batch // the key, and then the calls
	finishers []finisher    // for each call
	totals    *column.Vector
	starts    []uint32 // of the first record of each group
	groups    int      // that have begun and are not yet emitted
	position  int64
	emitted   bool
}

type finisher interface {
	Reset()
	Grow(groups int)
	Result(out *column.Vector) *column.RowError
}

type streamReader struct {
	*stream
	rows           *column.Batch
	starts, groups []uint32
	accumulators   []aggregate.Accumulator
	values         [][]*column.Vector // each accumulator's part of rows
	counters       []aggregate.Counter
}

func (a *aggregation) NewReducer(options Options, emit column.Emit) Reducer {
	layout := slices.Clone(a.op.Key)
	r := &aggregateReducer{aggregation: a, rowMemory: options.RowMemory, totals: column.NewVector(column.IntType)}
	finishers := map[*plan.AggregateCall]finisher{}
	for _, s := range a.streams {
		reader := &streamReader{stream: s, rows: column.NewBatch(s.types)}
		r.readers = append(r.readers, reader)
		for _, call := range s.counted {
			counter := aggregate.NewCounter(call)
			reader.counters, finishers[call] = append(reader.counters, counter), counter
		}
	}
	first := r.readers[0]
	values := first.rows.Columns[len(first.keys):]
	for _, call := range first.calls {
		var accumulator aggregate.Accumulator
		if first.raw {
			accumulator = aggregate.New(call)
		} else {
			accumulator = aggregate.NewCombiner(call)
		}
		width := len(first.valueTypes(call))
		first.accumulators, finishers[call] = append(first.accumulators, accumulator), accumulator
		first.values, values = append(first.values, values[:width]), values[width:]
	}
	for _, call := range a.op.Calls {
		layout, r.finishers = append(layout, call.Column), append(r.finishers, finishers[call])
	}
	r.result, r.emit = column.NewBatch(layout.Types()), Select(layout, a.node.Columns, emit)
	return r
}

func (r *aggregateReducer) Start(int64) {}

func (r *aggregateReducer) Push(chunk *shuffle.Chunk) error {
	r.deal(chunk)
	first := r.readers[0]
	if len(r.starts) > 0 {
		chunk.DecodeGroup(&first.layout, r.starts, r.result.Columns)
	}
	chunk.DecodeRest(&first.layout, first.starts, first.rows.Columns)
	held := 0
	for i, accumulator := range first.accumulators {
		accumulator.Grow(r.groups)
		if first.raw {
			accumulator.Add(first.groups, first.values[i], r.position)
		} else {
			accumulator.(aggregate.Combiner).Merge(first.groups, first.values[i])
		}
		held += accumulator.Size()
	}
	r.position += int64(len(first.groups))
	for _, reader := range r.readers[1:] {
		r.count(reader, chunk)
	}
	if !chunk.Open {
		return r.flush()
	}
	if held > r.rowMemory {
		return r.failed(r.groups-1, errors.New("the collected values do not fit in a quarter of --memory; raise it, or collect fewer"))
	}
	return nil
}

// deal numbers the groups and gives each record to its stream.
func (r *aggregateReducer) deal(chunk *shuffle.Chunk) {
	first := r.readers[0]
	first.groups, r.starts = column.Sized(first.groups, len(chunk.Starts)), column.Sized(r.starts, len(chunk.Starts)+1)
	begun := 0
	for i, mark := range chunk.Marks {
		r.starts[begun] = chunk.Starts[i]
		begun += int(column.BoolInt(mark == column.NewKey))
		first.groups[i] = uint32(r.groups + begun - 1)
	}
	r.starts, r.groups = r.starts[:begun], r.groups+begun
	if len(r.readers) == 1 {
		first.starts = chunk.Starts
		return
	}
	groups := first.groups
	for _, reader := range r.readers {
		reader.starts, reader.groups = reader.starts[:0], reader.groups[:0]
	}
	for i, start := range chunk.Starts {
		reader := r.readers[chunk.Tag(start)]
		reader.starts, reader.groups = append(reader.starts, start), append(reader.groups, groups[i])
	}
}

// count feeds a stream of counts to its calls. A key's first stream comes before it, so the total is known.
func (r *aggregateReducer) count(reader *streamReader, chunk *shuffle.Chunk) {
	chunk.DecodeRest(&reader.layout, reader.starts, reader.rows.Columns)
	r.readers[0].accumulators[reader.total].Result(r.totals)
	values, counts := reader.rows.Columns[len(reader.keys)-1], reader.rows.Columns[len(reader.keys)]
	for _, counter := range reader.counters {
		counter.Grow(r.groups)
		counter.Add(reader.groups, values, counts.Ints, r.totals.Ints)
	}
}

func (r *aggregateReducer) flush() error {
	var failure *column.RowError
	for i, f := range r.finishers {
		f.Grow(r.groups)
		if e := f.Result(r.result.Columns[len(r.op.Key)+i]); e != nil && (failure == nil || e.Row < failure.Row) {
			failure = e
		}
		f.Reset()
	}
	for _, reader := range r.readers[1:] {
		r.readers[0].accumulators[reader.total].Reset()
	}
	r.result.Len, r.groups, r.emitted = r.groups, 0, true
	if failure == nil {
		return emitFirst(r.emit, r.result, r.result.Len)
	}
	return cmp.Or(emitFirst(r.emit, r.result, failure.Row), r.failed(failure.Row, failure.Err))
}

func (r *aggregateReducer) failed(group int, err error) error {
	if width := len(r.op.Key); width > 0 {
		err = fmt.Errorf("for the key %s: %w", describeRow(r.op.Key, r.result.Columns[:width], group), err)
	}
	return inStep(r.node, err)
}

// Finish gives the one row of no rows. Without a key there is only one range, unless the calls are scattered.
func (r *aggregateReducer) Finish() error {
	if len(r.op.Key) > 0 || r.emitted {
		return nil
	}
	r.groups = 1
	return r.flush()
}
