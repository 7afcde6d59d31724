package spark

import (
	"bytes"
	"cmp"

	"mrspec/internal/base/column"
	"mrspec/internal/exec/flow"
	"mrspec/internal/exec/operator"
	"mrspec/internal/plan"
)

// pipeline passes the rows of a reader through operators into a sink.
type pipeline struct {
	Reader    reader
	Operators []flow.Operator
	Tables    []*broadcast // for each operator that probes one, else nil
	Sink      sink
}

type reader interface {
	read(a *attempt, emit column.Emit) error
}

type sink interface {
	// fill has produce give it all the rows of a task.
	fill(a *attempt, produce func(column.Emit) error) error
}

func (p *pipeline) do(a *attempt) error {
	for i, table := range p.Tables {
		if table == nil {
			continue
		}
		var err error
		if p.Operators[i].Index, err = table.index(a, p.Operators[i].Node); err != nil {
			return err
		}
	}
	err := p.Sink.fill(a, func(emit column.Emit) error {
		return p.Reader.read(a, a.stoppable(flow.Chain(p.Operators, &a.Number, a.stoppable(emit))))
	})
	a.report.Counts = make([]int64, len(p.Operators))
	for i, op := range p.Operators {
		if op.Rows != nil {
			a.report.Counts[i] = op.Rows.Load()
		}
	}
	return err
}

func (a *attempt) stoppable(emit column.Emit) column.Emit {
	return func(b *column.Batch) error {
		if err := a.ctx.Err(); err != nil || b.Len == 0 {
			return err
		}
		return emit(b)
	}
}

// broadcast is a small table that travels with a stage, as the frames of the tasks that stored it.
type broadcast struct {
	Columns plan.Columns
	Frames  []byte
	Senders int
	Rows    int64
}

func (t *broadcast) index(a *attempt, node *plan.Node) (*operator.Index, error) {
	index := operator.NewIndex(node, int(t.Rows))
	add := func(b *column.Batch) error {
		index.Add(b)
		return nil
	}
	err := readRows(a, &inbox{reader: bytes.NewReader(t.Frames)}, t.Senders, t.Columns, t.Rows, operator.Select(t.Columns, index.Columns(), add))
	index.Seal()
	return index, cmp.Or(err, a.ctx.Err())
}
