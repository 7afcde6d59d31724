package compile

import (
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/lang/job"
	"mrspec/internal/lang/typecheck"
	"mrspec/internal/plan"
)

// reference is a name in an expression or in a list of columns.
type reference struct {
	qualifier, name string
	pos             diag.Pos
}

func (r reference) String() string { return field{tag: r.qualifier, name: r.name}.fullName() }

// namespace is the names that one part of a step can use.
type namespace interface {
	// find returns the fields that a name may mean. More than one is a mistake.
	find(reference) []field
	// current returns the rows that the fields belong to.
	current() *rows
	// names lists what find knows, for suggestions.
	names() []string
}

func (r *rows) current() *rows { return r }

func (r *rows) find(ref reference) []field {
	if found := r.findExactly(ref); len(found) > 0 {
		return found
	}
	return r.findLoosely(ref)
}

func (r *rows) findExactly(ref reference) []field {
	var found []field
	for _, f := range r.fields {
		if f.name == ref.name && (ref.qualifier == "" && !f.qualified && !f.shadowed || ref.qualifier != "" && ref.qualifier == f.tag) {
			found = append(found, f)
		}
	}
	return found
}

func (r *rows) names() []string {
	var names []string
	for _, f := range r.fields {
		if f.qualified {
			names = append(names, f.fullName())
		} else {
			names = append(names, f.name)
		}
	}
	return names
}

// resolve returns the field that a name means. If there is none it says so, and the field's expression is Invalid.
func (c *compiler) resolve(in namespace, ref reference) field {
	c.showScope(in, ref)
	found := in.find(ref)
	switch {
	case len(found) == 1:
		return found[0]
	case len(found) > 1:
		c.mistakes.Addf(ref.pos, "%s", whyAmbiguous(ref, found))
	case ref.qualifier == "params":
		return field{name: ref.name, expr: c.param(job.Name{Text: ref.name, Pos: ref.pos})}
	case in.current().open:
		return field{name: ref.name, expr: plan.NullOf(column.StringType)}
	default:
		c.mistakes.Addf(ref.pos, "%s", c.whyUnknown(in, ref))
	}
	return field{name: ref.name, expr: invalid()}
}

// groupHandler checks a call of an aggregate or a window function.
type groupHandler func(typecheck.GroupCall) *plan.Expr

func (c *compiler) scope(in namespace, group groupHandler) *typecheck.Scope {
	file := c.job
	if c.block != nil {
		file = c.block.file
	}
	return &typecheck.Scope{
		Param: func(name string, pos diag.Pos) *plan.Expr { return c.param(job.Name{Text: name, Pos: pos}) },
		Column: func(qualifier, name string, pos diag.Pos) *plan.Expr {
			e := c.valueOf(c.resolve(in, reference{qualifier, name, pos}))
			c.noteUse(e, pos)
			if isWritten(e) { // by a let, whose name shows that the constant is meant
				byName := *e
				byName.Source = name
				return &byName
			}
			return e
		},
		Operands: func(function string, args []*plan.Expr) bool {
			return c.checkOperands(function, args, in) && c.checkNullOperands(function, args)
		},
		Group:     group,
		Functions: c.functions,
		Defined:   fileFunctions{c, file},
		Zone:      c.job.Zone,
	}
}

// rowScope is the scope of expressions that see one row at a time.
func (c *compiler) rowScope(in namespace) *typecheck.Scope { return c.scope(in, c.refuseGroup) }

func (c *compiler) refuseGroup(call typecheck.GroupCall) *plan.Expr {
	switch {
	case call.Window != nil:
		c.mistakes.Addf(call.Pos, "%s is a window function; give it a name under reduce's window, and use that name", call.Name)
	case len(call.Args) > 1 && call.Aggregate.WithinRow != "":
		c.mistakes.Addf(call.Pos, "%s is an aggregate; within a row, use %s", call.Name, call.Aggregate.WithinRow)
	default:
		c.mistakes.Addf(call.Pos, "%s is an aggregate; give it a name under reduce's aggregate or window, and use that name", call.Name)
	}
	return invalid()
}

func (c *compiler) typed(text typecheck.Text, scope *typecheck.Scope) *plan.Expr {
	if !c.checkSpelling(text) {
		return invalid()
	}
	return typecheck.Expression(text, scope, &c.mistakes)
}

func (c *compiler) expression(text *job.Expr, scope *typecheck.Scope) *plan.Expr {
	mistakes, uses := len(c.mistakes), len(c.uses)
	e := c.typed(typecheck.Text{Source: text.Text, Pos: text.At}, scope)
	c.addHints(text, c.mistakes[mistakes:], c.uses[uses:])
	c.uses = c.uses[:uses]
	c.showType(text, e)
	return e
}

// condition checks an expression that must be true or false.
func (c *compiler) condition(stage string, text *job.Expr, in namespace) *plan.Expr {
	e := c.expression(text, c.rowScope(in))
	switch {
	case !c.mustVary(e, text.Pos, in):
		return invalid()
	case e.Kind == plan.Invalid || e.Type == column.BoolType:
		return e
	case e.Type == column.NullType:
		return typecheck.Convert(e, column.BoolType)
	}
	c.mistakes.Addf(text.Pos, "%s needs a condition, but this is of type %s; compare it with something%s",
		stage, e.Type, c.declareHint(e, column.BoolType))
	return invalid()
}

// filter applies a where, if there is one, and returns the columns that it names.
func (c *compiler) filter(in namespace, text *job.Expr) []field {
	if text == nil {
		return nil
	}
	names := &watched{namespace: in}
	condition := c.condition("where", text, names)
	c.apply(in.current(), "where", &plan.Filter{Condition: condition})
	return names.found
}

// orderings computes the columns of order or sort.
func (c *compiler) orderings(in namespace, stage string, entries []job.Ordering) []plan.Ordering {
	fields := c.compute(in.current(), stage, collect(entries, func(o job.Ordering) field {
		var e *plan.Expr
		whole := in.find(reference{name: o.Expr.Text})
		isName := len(whole) == 1
		if isName {
			e = c.valueOf(whole[0]) // a name with spaces needs no $env here
		} else {
			e = c.expression(o.Expr, c.rowScope(in))
		}
		if c.mustVary(e, o.Expr.Pos, in) && e.Kind == plan.Literal && !isName && !strings.Contains(o.Expr.Text, "params") {
			c.mistakes.Addf(o.Expr.Pos, "%s by a constant orders nothing; write the column's name, without quotes", stage)
		}
		c.noteOrdered(e, o.Expr.Pos)
		return field{name: o.Expr.Text, expr: e}
	}))
	order := make([]plan.Ordering, len(entries))
	for i, f := range fields {
		order[i] = plan.Ordering{Column: f.column(), Descending: entries[i].Descending}
	}
	return order
}
