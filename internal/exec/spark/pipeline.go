package spark

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync/atomic"

	"mrspec/internal/base/column"
	"mrspec/internal/exec/flow"
	"mrspec/internal/exec/operator"
	"mrspec/internal/plan"
	"mrspec/internal/plan/physical"
)

// pipeline passes the rows of a reader through operators into a sink.
type pipeline struct {
	Reader    reader
	Operators []flow.Operator
	Tables    []*broadcast // for each operator that probes one, else nil
	Sink      sink
	// Counters are those in all of the above. A task's copies start at zero, and the driver adds up what they report.
	Counters []*atomic.Int64
}

func (e *engine) newPipeline(segment flow.Segment[taskSet], to sink, sinkClock *atomic.Int64) *pipeline {
	p := &pipeline{Reader: segment.Source.reader, Operators: segment.Operators, Sink: to, Tables: make([]*broadcast, len(segment.Operators))}
	counters := []*atomic.Int64{segment.Source.clock, sinkClock}
	for i, op := range segment.Operators {
		counters = append(counters, op.Counter)
		if op.Kind == physical.Probe {
			p.Tables[i] = e.broadcasts[op.Node]
		}
	}
	for _, counter := range counters {
		if counter != nil && !slices.Contains(p.Counters, counter) {
			p.Counters = append(p.Counters, counter)
		}
	}
	return p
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
		op := &p.Operators[i]
		stop := operator.Time(op.Counter)
		index, err := table.index(a, op.Node)
		stop()
		if err != nil {
			return err
		}
		op.Index = index
	}
	for _, op := range p.Operators {
		if op.Kind == physical.Apply {
			placeProgram(op.Node)
		}
	}
	err := p.Sink.fill(a, func(emit column.Emit) error {
		work := flow.NewWork(a.ctx, p.Operators, a.options, &a.Number, a.ctx.Err, emit)
		return work.Run(func() error { return p.Reader.read(a, work.Emit) })
	})
	for _, counter := range p.Counters {
		a.report.Counts = append(a.report.Counts, counter.Load())
	}
	return err
}

// placeProgram starts a pipe where Spark puts spark.files, if this machine does not have the job's folder.
func placeProgram(node *plan.Node) {
	if pipe, ok := node.Op.(*plan.Pipe); ok {
		if _, err := os.Stat(pipe.Dir); errors.Is(err, fs.ErrNotExist) {
			pipe.Dir = ""
		}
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
	index := operator.NewIndex(node)
	add := func(b *column.Batch) error {
		index.Add(b)
		return nil
	}
	err := readRows(a, &inbox{reader: bytes.NewReader(t.Frames)}, t.Senders, t.Columns, t.Rows, operator.Select(t.Columns, index.Columns(), add))
	index.Seal()
	return index, cmp.Or(err, a.ctx.Err())
}
