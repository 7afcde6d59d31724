package typecheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser/lexer"

	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

// Calls are written out in full, so a few functions that each call the next twice could fill any memory.
const (
	maxCallDepth = 100
	maxCalls     = 10_000 // in one expression
)

// Definition is a function that a job defines. A call of it is its body, with the arguments put in.
type Definition struct {
	Name string
	Args []string
	Body Text
	// Defined gives meaning to the calls in the body.
	Defined Definitions
	// Broken says that its mistakes have been reported, so its calls add none.
	Broken bool

	body *syntax // nil until it is parsed
}

// Definitions finds the functions that a job defines, as one of its files sees them.
type Definitions interface {
	// Find returns nil if the job does not define the name.
	Find(name string) *Definition
	Names() []string
}

// IsName reports whether an expression could spell a function or an argument like this.
func IsName(text string) bool {
	tokens, err := lexer.Lex(file.NewSource(text))
	return err == nil && len(tokens) == 2 && tokens[0].Is(lexer.Identifier, text) &&
		!slices.Contains([]string{"true", "false", "nil", "params", "$env"}, text)
}

// Check reports what is wrong with a body whatever its arguments are. The scope has to give only the params.
func (d *Definition) Check(scope *Scope, mistakes *diag.List) {
	before := len(*mistakes)
	c := newChecker(nil, scope, mistakes)
	if c.enter(d) {
		for _, name := range d.Args {
			c.lets = &let{name: name, outer: c.lets}
		}
		c.check(c.root)
	}
	d.Broken = d.Broken || len(*mistakes) > before
}

// enter moves c into a body, and reports whether that could be parsed.
func (c *checker) enter(d *Definition) bool {
	if d.body == nil && !d.Broken {
		d.body = parse(d.Body, c.scope.ownNames(d.Defined), c.mistakes)
		d.Broken = d.body == nil
	}
	c.syntax, c.defined, c.calling = d.body, d.Defined, append(slices.Clip(c.calling), d)
	c.checked, c.lets = map[scopedNode]*plan.Expr{}, nil
	return !d.Broken
}

// definition returns the job's function of a name. In its own body, the name means the built-in that it hides.
func (c checker) definition(name string) *Definition {
	if c.defined == nil {
		return nil
	}
	d := c.defined.Find(name)
	if _, hides := c.scope.Functions.Find(name); hides && len(c.calling) > 0 && d == c.calling[len(c.calling)-1] {
		return nil
	}
	return d
}

func (c checker) callDefinition(n ast.Node, d *Definition, operands []ast.Node) *plan.Expr {
	if !c.mayCall(n, d, len(operands)) {
		return invalid()
	}
	body, before := c, len(*c.mistakes)
	if !body.enter(d) {
		return invalid()
	}
	var args []*let
	for i, name := range d.Args {
		body.lets = &let{name: name, value: operands[i], at: c, outer: body.lets, spelling: c.argumentSpelling(operands[i])}
		args = append(args, body.lets)
	}
	result := body.check(body.root)
	for _, arg := range args {
		if !arg.used && c.check(arg.value).Kind == plan.Invalid {
			result = invalid()
		}
	}
	// What goes wrong in a body that is sound by itself is due to this call.
	for i, m := range (*c.mistakes)[before:] {
		if d.holds(m.Pos) {
			(*c.mistakes)[before+i] = diag.Mistake{Pos: c.place(n), Message: fmt.Sprintf("in %s, at %s: %s", diag.Escape(d.Name), m.Pos, m.Message)}
		}
	}
	return result
}

// spelling returns the text of n. In a body it has the call's arguments put in, so that messages name the job's columns.
func (c checker) spelling(n ast.Node) string {
	const mostTokens = 200 // far more than a message shows
	whole := c.extents[n]
	if len(c.calling) == 0 || whole.last-whole.first > mostTokens {
		return c.source(whole)
	}
	var text strings.Builder
	copied := c.offsets[c.tokens[whole.first].From]
	for i := whole.first; i <= whole.last; i++ {
		token := c.tokens[i]
		if arg := c.findLet(token.Value); arg != nil && arg.spelling != "" && isBareName(c.tokens, i) {
			text.WriteString(c.text.Source[copied:c.offsets[token.From]] + arg.spelling)
			copied = c.offsets[token.To]
		}
	}
	return text.String() + c.text.Source[copied:c.offsets[c.tokens[whole.last].To]]
}

// argumentSpelling is cut short, since a body that uses its argument twice doubles the text with every call.
func (c checker) argumentSpelling(n ast.Node) string {
	text := diag.Shorten(c.spelling(n))
	switch n.(type) {
	case *ast.BinaryNode, *ast.UnaryNode, *ast.ConditionalNode, *ast.VariableDeclaratorNode:
		return "(" + text + ")"
	default:
		return text
	}
}

func (c checker) mayCall(n ast.Node, d *Definition, args int) bool {
	*c.calls++
	switch start := slices.Index(c.calling, d); {
	case d.Broken:
	case start >= 0:
		var circle []string
		for _, link := range append(slices.Clone(c.calling[start:]), d) {
			link.Broken, circle = true, append(circle, link.Name)
		}
		c.refuse(c.ownPos(n), "a function cannot call itself, but %s; to repeat work, write a loop", diag.Escape(diag.Shorten(strings.Join(circle, " calls "))))
	case args != len(d.Args):
		c.refuse(c.place(n), "wrong number of arguments to %s; write %[1]s(%s)", diag.Escape(d.Name), diag.Choices(d.Args))
	case len(c.calling) >= maxCallDepth:
		c.refuse(c.place(n), "functions may call each other at most %d deep", maxCallDepth)
	case *c.calls == maxCalls+1:
		c.refuse(c.place(n), "written out, this expression has more than %d calls of the job's functions; name a repeated call with let", maxCalls)
	default:
		return *c.calls <= maxCalls
	}
	return false
}

// holds reports whether a place lies in the body.
func (d *Definition) holds(pos diag.Pos) bool {
	first, last := d.Body.Pos(0, 1), d.Body.Pos(len(d.Body.Source), 1)
	place := []int{pos.Line, pos.Column}
	return pos.Source == first.Source &&
		slices.Compare(place, []int{first.Line, first.Column}) >= 0 && slices.Compare(place, []int{last.Line, last.Column}) <= 0
}

// column resolves a name that no let and no argument has. A function's body sees no columns.
func (c checker) column(qualifier, name string, pos diag.Pos) *plan.Expr {
	if len(c.calling) == 0 {
		return c.scope.Column(qualifier, name, pos)
	}
	d := c.calling[len(c.calling)-1]
	if qualifier == "params" {
		return c.scope.Param(name, pos)
	}
	return c.refuse(pos, "function %s sees only its arguments and the params, so %s is unknown in it%s",
		diag.Escape(d.Name), diag.Quote(strings.TrimPrefix(qualifier+"."+name, ".")), diag.Suggest(name, d.Args))
}

// ownNames returns a test for the functions that are not built in.
func (s *Scope) ownNames(defined Definitions) func(name string) bool {
	return func(name string) bool {
		return defined != nil && defined.Find(name) != nil || s.Functions.IsCustom(name)
	}
}
