// Package typecheck turns the text of an expression into a typed tree, and reports its mistakes.
package typecheck

import (
	"github.com/expr-lang/expr/ast"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/env"
	"mrspec/internal/expr/eval"
	"mrspec/internal/expr/scalar"
	"mrspec/internal/plan"
)

// Limits on one expression. A chain such as a + b + c is as deep as it is long.
const (
	maxParts     = 100_000
	maxDepth     = 1000
	maxListDepth = 32 // of lists in lists, and of lambdas in lambdas
)

// Text is an expression as the job spells it.
type Text struct {
	Source string
	Pos    func(offset, width int) diag.Pos // offsets count characters
}

// Scope gives names their meaning.
type Scope struct {
	// Column resolves name, $env["name"] (both with no qualifier) or qualifier.name.
	// It reports an unknown name itself, and then returns an Invalid expression.
	Column func(qualifier, name string, pos diag.Pos) *plan.Expr
	// Param resolves params.name in the body of a Definition, as Column would.
	Param func(name string, pos diag.Pos) *plan.Expr
	// Group resolves a call of an aggregate or a window function, or reports that none is allowed here.
	Group func(call GroupCall) *plan.Expr
	// Operands, if set, sees the arguments of each function and operator before their types are checked.
	// It returns false after reporting a mistake.
	Operands  func(function string, args []*plan.Expr) bool
	Functions *env.Env
	Defined   Definitions // nil if there are none
	Zone      string      // the job's; UTC if empty
}

// GroupCall is a call of an aggregate or a window function.
type GroupCall struct {
	env.Function
	Source string
	Pos    diag.Pos
	Args   []Argument
}

// Argument is an argument of a GroupCall that has not been checked yet.
type Argument struct {
	checker checker
	node    ast.Node
}

// Check checks the argument in a scope of the caller's choice.
func (a Argument) Check(scope *Scope) *plan.Expr {
	a.checker.scope = scope
	return a.checker.check(a.node)
}

// Expression checks text and adds what is wrong with it to mistakes. The result is then Invalid, never nil.
func Expression(text Text, scope *Scope, mistakes *diag.List) *plan.Expr {
	tree := parse(text, scope.ownNames(scope.Defined), mistakes)
	if tree == nil {
		return invalid()
	}
	return newChecker(tree, scope, mistakes).check(tree.root)
}

// Convert widens e to a type that Unify gave for it.
func Convert(e *plan.Expr, to column.Type) *plan.Expr { return fold(scalar.Convert(e, to)) }

func invalid() *plan.Expr { return &plan.Expr{Kind: plan.Invalid} }

// fold replaces a call of literals by its value. A call that fails stays, since no row may ever reach it.
func fold(e *plan.Expr) *plan.Expr {
	const mostBytes = 256 << 10 // a larger value stays under the limit that holds for a batch's computed values
	if e.Kind != plan.Call {
		return e
	}
	for _, arg := range e.Args {
		if arg.Kind != plan.Literal && !isWidening(arg) {
			return e
		}
	}
	results, failure := eval.New([]*plan.Expr{e}, nil).Run(&column.Batch{Len: 1})
	if failure != nil {
		return e
	}
	value := column.NewVector(e.Type)
	value.AppendRow(results[0], 0)
	if value.Size() > mostBytes && e.Name != scalar.ListLiteral {
		return e
	}
	folded := plan.Constant(value)
	folded.Source, folded.Pos = e.Source, e.Pos
	return folded
}

// isWidening reports whether e is the lambda with which Convert widens a list. It reads only its element.
func isWidening(e *plan.Expr) bool { return e.Kind == plan.Lambda && e.Source == "" }
