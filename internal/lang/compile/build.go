package compile

import (
	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

// This file makes the expressions and nodes that no job spells out.

func intConstant(n int64) *plan.Expr {
	return plan.Constant(&column.Vector{Type: column.IntType, Ints: []int64{n}})
}

// internalCall returns an aggregate whose result is an int.
func (c *compiler) internalCall(name string, args ...*plan.Expr) *plan.AggregateCall {
	return &plan.AggregateCall{Column: c.plan.NewColumn(name, column.IntType), Name: name, Args: args, Source: name}
}
