package eval

import (
	"errors"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/scalar"
	"mrspec/internal/plan"
)

// levels is a set of lambdas, by plan.Expr.Level.
type levels uint64

// facts is what the compiler knows of an expression before it places it in a frame.
type facts struct {
	uses  int
	free  levels // the lambdas around it whose elements it reads
	cheap bool   // it and all its parts
	bound *scalar.Bound
	args  []*plan.Expr
	err   error // why there is no bound
}

type compiler struct {
	places map[plan.ColumnID]int
	facts  map[*plan.Expr]*facts
}

func newCompiler(exprs []*plan.Expr, layout plan.Columns) *compiler {
	c := &compiler{places: layout.Places(), facts: map[*plan.Expr]*facts{}}
	for _, e := range exprs {
		c.study(e)
	}
	return c
}

// study counts a use of e, and at the first one finds its facts.
func (c *compiler) study(e *plan.Expr) *facts {
	if known := c.facts[e]; known != nil {
		known.uses++
		return known
	}
	f := &facts{uses: 1, cheap: true, args: e.Args}
	c.facts[e] = f
	if e.Kind == plan.Call {
		// A rewrite of the plan can turn a column into a literal that is, say, no valid pattern.
		if bound, misuse := scalar.Of(e).Bind(e.Args, e.Locale); misuse != nil {
			f.err = errors.New(misuse.Message)
		} else {
			f.bound, f.args, f.cheap = bound, bound.Args, bound.Cheap
		}
	}
	for _, arg := range f.args {
		part := c.study(arg)
		f.free |= part.free
		f.cheap = f.cheap && part.cheap
	}
	switch e.Kind {
	case plan.Element:
		f.free = 1 << e.Level
	case plan.Lambda:
		f.free &^= 1 << e.Level
	}
	return f
}

// compile returns the node that gives e for the rows of f.
func (c *compiler) compile(e *plan.Expr, f *frame) *node {
	n := f.nodes[e]
	if n == nil {
		n = &node{frame: f, compute: c.computer(e, f)}
		f.nodes[e] = n
	}
	return n
}

func (c *compiler) computer(e *plan.Expr, f *frame) func() value {
	switch {
	case e.Kind == plan.Literal:
		return broadcast(e.Value, f)
	case c.belongsOutside(e, f):
		return inherit(c.compile(e, f.parent), e.Type, f)
	case e.Kind == plan.ColumnRef:
		place, ok := c.places[e.Column]
		if !ok {
			panic("eval: the layout lacks column " + e.Source)
		}
		return func() value { return value{vector: f.batch.Columns[place]} }
	case e.Kind == plan.Element && e.Name == "#":
		return func() value { return value{vector: f.elements} }
	case e.Kind == plan.Element:
		f.indexes = column.NewVector(column.IntType)
		return func() value { return value{vector: f.indexes} }
	case c.facts[e].err != nil:
		return failing(e, c.facts[e].err, f)
	default:
		return c.newCall(e, f).compute
	}
}

// belongsOutside reports whether e is computed in f's parent. What does not depend on a lambda's element
// is computed once for the list. What has several uses is computed once for all of them, rather than
// under each guard, which for a chain of lets would take exponential time.
func (c *compiler) belongsOutside(e *plan.Expr, f *frame) bool {
	facts := c.facts[e]
	if f.parent == nil || facts.free&f.binds != 0 {
		return false
	}
	return f.binds != 0 || facts.uses > 1 || e.Kind != plan.Call
}

// failing gives a failure at every row.
func failing(e *plan.Expr, err error, f *frame) func() value {
	nulls, origin := broadcast(plan.NullOf(e.Type).Value, f), &call{expr: e}
	return func() value {
		v := nulls()
		for row := range int32(f.len) {
			v.faults = append(v.faults, fault{row, row, origin, err})
		}
		return v
	}
}
