package flow

import (
	"context"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/exec/pipe"
	"mrspec/internal/plan"
	"mrspec/internal/plan/physical"
)

// Work is one worker's copy of a segment's operators.
type Work struct {
	Emit     column.Emit
	programs []*pipe.Program // in the order of the rows
}

// NewWork is Chain for operators that may start programs. stopped returns an error once the task's rows are no longer
// wanted. It is asked before and after the operators, and while a program keeps the task waiting.
func NewWork(ctx context.Context, operators []Operator, options Options, running *int, stopped func() error, emit column.Emit) *Work {
	w := &Work{}
	emit = Stoppable(stopped, emit)
	end := len(operators)
	for i, op := range slices.Backward(operators) {
		if op.Kind != physical.Apply {
			continue
		}
		if _, pipes := op.Node.Op.(*plan.Pipe); pipes {
			program := pipe.New(ctx, op.Node, options.rowMemory(), stopped, Chain(operators[i+1:end], running, emit))
			w.programs, emit, end = slices.Insert(w.programs, 0, program), program.Add, i
		}
	}
	w.Emit = Stoppable(stopped, Chain(operators[:end], running, emit))
	return w
}

// Run has read give a task's rows to Emit, and then lets the programs finish. None outlasts the call.
func (w *Work) Run(read func() error) error {
	defer func() {
		for _, program := range w.programs {
			program.Stop()
		}
	}()
	err := read()
	for _, program := range w.programs {
		err = program.End(err)
	}
	return err
}

// Stoppable returns an emit that fails once stopped does, and passes on no empty batch.
func Stoppable(stopped func() error, emit column.Emit) column.Emit {
	return func(b *column.Batch) error {
		if err := stopped(); err != nil || b.Len == 0 {
			return err
		}
		return emit(b)
	}
}
