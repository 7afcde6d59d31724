// Package rewrite builds new plan nodes on top of a compiled job, for the commands that ask questions about one.
package rewrite

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

// Builder makes nodes whose new columns clash with none of the plans that it was made for.
type Builder struct{ ids plan.Plan }

// NewBuilder returns a builder for nodes that read those of the plans.
func NewBuilder(plans ...*plan.Plan) *Builder {
	b := &Builder{}
	for _, p := range plans {
		b.ids.LastID = max(b.ids.LastID, p.LastID)
	}
	return b
}

// Column returns a new column.
func (b *Builder) Column(name string, t column.Type) plan.Column { return b.ids.NewColumn(name, t) }

// Like returns new columns with the same names and types.
func (b *Builder) Like(columns plan.Columns) plan.Columns {
	fresh := make(plan.Columns, len(columns))
	for i, c := range columns {
		fresh[i] = b.Column(c.Name, c.Type)
	}
	return fresh
}

// Add gives the rows of a node a new column for each expression, and returns those too.
func (b *Builder) Add(node *plan.Node, exprs ...*plan.Expr) (*plan.Node, plan.Columns) {
	added := make(plan.Columns, len(exprs))
	for i, e := range exprs {
		added[i] = b.Column(e.Source, e.Type)
	}
	return Assign(node, added, exprs), added
}

// Number gives the rows of a node a column that grows with their order.
func (b *Builder) Number(node *plan.Node) (*plan.Node, plan.Column) {
	position := b.Column("position", column.IntType)
	return Apply(node, &plan.Number{Position: position}, position), position
}

// Call returns an aggregate of an int column, or of none, whose result is an int.
func (b *Builder) Call(name string, args ...plan.Column) *plan.AggregateCall {
	return &plan.AggregateCall{Name: name, Source: name, Args: Refs(args), Column: b.Column(name, column.IntType)}
}

// Apply returns a node that passes on all the columns of its input, and makes the added ones.
func Apply(input *plan.Node, op plan.Op, added ...plan.Column) *plan.Node {
	return &plan.Node{Op: op, Inputs: []*plan.Node{input}, Columns: slices.Concat(input.Columns, added), Step: input.Step}
}

// Assign adds columns that have the values of the expressions.
func Assign(node *plan.Node, columns plan.Columns, exprs []*plan.Expr) *plan.Node {
	op := &plan.Compute{}
	for i, c := range columns {
		op.Assignments = append(op.Assignments, plan.Assignment{Column: c, Expr: exprs[i]})
	}
	return Apply(node, op, columns...)
}

// Filter keeps the rows for which the condition is true.
func Filter(node *plan.Node, condition *plan.Expr) *plan.Node {
	return Apply(node, &plan.Filter{Condition: condition})
}

// Group returns one row for each value of the key, in ascending order.
func Group(node *plan.Node, key plan.Columns, calls ...*plan.AggregateCall) *plan.Node {
	columns := slices.Clone(key)
	for _, call := range calls {
		columns = append(columns, call.Column)
	}
	return &plan.Node{Op: &plan.Aggregate{Key: key, Calls: calls}, Inputs: []*plan.Node{node}, Columns: columns, Step: node.Step}
}

// Over returns a copy of a node that reads other inputs, and passes on the carried columns as well as its own.
func Over(node *plan.Node, carried plan.Columns, inputs ...*plan.Node) *plan.Node {
	copied := *node
	copied.Inputs, copied.Columns = inputs, slices.Concat(node.Columns, carried)
	return &copied
}

// Part is one input of a union, with an expression for each column of the union. A nil or missing one is null.
type Part struct {
	Node  *plan.Node
	Exprs []*plan.Expr
}

// Union gives the rows of each part in turn.
func (b *Builder) Union(columns plan.Columns, parts ...Part) *plan.Node {
	op := &plan.Union{Columns: columns}
	union := &plan.Node{Op: op, Columns: columns}
	for _, part := range parts {
		exprs := make([]*plan.Expr, len(columns))
		copy(exprs, part.Exprs)
		for i, e := range exprs {
			if e == nil {
				exprs[i] = plan.NullOf(columns[i].Type)
			}
		}
		input, sources := b.Add(part.Node, exprs...)
		union.Inputs, op.Sources = append(union.Inputs, input), append(op.Sources, sources.IDs())
	}
	return union
}

// Refs returns an expression for each column.
func Refs(columns plan.Columns) []*plan.Expr {
	exprs := make([]*plan.Expr, len(columns))
	for i, c := range columns {
		exprs[i] = plan.Ref(c)
	}
	return exprs
}
