package sieve

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/eval"
	"mrspec/internal/expr/scalar"
	"mrspec/internal/plan"
)

// mostTerms bounds the sieves of one filter, as each computes again what its terms share.
const mostTerms = 32

// OfFilter returns sieves for a filter on rows of this layout, and whether they do all its work.
// They do not if it can fail: then they are hints, from the terms that shield the first risky one.
func OfFilter(condition *plan.Expr, layout plan.Columns) (sieves []Sieve, whole bool) {
	terms := Terms(condition)
	whole = !eval.CanFail(condition)
	for _, term := range terms {
		if !whole && eval.CanFail(term) {
			break
		}
		s := ofCondition(term, layout)
		s.Hint, s.keepsNull = !whole, !whole // a null shields nothing
		sieves = append(sieves, s)
	}
	return sieves, whole
}

func isCall(e *plan.Expr, name string) bool {
	return e.Kind == plan.Call && e.Name == name
}

// Terms returns the conditions that e joins by &&, in their order.
func Terms(e *plan.Expr) []*plan.Expr { return appendTerms(nil, e, new(int)) }

func appendTerms(terms []*plan.Expr, e *plan.Expr, opened *int) []*plan.Expr {
	switch {
	case isCall(e, "&&") && *opened < mostTerms:
		*opened++
		return appendTerms(appendTerms(terms, e.Args[0], opened), e.Args[1], opened)
	case slices.Contains(terms, e):
		return terms
	default:
		return append(terms, e)
	}
}

func call(name string, locale plan.Locale, args ...*plan.Expr) *plan.Expr {
	return &plan.Expr{Kind: plan.Call, Type: column.BoolType, Name: name, Args: args, Locale: locale}
}

// implication finds what a condition says of some columns alone.
// Of `a == 1 && b == 2 || a == 3 && b == 4`, that is `a == 1 || a == 3` for a.
type implication struct {
	known map[plan.ColumnID]bool
	found map[*plan.Expr]*plan.Expr // expressions share parts
}

// of returns a condition that is true wherever e is, or nil.
func (m implication) of(e *plan.Expr) *plan.Expr {
	implied, done := m.found[e]
	if !done {
		implied = m.find(e)
		m.found[e] = implied
	}
	return implied
}

func (m implication) find(e *plan.Expr) *plan.Expr {
	if !isCall(e, "&&") && !isCall(e, "||") {
		if slices.ContainsFunc(plan.Reads(e), func(id plan.ColumnID) bool { return !m.known[id] }) {
			return nil
		}
		return e
	}
	switch a, b := m.of(e.Args[0]), m.of(e.Args[1]); {
	case a != nil && b != nil:
		return call(e.Name, e.Locale, a, b)
	case e.Name == "||":
		return nil
	case a != nil:
		return a
	default:
		return b
	}
}

// Share guesses the part of the rows for which a condition is true, from its form alone.
func Share(condition *plan.Expr) float64 {
	const deepest = 8
	return share(condition, deepest)
}

func share(e *plan.Expr, depth int) float64 {
	if e.Kind != plan.Call || depth == 0 {
		return 0.5
	}
	switch e.Name {
	case "&&":
		return share(e.Args[0], depth-1) * share(e.Args[1], depth-1)
	case "||":
		return min(share(e.Args[0], depth-1)+share(e.Args[1], depth-1), 1)
	case "!":
		return 1 - share(e.Args[0], depth-1)
	case "==", "== nil", "contains", "startsWith", "endsWith", "matches":
		return 0.1
	case "!=", "!= nil":
		return 0.9
	case "in", scalar.InRange:
		return 0.25
	case "<", "<=", ">", ">=":
		return 0.4
	default:
		return 0.5
	}
}
