package sieve

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/eval"
	"mrspec/internal/expr/scalar"
	"mrspec/internal/plan"
)

// Bounds returns two rows that no value of a column lies outside of, the lower first, or nil if that is not known.
type Bounds func(plan.ColumnID) *column.Vector

// RulesOut reports whether s is sure to drop all rows that lie within some bounds.
func (s Sieve) RulesOut(bounds Bounds) bool {
	if s.keys != nil {
		ends := bounds(s.Columns[0].ID)
		return ends != nil && s.keys.misses(ends)
	}
	const mostComparisons = 1000
	return !s.keepsNull && !(&boundsCheck{s, bounds, mostComparisons}).mayHold(s.condition)
}

type boundsCheck struct {
	Sieve
	bounds Bounds
	steps  int // that are left
}

func (c *boundsCheck) mayHold(e *plan.Expr) bool {
	c.steps--
	if c.steps < 0 || e.Kind != plan.Call {
		return true
	}
	switch args := e.Args; e.Name {
	case "&&":
		return c.mayHold(args[0]) && c.mayHold(args[1])
	case "||":
		return c.mayHold(args[0]) || c.mayHold(args[1])
	case "<", "<=", ">", ">=":
		return c.holdsAtAnEnd(e)
	case "==":
		return c.mayLieBetween(e, args[0], args[1], args[1])
	case scalar.InRange:
		return c.mayLieBetween(e, args[0], args[1], args[2])
	case "in":
		return c.mayBeAmong(e)
	default:
		return true
	}
}

func (c *boundsCheck) mayLieBetween(e, x, low, high *plan.Expr) bool {
	return c.mayHold(call(">=", e.Locale, x, low)) && c.mayHold(call("<=", e.Locale, x, high))
}

func (c *boundsCheck) mayBeAmong(e *plan.Expr) bool {
	list := e.Args[1].Value
	if e.Args[1].Kind != plan.Literal || list.Type.Kind != column.List || list.IsNull(0) {
		return true
	}
	for i := int(list.Spans[0].Start); i < int(list.Spans[0].End); i++ {
		element := plan.Constant(new(list.Elems.Slice(i, i+1)))
		if c.mayLieBetween(e, e.Args[0], element, element) {
			return true
		}
	}
	return false
}

// holdsAtAnEnd tries a comparison at both bounds. If one side is constant and the other only grows
// with a column, it is true for some value between them only if it is for one of the two.
func (c *boundsCheck) holdsAtAnEnd(e *plan.Expr) bool {
	varying := slices.DeleteFunc(slices.Clone(e.Args), func(arg *plan.Expr) bool { return arg.Kind == plan.Literal })
	if len(varying) != 1 {
		return true
	}
	x := varying[0]
	if isCall(x, "year") && x.Args[0].Type.Kind == column.Date && len(x.Args) == 1 {
		x = x.Args[0]
	}
	if x.Kind != plan.ColumnRef {
		return true
	}
	place := c.layout.Index(x.Column)
	ends := c.bounds(c.Columns[place].ID)
	if ends == nil {
		return true
	}
	results, failure := eval.New([]*plan.Expr{e}, c.layout[place:place+1]).Run(&column.Batch{Len: 2, Columns: []*column.Vector{ends}})
	return failure != nil || results[0].Ints[0] != 0 || results[0].Ints[1] != 0
}
