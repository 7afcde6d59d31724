package typecheck

import (
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser/lexer"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/scalar"
	"mrspec/internal/plan"
)

// let is a name that `let name = value;` defines, or an argument of a Definition. Its value is checked where it is used,
// since inside an aggregate other columns are in scope than outside.
type let struct {
	name  string
	value ast.Node // nil for an argument, while a body is checked without a call
	at    checker
	outer *let
	used  bool

	spelling string // of an argument, as the call gives it
}

func (c checker) let(n *ast.VariableDeclaratorNode) *plan.Expr {
	inner := c
	inner.lets = &let{name: n.Name, value: n.Value, at: c, outer: c.lets}
	result := inner.check(n.Expr)
	if !inner.lets.used && c.check(n.Value).Kind == plan.Invalid {
		return invalid()
	}
	return result
}

// Mentions reports whether an expression uses a bare name as a value.
func Mentions(source, name string) bool {
	tokens, _ := lexer.Lex(file.NewSource(source)) // Expression reports what cannot be read
	for i, token := range tokens {
		if token.Value == name && isBareName(tokens, i) {
			return true
		}
	}
	return false
}

// isBareName reports whether a token names a value, and is neither a function nor a part of a.b.
func isBareName(tokens []lexer.Token, i int) bool {
	if !tokens[i].Is(lexer.Identifier) || i > 0 && tokens[i-1].Is(lexer.Operator, ".") {
		return false
	}
	return !tokens[i+1].Is(lexer.Bracket, "(") && !tokens[i+1].Is(lexer.Operator, ".")
}

func (c checker) findLet(name string) *let {
	l := c.lets
	for l != nil && l.name != name {
		l = l.outer
	}
	return l
}

func (c checker) name(n *ast.IdentifierNode) *plan.Expr {
	if l := c.findLet(n.Value); l != nil {
		l.used = true
		if l.value == nil {
			return invalid()
		}
		at := l.at
		at.scope, at.hidden = c.scope, min(c.hidden, at.lambdas)
		return at.check(l.value)
	}
	if n.Value == "$env" {
		return c.refuse(c.place(n), `$env needs a column's name in quotes, as in $env["unit price"]`)
	}
	return c.column("", n.Value, c.place(n))
}

// member checks qualifier.name, $env["name"] and x[i].
func (c checker) member(n *ast.MemberNode) *plan.Expr {
	property, named := n.Property.(*ast.StringNode)
	if !named {
		return c.applyTo(n, scalar.Index, n.Node, n.Property)
	}
	qualifier, ok := c.qualifier(n.Node)
	if !ok {
		if c.check(n.Node).Kind == plan.Invalid {
			return invalid()
		}
		return c.refuse(c.place(n.Property), `values have no fields; to read JSON text, write jsonAt(x, "path")`)
	}
	return c.column(qualifier, property.Value, c.place(n))
}

// qualifier reads the part before a column's name: a tag or the like, $env for none, or $env["a tag"].
func (c checker) qualifier(n ast.Node) (string, bool) {
	switch n := n.(type) {
	case *ast.IdentifierNode:
		if n.Value == "$env" {
			return "", true
		}
		return n.Value, c.findLet(n.Value) == nil
	case *ast.MemberNode:
		if property, named := n.Property.(*ast.StringNode); named {
			outer, ok := c.qualifier(n.Node)
			return property.Value, ok && outer == ""
		}
	}
	return "", false
}

func (c checker) pointer(n *ast.PointerNode) *plan.Expr {
	e := &plan.Expr{Kind: plan.Element, Type: c.element, Name: "#" + n.Name, Level: c.lambdas - 1}
	switch {
	case c.lambdas == c.hidden:
		return c.refuse(c.place(n), "an aggregate or window function cannot read a list's element")
	case n.Name == "index":
		e.Type = column.IntType
	case n.Name != "" || !c.tokens[c.extents[n].first].Is(lexer.Operator, "#"):
		return c.refuse(c.place(n), "write # for the element, or #index for its index")
	}
	return c.placed(n, e)
}
