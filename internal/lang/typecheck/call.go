package typecheck

import (
	"github.com/expr-lang/expr/ast"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/env"
	"mrspec/internal/plan"
)

func (c checker) call(n ast.Node, name string, operands []ast.Node) *plan.Expr {
	if d := c.definition(name); d != nil {
		return c.callDefinition(n, d, operands)
	}
	f, found := c.scope.Functions.Find(name)
	switch {
	case !found:
		return c.refuse(c.ownPos(n), "unknown function %s%s", diag.Quote(name), c.advice(name))
	case f.Scalar == nil:
		return c.groupCall(n, f, operands)
	}
	var args []*plan.Expr
	for _, operand := range operands {
		if predicate, ok := operand.(*ast.PredicateNode); ok {
			args = append(args, c.lambda(args[0], predicate.Node))
		} else {
			args = append(args, c.check(operand))
		}
	}
	return c.applyFunction(n, f.Scalar, args, operands)
}

func (c checker) groupCall(n ast.Node, f env.Function, operands []ast.Node) *plan.Expr {
	call := GroupCall{Function: f, Source: c.spelling(n), Pos: c.place(n)}
	c.hidden = c.lambdas
	for _, operand := range operands {
		call.Args = append(call.Args, Argument{c, operand})
	}
	return c.scope.Group(call)
}

// lambda checks body for the elements of list.
func (c checker) lambda(list *plan.Expr, body ast.Node) *plan.Expr {
	switch {
	case list.Kind == plan.Invalid:
		return list
	case c.lambdas == maxListDepth:
		return c.refuse(c.place(body), "filter, map, any, all and none may nest at most %d deep", maxListDepth)
	case list.Type.Kind == column.List:
		c.element = list.Type.Elem()
	case list.Type.Kind == column.Null:
		c.element = column.NullType
	default:
		return plan.NullOf(column.NullType) // the call reports that it has no list
	}
	level := c.lambdas
	c.lambdas++
	result := c.check(body)
	if result.Kind == plan.Invalid {
		return result
	}
	return c.placed(body, &plan.Expr{Kind: plan.Lambda, Type: result.Type, Args: []*plan.Expr{result}, Level: level})
}
