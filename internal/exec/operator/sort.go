package operator

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/exec/shuffle"
	"mrspec/internal/expr/window"
	"mrspec/internal/plan"
)

// sortExchange runs a Sort: the shuffle orders and keeps rows, and the reducer adds the windows.
type sortExchange struct {
	node    *plan.Node
	op      *plan.Sort
	columns plan.Columns // of the input, those that the shuffle carries
	in, out *shuffle.Layout
}

func newSort(node *plan.Node, op *plan.Sort) *sortExchange {
	input, read := node.Inputs[0].Columns, op.Reads()
	emitted := node.Columns.Places()
	carried := func(id plan.ColumnID) bool {
		_, isEmitted := emitted[id]
		return isEmitted || slices.Contains(read, id)
	}
	columns := slices.DeleteFunc(slices.Clone(input), func(c plan.Column) bool { return !carried(c.ID) })
	return &sortExchange{node, op, columns, rowLayout(input, op.Key, op.Order, carried), rowLayout(columns, op.Key, op.Order, carried)}
}

func (s *sortExchange) Configure(options *shuffle.Options) {
	options.Keep = s.op.Keep
	options.SplitGroups = s.op.Keep == 0 && (len(s.op.Windows) == 0 || len(s.op.Key) == 0 && window.Splittable(s.op))
	if s.op.WholeKeys {
		const largerRanges = 16 // since each starts a process
		options.SplitGroups, options.RangeSize = false, options.RangeSize*largerRanges
	}
}

func (s *sortExchange) NewMapper(_ int, sorter *shuffle.Sorter, _ Options) Mapper {
	return rowMapper{sorter, s.in}
}

func (s *sortExchange) NewReducer(options Options, emit column.Emit) Reducer {
	r := &sortReducer{exchange: s, rows: column.NewBatch(s.columns.Types())}
	layout := slices.Clone(s.columns)
	for _, w := range s.op.Windows {
		layout = append(layout, w.Column)
	}
	r.emit = Select(layout, s.node.Columns, func(b *column.Batch) error {
		r.downstream = emit(b)
		return r.downstream
	})
	if len(s.op.Windows) > 0 {
		r.windows = window.New(s.op, s.columns, int64(options.RowMemory), r.emit)
	}
	return r
}

type sortReducer struct {
	exchange   *sortExchange
	rows       *column.Batch
	windows    *window.Operator
	emit       column.Emit
	downstream error
}

func (r *sortReducer) Start(rowsBefore int64) {
	if len(r.exchange.op.Key) > 0 {
		rowsBefore = 0
	}
	if r.windows != nil {
		r.windows.Start(rowsBefore)
	}
}

func (r *sortReducer) Push(chunk *shuffle.Chunk) error {
	r.rows.Len = len(chunk.Starts)
	if r.rows.Len == 0 {
		return nil
	}
	chunk.DecodeGroup(r.exchange.out, chunk.Starts, r.rows.Columns)
	chunk.DecodeRest(r.exchange.out, chunk.Starts, r.rows.Columns)
	if r.windows == nil {
		return r.emit(r.rows)
	}
	return r.blame(r.windows.Push(r.rows, chunk.Marks))
}

func (r *sortReducer) Finish() error {
	if r.windows == nil {
		return nil
	}
	return r.blame(r.windows.Finish())
}

// blame names the step in an error of the windows themselves.
func (r *sortReducer) blame(err error) error {
	if err == nil || r.downstream != nil {
		return err
	}
	return inStep(r.exchange.node, err)
}
