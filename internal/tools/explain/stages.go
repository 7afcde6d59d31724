package explain

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"mrspec/internal/expr/aggregate"
	"mrspec/internal/plan"
	"mrspec/internal/plan/optimize"
)

// stepStages describes the nodes of an optimized step. They come branch by branch, so where there are several, each is named.
func stepStages(t *plan.Table) (stages []stage) {
	seen := map[*plan.Node]bool{}
	var visit func(*plan.Node)
	visit = func(node *plan.Node) {
		if node.Step != t.Name && len(t.From) > 1 {
			stages = append(stages, stage{name: "from", what: node.Step})
		}
		if node.Step != t.Name || seen[node] {
			return
		}
		seen[node] = true
		for _, input := range node.Inputs {
			visit(input)
		}
		if what, how := describeOp(node); what != "" {
			stages = append(stages, stage{node.Stage, what, how})
		}
	}
	visit(t.Node)
	return stages
}

// skippedSorts notes the sorts of a step that the optimizer has taken out.
func skippedSorts(step string, compiled, optimized []*plan.Node) []stage {
	var stages []stage
	for _, node := range compiled {
		op, sorts := node.Op.(*plan.Sort)
		if !sorts || node.Step != step || len(op.Key)+len(op.Order) == 0 {
			continue
		}
		kept := slices.ContainsFunc(optimized, func(other *plan.Node) bool {
			_, sorts := other.Op.(*plan.Sort)
			return sorts && other.Step == step && other.Stage == node.Stage
		})
		if !kept {
			stages = append(stages, stage{node.Stage, sortedBy(op), "skipped: nothing sees this order"})
		}
	}
	return stages
}

// describeOp returns nothing for a node that only renames columns.
func describeOp(node *plan.Node) (what, how string) {
	switch op := node.Op.(type) {
	case *plan.Compute:
		computed := slices.DeleteFunc(slices.Clone(op.Assignments), func(a plan.Assignment) bool {
			return a.Expr.Kind == plan.ColumnRef || a.Expr.Source == ""
		})
		return joined(computed, func(a plan.Assignment) string { return definition(a.Column.Name, a.Expr) }), ""
	case *plan.Filter:
		return source(op.Condition), ""
	case *plan.Explode:
		return definition(op.Element.Name, op.List), ""
	case *plan.Union:
		return fmt.Sprint(len(node.Inputs), " maps, one after another"), ""
	case *plan.Lookup:
		return describeLookup(node, op)
	case *plan.Join:
		what = string(op.Kind) + by(op.Key)
		if op.Match != nil {
			what += ", matching " + source(op.Match)
		}
		return what, joinMethod(node, op)
	case *plan.Sort:
		return describeSort(op)
	case *plan.Aggregate:
		calls := joined(op.Calls, func(call *plan.AggregateCall) string { return oneLine(cmp.Or(call.Source, call.Name)) })
		return cmp.Or(calls, "one row") + by(op.Key), aggregateMethod(op)
	case *plan.Limit:
		return fmt.Sprint(op.Rows), ""
	case *plan.Assert:
		return joined(op.Conditions, source), ""
	default:
		return "", ""
	}
}

func describeLookup(node *plan.Node, op *plan.Lookup) (what, how string) {
	if what = op.Name; node.Stage != "lookup" {
		what = "those totals on each row"
	}
	if len(op.Key) == 0 {
		return what, "one row, held in memory"
	}
	return what + by(op.Key), "hash table if it fits in memory, else merge join; settled at run time by size"
}

func joinMethod(node *plan.Node, op *plan.Join) string {
	const large = 1 << 40
	holds := func(sizes [2]int64, side int) bool {
		hashed := optimize.Hashable(node, sizes, runtime.GOMAXPROCS(0), false)
		return hashed != nil && hashed.Inputs[1] == node.Inputs[side]
	}
	var held string
	switch first, second := holds([2]int64{0, large}, 0), holds([2]int64{large, 0}, 1); {
	case first && second:
		held = "either side"
	case first:
		held = "the first side"
	case second:
		held = "the second side"
	case op.Unordered:
		return "merge join: both sides are sorted by key"
	default:
		return "merge join: both sides are sorted by key, as the result must be"
	}
	return "hash join if " + held + " is small, else merge join; settled at run time by size"
}

func describeSort(op *plan.Sort) (what, how string) {
	what = strings.TrimSpace(joined(op.Windows, func(w plan.Window) string { return oneLine(w.Column.Name) }) + " " + sortedBy(op))
	switch {
	case op.Keep > 0 && len(op.Key) > 0:
		return what, fmt.Sprintf("top %d of each key: no more are kept while sorting", op.Keep)
	case op.Keep > 0:
		return what, fmt.Sprintf("top %d: no more are kept while sorting", op.Keep)
	default:
		return what, "shuffle and sort"
	}
}

func sortedBy(op *plan.Sort) string {
	var order []plan.Ordering
	for _, c := range op.Key {
		order = append(order, plan.Ordering{Column: c})
	}
	if order = append(order, op.Order...); len(order) == 0 {
		return "in input order"
	}
	return "by " + joined(order, func(o plan.Ordering) string {
		if o.Descending {
			return oneLine(o.Column.Name) + " desc"
		}
		return oneLine(o.Column.Name)
	})
}

func aggregateMethod(op *plan.Aggregate) string {
	using := func(method aggregate.Method) string {
		calls := slices.DeleteFunc(slices.Clone(op.Calls), func(call *plan.AggregateCall) bool { return aggregate.MethodOf(call) != method })
		return joined(calls, func(call *plan.AggregateCall) string { return oneLine(call.Source) })
	}
	switch sequential, counted := using(aggregate.Sequential), using(aggregate.Counted); {
	case sequential != "":
		return "not combined: every row is shuffled, for " + sequential
	case len(op.Order) > 0:
		return "not combined: every row is shuffled, to be put in order"
	case counted != "":
		return "combined in the map, but each distinct value is shuffled for " + counted
	default:
		return "combined in the map"
	}
}

func by(key plan.Columns) string {
	if len(key) == 0 {
		return ""
	}
	return " by " + names(key)
}

func definition(name string, e *plan.Expr) string {
	if oneLine(name) == source(e) {
		return source(e)
	}
	return name + " = " + source(e)
}

func source(e *plan.Expr) string { return oneLine(e.Source) }

// oneLine joins the lines of an expression that the job spreads over several.
func oneLine(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return strings.Join(lines, " ")
}
