package operator

import (
	"fmt"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/eval"
	"mrspec/internal/plan"
)

// NewOperator returns the work of a node that takes one row at a time.
// task points to the number of the task that is running, which grows with row order.
func NewOperator(node *plan.Node, task *int, emit column.Emit) column.Emit {
	switch op := node.Op.(type) {
	case *plan.Compute:
		return compute(node, op, emit)
	case *plan.Filter:
		return filter(node, op, emit)
	case *plan.Explode:
		return explode(node, op, emit)
	case *plan.Number:
		return number(node, op, task, emit)
	case *plan.Require:
		return require(node, op, emit)
	default:
		panic(fmt.Sprintf("no operator for %T", op))
	}
}

// useResults takes some rows, and a vector for each thing that was worked out for them.
type useResults = func(b *column.Batch, results []*column.Vector) error

// evaluating runs expressions over the rows of a node's input.
func evaluating(node *plan.Node, exprs []*plan.Expr, use useResults) column.Emit {
	program := eval.New(exprs, node.Inputs[0].Columns)
	return func(b *column.Batch) error {
		failure, err := program.Each(b, use)
		if err != nil {
			return err
		}
		return located(node, b, failure)
	}
}

// extend returns a function that emits the node's columns from a batch of its input and the columns that it made.
func extend(node *plan.Node, made plan.Columns, emit column.Emit) useResults {
	emit = Select(slices.Concat(node.Inputs[0].Columns, made), node.Columns, emit)
	var out column.Batch
	return func(b *column.Batch, vectors []*column.Vector) error {
		out = column.Batch{Len: b.Len, Columns: append(append(out.Columns[:0], b.Columns...), vectors...), File: b.File, Lines: b.Lines}
		return emit(&out)
	}
}

func compute(node *plan.Node, op *plan.Compute, emit column.Emit) column.Emit {
	var made plan.Columns
	var exprs []*plan.Expr
	for _, a := range op.Assignments {
		made, exprs = append(made, a.Column), append(exprs, a.Expr)
	}
	return evaluating(node, exprs, extend(node, made, emit))
}

func number(node *plan.Node, op *plan.Number, task *int, emit column.Emit) column.Emit {
	emitWith := extend(node, plan.Columns{op.Position}, emit)
	made := []*column.Vector{column.NewVector(column.IntType)}
	var next int64
	return func(b *column.Batch) error {
		next = max(next, firstPosition(*task))
		made[0].Resize(b.Len)
		for row := range made[0].Ints {
			made[0].Ints[row] = next + int64(row)
		}
		next += int64(b.Len)
		return emitWith(b, made)
	}
}

// firstPosition leaves room for 2^27 tasks of 2^36 rows.
func firstPosition(task int) int64 { return int64(task) << 36 }

// gatherer copies chosen rows of a node's input into the node's columns.
type gatherer struct {
	places []int
	out    *column.Batch
	lines  []int64
}

func newGatherer(from, to plan.Columns) *gatherer {
	return &gatherer{places: from.Indexes(to), out: column.NewBatch(to.Types())}
}

// gather leaves alone the columns that b does not have.
func (g *gatherer) gather(b *column.Batch, rows []int32) *column.Batch {
	for i, place := range g.places {
		if place >= 0 {
			g.out.Columns[i].Gather(b.Columns[place], rows)
		}
	}
	g.out.Len, g.out.File, g.out.Lines = len(rows), b.File, nil
	if len(b.Lines) > 0 {
		g.lines = column.Sized(g.lines, len(rows))
		lines := g.lines[:len(rows)]
		for i, row := range rows {
			lines[i] = b.Lines[row]
		}
		g.out.Lines = lines
	}
	return g.out
}

// trueRows lists the rows of a bool vector that are true.
func trueRows(rows []int32, condition *column.Vector) []int32 {
	rows = column.Sized(rows, condition.Len())
	kept := 0
	for row, value := range condition.Ints {
		rows[kept] = int32(row)
		kept += int(value & column.BoolInt(!condition.IsNull(row)))
	}
	return rows[:kept]
}

func filter(node *plan.Node, op *plan.Filter, emit column.Emit) column.Emit {
	input := node.Inputs[0].Columns
	emitAll, g := Select(input, node.Columns, emit), newGatherer(input, node.Columns)
	var rows []int32
	return evaluating(node, []*plan.Expr{op.Condition}, func(b *column.Batch, results []*column.Vector) error {
		rows = trueRows(rows, results[0])
		if len(rows) == b.Len {
			return emitAll(b)
		}
		return emitFirst(emit, g.gather(b, rows), len(rows))
	})
}

func explode(node *plan.Node, op *plan.Explode, emit column.Emit) column.Emit {
	g, place := newGatherer(node.Inputs[0].Columns, node.Columns), node.Columns.Index(op.Element.ID)
	rows, elements := new([column.BatchRows]int32), new([column.BatchRows]int32)
	flush := func(b *column.Batch, list *column.Vector, count int) error {
		out := g.gather(b, rows[:count])
		if place >= 0 {
			out.Columns[place].Gather(list.Elems, elements[:count])
		}
		return emitFirst(emit, out, count)
	}
	return evaluating(node, []*plan.Expr{op.List}, func(b *column.Batch, results []*column.Vector) error {
		list, count := results[0], 0
		for row, span := range list.Spans {
			if list.IsNull(row) {
				continue
			}
			for element := span.Start; element < span.End; element++ {
				rows[count], elements[count] = int32(row), int32(element)
				count++
				if count == len(rows) {
					if err := flush(b, list, count); err != nil {
						return err
					}
					count = 0
				}
			}
		}
		return flush(b, list, count)
	})
}
