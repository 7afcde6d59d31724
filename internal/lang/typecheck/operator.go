package typecheck

import (
	"cmp"
	"math"
	"slices"

	"github.com/expr-lang/expr/ast"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/scalar"
	"mrspec/internal/plan"
)

var synonyms = map[string]string{"and": "&&", "or": "||", "not": "!", "^": "**"}

func (c checker) unary(n *ast.UnaryNode) *plan.Expr {
	switch {
	case n.Operator == "!" || n.Operator == "not":
		return c.applyTo(n, "!", n.Node)
	case c.isBareCoalesce(n.Node):
		return c.refuse(c.ownPos(n.Node), mixedCoalesce)
	case n.Operator == "+":
		return c.apply(n, "*", []*plan.Expr{c.check(n.Node), plan.Int(1)}, []ast.Node{n.Node})
	default:
		return c.applyTo(n, scalar.Negate, n.Node)
	}
}

// isBareCoalesce reports whether n is a ?? without parentheses. It binds tighter than arithmetic, which few expect.
func (c checker) isBareCoalesce(n ast.Node) bool {
	binary, ok := n.(*ast.BinaryNode)
	return ok && binary.Operator == "??" && c.enclosed(c.extents[n]) == c.extents[n]
}

func (c checker) binary(n *ast.BinaryNode) *plan.Expr {
	name := cmp.Or(synonyms[n.Operator], n.Operator)
	switch name {
	case "+", "-", "*", "/", "%", "**":
		if c.isBareCoalesce(n.Right) {
			return c.refuse(c.ownPos(n.Right), mixedCoalesce)
		}
	case "==", "!=":
		for i, side := range []ast.Node{n.Right, n.Left} {
			if _, isNil := side.(*ast.NilNode); isNil {
				return c.applyTo(n, name+" nil", []ast.Node{n.Left, n.Right}[i])
			}
		}
	case "in":
		if bounds, ok := n.Right.(*ast.BinaryNode); ok && bounds.Operator == ".." {
			return c.inRange(n, bounds)
		}
	}
	result := c.applyTo(n, name, n.Left, n.Right)
	if result.Kind == plan.Invalid {
		c.adviseQuotes(name, n)
	}
	return result
}

// inRange checks x in low..high, which for ints needs no list.
func (c checker) inRange(n, bounds *ast.BinaryNode) *plan.Expr {
	operands := []ast.Node{n.Left, bounds.Left, bounds.Right}
	args := c.checkAll(operands...)
	if args[0].Type.IsNumber() && args[0].Type != column.IntType {
		return c.refuse(c.place(n), "a range holds only ints; write low <= x <= high")
	}
	if slices.ContainsFunc(args, func(e *plan.Expr) bool { return e.Type != column.IntType }) {
		return c.applyTo(n, "in", n.Left, n.Right)
	}
	return c.apply(n, scalar.InRange, args, operands)
}

func (c checker) conditional(n *ast.ConditionalNode) *plan.Expr {
	if n.Cond == n.Exp1 {
		return c.refuse(c.place(n), "a ?: b is not supported; write a ?? b for a default, or condition ? a : b")
	}
	result := c.applyTo(n, scalar.Conditional, n.Cond, n.Exp1, n.Exp2)
	if result.Kind == plan.Invalid {
		c.adviseQuotedBranches(n)
	}
	return result
}

func (c checker) slice(n *ast.SliceNode) *plan.Expr {
	args := []*plan.Expr{c.check(n.Node), plan.Int(0), plan.Int(math.MaxInt64)}
	operands := []ast.Node{n.Node, n.From, n.To}
	for i, bound := range operands {
		if bound != nil {
			args[i] = c.check(bound)
		}
	}
	return c.apply(n, scalar.Slice, args, operands)
}
