package optimize

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/window"
	"mrspec/internal/plan"
)

// keepFirstRows tells sorts which of their rows their only reader would drop.
func keepFirstRows(p *plan.Plan) {
	readers := p.Readers()
	for node := range readers {
		switch op := node.Op.(type) {
		case *plan.Loop:
			keepFirstRows(op.Body)
		case *plan.Limit:
			keepFirst(soleSort(node, readers), op.Rows)
		case *plan.Filter:
			if sort := soleSort(node, readers); sort != nil {
				keepFirst(sort, lastRowNumber(op.Condition, node.Inputs[0], sort))
			}
		}
	}
}

// soleSort returns the Sort whose rows reach node one for one, and nothing else; or nil.
func soleSort(node *plan.Node, readers map[*plan.Node]int) *plan.Sort {
	for node = node.Inputs[0]; readers[node] == 1; node = node.Inputs[0] {
		switch op := node.Op.(type) {
		case *plan.Sort:
			return op
		case *plan.Compute:
		default:
			return nil
		}
	}
	return nil
}

func keepFirst(sort *plan.Sort, rows int64) {
	if sort == nil || rows <= 0 || slices.ContainsFunc(sort.Windows, func(w plan.Window) bool { return window.Of(w).LooksAhead }) {
		return
	}
	if sort.Keep == 0 || rows < sort.Keep {
		sort.Keep = rows
	}
}

// lastRowNumber returns the highest rowNumber of sort that the condition lets through, or 0 if it does not say.
func lastRowNumber(condition *plan.Expr, input *plan.Node, sort *plan.Sort) int64 {
	if condition.Kind != plan.Call || len(condition.Args) != 2 {
		return 0
	}
	left, right := condition.Args[0], condition.Args[1]
	if condition.Name == "&&" {
		return max(lastRowNumber(left, input, sort), lastRowNumber(right, input, sort))
	}
	if !right.IsValue() || right.Type != column.IntType || !isRowNumber(left, input, sort) {
		return 0
	}
	switch bound := right.Value.Ints[0]; condition.Name {
	case "<=", "==":
		return bound
	case "<":
		return max(bound, 1) - 1
	default:
		return 0
	}
}

// isRowNumber follows a column back through the nodes that only rename it.
func isRowNumber(e *plan.Expr, node *plan.Node, sort *plan.Sort) bool {
	if e.Kind != plan.ColumnRef {
		return false
	}
	compute, ok := node.Op.(*plan.Compute)
	if !ok {
		return slices.ContainsFunc(sort.Windows, func(w plan.Window) bool { return w.Column.ID == e.Column && window.Of(w).CountsRows })
	}
	if i := slices.IndexFunc(compute.Assignments, func(a plan.Assignment) bool { return a.Column.ID == e.Column }); i >= 0 {
		e = compute.Assignments[i].Expr
	}
	return isRowNumber(e, node.Inputs[0], sort)
}
