package compile

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

// This file makes the calls and nodes that no job spells out.

// internalCall returns an aggregate whose result is an int.
func (c *compiler) internalCall(name string, args ...*plan.Expr) *plan.AggregateCall {
	return &plan.AggregateCall{Column: c.plan.NewColumn(name, column.IntType), Name: name, Args: args, Source: name}
}

// groupsWhere returns the keys, each with the result of a call, for which that compares with a bound.
func (c *compiler) groupsWhere(stage string, node *plan.Node, key plan.Columns, call *plan.AggregateCall, operator string, bound int64) *plan.Node {
	r := rows{node: c.aggregateNode(stage, &plan.Aggregate{Key: key, Calls: []*plan.AggregateCall{call}}, node)}
	c.apply(&r, stage, &plan.Filter{Condition: plan.Condition(operator, plan.Ref(call.Column), plan.Int(bound))})
	return r.node
}

// attach gives each row the columns of its match in a table.
func (c *compiler) attach(r *rows, stage string, op *plan.Lookup, table *plan.Node, columns ...plan.Column) {
	r.node = c.node(stage, op, slices.Concat(r.node.Columns, columns), r.node, table)
}

// count returns the value of a key that takes a whole number or a param.
func (c *compiler) count(key string, spec *job.Count) int64 {
	if spec.Expr == nil {
		return spec.Value
	}
	switch e := c.expression(spec.Expr, c.rowScope(&rows{})); {
	case e.Kind == plan.Invalid:
	case e.Type != column.IntType:
		c.mistakes.Addf(spec.Pos, "%s needs an int, but this is of type %s", key, e.Type)
	case !e.IsValue():
		c.mistakes.Addf(spec.Pos, "%s needs a whole number, but this has no value", key)
	case e.Value.Ints[0] < spec.Least:
		c.mistakes.Addf(spec.Pos, "%s takes a whole number from %d up, but this is %d", key, spec.Least, e.Value.Ints[0])
	default:
		return e.Value.Ints[0]
	}
	return spec.Least
}
