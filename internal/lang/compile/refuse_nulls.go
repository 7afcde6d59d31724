package compile

// Null follows SQL's rules. This file refuses the expressions whose authors cannot have counted on those.

import (
	"cmp"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/scalar"
	"mrspec/internal/lang/typecheck"
	"mrspec/internal/plan"
)

// checkNullOperands refuses a test against null that no row can pass. It reports whether the operands are in order.
func (c *compiler) checkNullOperands(function string, args []*plan.Expr) bool {
	if function == "in" && isListWithNull(args[1]) {
		c.mistakes.Addf(cmp.Or(args[1].Pos, args[0].Pos), "this list holds a null, which equals nothing: in would miss the nulls, and not in would be true for no row; "+
			"take it out of the list, and write x == nil || x in list, or x != nil && x not in list")
		return false
	}
	at := slices.IndexFunc(args, func(e *plan.Expr) bool { return e.Kind == plan.Literal && e.Source == "nil" })
	if at >= 0 && slices.Contains(comparisons, function) {
		c.mistakes.Addf(args[at].Pos, "%s with nil is null in every row; write x == nil or x != nil", function)
		return false
	}
	return true
}

func isListWithNull(e *plan.Expr) bool {
	if !e.IsValue() || e.Type.Kind != column.List {
		return false
	}
	span := e.Value.Spans[0]
	for i := span.Start; i < span.End; i++ {
		if e.Value.Elems.IsNull(int(i)) {
			return true
		}
	}
	return false
}

// tests lists the operators, beside the comparisons, that ask a question of a row.
var tests = []string{"== nil", "!= nil", "&&", "||", "!", "in", scalar.InRange, "contains", "startsWith", "endsWith", "matches"}

// checkCount refuses count of a condition, which counts false as well as true. It reports whether the call is in order.
func (c *compiler) checkCount(call typecheck.GroupCall, args []*plan.Expr) bool {
	if call.Name != "count" || len(args) != 1 || args[0].Kind != plan.Call {
		return true
	}
	condition := args[0]
	switch {
	case condition.Name == scalar.Conditional && condition.Args[1].IsValue() && condition.Args[2].IsValue(): // as in x > 3 ? 1 : 0
		condition = condition.Args[0]
	case !slices.Contains(comparisons, condition.Name) && !slices.Contains(tests, condition.Name):
		return true
	}
	c.mistakes.Addf(call.Pos, "count counts every value that is not null, so also the rows where this condition is false; write countIf(%s)",
		diag.Escape(diag.Shorten(condition.Source)))
	return false
}
