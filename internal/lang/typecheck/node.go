package typecheck

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/scalar"
	"mrspec/internal/plan"
)

// checker is a place in an expression. It is passed by value, so a let or a lambda changes it only for its parts.
type checker struct {
	*syntax
	scope    *Scope
	mistakes *diag.List
	checked  map[scopedNode]*plan.Expr // so that the uses of a let share one expression
	exact    exactForms

	defined Definitions
	calling []*Definition // whose bodies lie around this place, outermost first
	calls   *int          // of definitions, in the whole expression

	lets    *let
	element column.Type // of the innermost lambda
	lambdas int         // how many lie around this place
	hidden  int         // how many of them lie outside the innermost aggregate, which cannot see their elements
}

func newChecker(tree *syntax, scope *Scope, mistakes *diag.List) checker {
	return checker{
		syntax: tree, scope: scope, mistakes: mistakes, checked: map[scopedNode]*plan.Expr{}, exact: newExactForms(),
		defined: scope.Defined, calls: new(int),
	}
}

type scopedNode struct {
	node   ast.Node
	scope  *Scope
	hidden int
}

func (c checker) check(n ast.Node) *plan.Expr {
	key := scopedNode{n, c.scope, c.hidden}
	if c.checked[key] == nil {
		c.checked[key] = c.translate(n)
	}
	return c.checked[key]
}

func (c checker) checkAll(nodes ...ast.Node) []*plan.Expr {
	exprs := make([]*plan.Expr, len(nodes))
	for i, n := range nodes {
		exprs[i] = c.check(n)
	}
	return exprs
}

func (c checker) translate(n ast.Node) *plan.Expr {
	switch n := n.(type) {
	case *ast.NilNode, *ast.BoolNode, *ast.IntegerNode, *ast.FloatNode, *ast.StringNode:
		return c.literal(n)
	case *ast.IdentifierNode:
		return c.name(n)
	case *ast.MemberNode:
		return c.member(n)
	case *ast.PointerNode:
		return c.pointer(n)
	case *ast.VariableDeclaratorNode:
		return c.let(n)
	case *ast.ChainNode: // a?.[0] is a[0], since null gives null anyway
		return c.check(n.Node)
	case *ast.UnaryNode:
		return c.unary(n)
	case *ast.BinaryNode:
		return c.binary(n)
	case *ast.ConditionalNode:
		return c.conditional(n)
	case *ast.SliceNode:
		return c.slice(n)
	case *ast.ArrayNode:
		return c.applyTo(n, scalar.ListLiteral, n.Nodes...)
	case *ast.BuiltinNode:
		return c.call(n, n.Name, n.Arguments)
	case *ast.CallNode:
		if callee, ok := n.Callee.(*ast.IdentifierNode); ok {
			return c.call(n, callee.Value, n.Arguments)
		}
		return c.refuse(c.ownPos(n), "values have no methods; write f(x) in place of x.f()")
	case *ast.MapNode:
		return c.refuse(c.place(n), "there are no maps in expressions; use ?:, or lookup for a table")
	case *ast.SequenceNode:
		return c.refuse(c.place(n), "only a let may stand before a semicolon")
	default:
		return c.refuse(c.place(n), "mrspec does not support this part of expr's syntax")
	}
}

func (c checker) place(n ast.Node) diag.Pos { return c.pos(c.extents[n]) }

func (c checker) refuse(pos diag.Pos, format string, args ...any) *plan.Expr {
	c.mistakes.Addf(pos, format, args...)
	return invalid()
}

// placed gives a new expression the text and place of n.
func (c checker) placed(n ast.Node, e *plan.Expr) *plan.Expr {
	e.Source, e.Pos = c.spelling(n), c.place(n)
	return e
}

func (c checker) applyTo(n ast.Node, name string, operands ...ast.Node) *plan.Expr {
	return c.apply(n, name, c.checkAll(operands...), operands)
}

func (c checker) apply(n ast.Node, operator string, args []*plan.Expr, operands []ast.Node) *plan.Expr {
	return c.applyFunction(n, scalar.Named(operator), args, operands)
}

// applyFunction returns the call of a function or operator at n. An argument at fault is shown at its operand.
func (c checker) applyFunction(n ast.Node, f *scalar.Function, args []*plan.Expr, operands []ast.Node) *plan.Expr {
	if slices.ContainsFunc(args, func(e *plan.Expr) bool { return e.Kind == plan.Invalid }) {
		return invalid()
	}
	if c.scope.Operands != nil && !c.scope.Operands(f.Name(), args) {
		return invalid()
	}
	locale := plan.Locale{Zone: c.scope.Zone}
	bound, misuse := f.Bind(args, locale)
	if misuse != nil {
		if misuse.Arg != scalar.Whole && misuse.Arg < len(operands) {
			n = operands[misuse.Arg]
		}
		return c.refuse(c.place(n), "%s", misuse.Message)
	}
	if listDepth(bound.Type) > maxListDepth {
		return c.refuse(c.place(n), "lists may nest at most %d deep", maxListDepth)
	}
	for i, arg := range bound.Args {
		if arg != args[i] {
			bound.Args[i] = fold(arg)
		}
	}
	e := fold(c.placed(n, f.Call(bound, locale)))
	if f.IsCustom() { // a program's own function may have a built-in's name
		return e
	}
	return c.exact.refine(e, operation{f.Name(), args})
}

func listDepth(t column.Type) int {
	depth := 0
	for ; t.Kind == column.List; t = t.Elem() {
		depth++
	}
	return depth
}
