package optimize

import (
	"slices"

	"mrspec/internal/plan"
)

// setPrefilters gives each scan a condition that holds for every row that any of its readers keeps.
func setPrefilters(p *plan.Plan) {
	roots := p.Roots()
	nodes, kept := plan.Walk(roots...), keptRows(roots)
	r := renames{origins: map[plan.ColumnID]plan.ColumnID{}, undone: map[*plan.Expr]*plan.Expr{nil: nil}}
	for _, node := range nodes {
		// No condition passes the node that names a lookup's columns, so they are never taken for the row's own.
		if compute, ok := node.Op.(*plan.Compute); ok && kept[node] != nil {
			r.add(compute)
		}
	}
	for _, node := range nodes {
		// A scan that was taken from an optimized plan keeps its own, which its new readers may hide.
		if scan, ok := node.Op.(*plan.Scan); ok && scan.Input.Prefilter == nil {
			scan.Input.Prefilter = r.undo(kept[node])
		}
	}
}

// keptRows returns for each node a condition on the rows that matter, or nil if all may.
func keptRows(roots []*plan.Node) map[*plan.Node]*plan.Expr {
	kept := map[*plan.Node]*plan.Expr{}
	for _, root := range roots {
		kept[root] = nil
	}
	for _, node := range slices.Backward(plan.Walk(roots...)) {
		condition := keptOfFirstInput(node.Op, kept[node])
		for _, input := range node.Inputs {
			switch others, shared := kept[input]; {
			case !shared || condition == nil:
				kept[input] = condition
			case others != nil:
				kept[input] = plan.Condition("||", others, condition)
			}
			condition = nil
		}
	}
	return kept
}

// keptOfFirstInput carries a condition back through the operations that treat each row on its own.
func keptOfFirstInput(op plan.Op, kept *plan.Expr) *plan.Expr {
	if !op.Traits().RowByRow {
		return nil
	}
	filter, filters := op.(*plan.Filter)
	switch {
	case !filters:
		return kept
	case kept == nil:
		return filter.Condition
	default:
		return plan.Condition("&&", filter.Condition, kept)
	}
}

// renames traces the columns that steps hand on unchanged back to where they were made.
type renames struct {
	origins map[plan.ColumnID]plan.ColumnID
	undone  map[*plan.Expr]*plan.Expr // expressions share parts
}

func (r renames) add(compute *plan.Compute) {
	for _, a := range compute.Assignments {
		if a.Expr.Kind == plan.ColumnRef {
			r.origins[a.Column.ID] = r.origin(a.Expr.Column)
		}
	}
}

func (r renames) origin(id plan.ColumnID) plan.ColumnID {
	if origin, renamed := r.origins[id]; renamed {
		return origin
	}
	return id
}

// undo returns a copy of e that reads the original columns.
func (r renames) undo(e *plan.Expr) *plan.Expr {
	if copied, done := r.undone[e]; done {
		return copied
	}
	copied := *e
	copied.Column, copied.Args = r.origin(e.Column), slices.Clone(e.Args)
	for i, arg := range e.Args {
		copied.Args[i] = r.undo(arg)
	}
	r.undone[e] = &copied
	return &copied
}
