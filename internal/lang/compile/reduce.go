package compile

import (
	"maps"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/aggregate"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

// reduce lowers what follows the join, if there is one.
func (c *compiler) reduce(r *rows, spec *job.Reduce) reduction {
	done := reduction{Reduce: spec, key: r.key, arriving: r.fields}
	if spec.Keep != nil {
		done.keep = c.count("keep", spec.Keep)
	}
	inKeyOrder := len(r.key) == 0 || spec.Join != ""
	var tieBreak []plan.Ordering
	if spec.Distinct {
		tieBreak = c.distinct(r)
	}
	gone := maps.Clone(r.gone)
	for _, entry := range slices.Concat(spec.Aggregate, spec.Window) {
		r.lose([]field{{name: entry.Name.Text}}, "is computed after order, which orders the rows of each key; to order the result, write the step's sort, and its limit for the top rows")
	}
	ordered := &watched{namespace: r}
	order := c.orderings(ordered, "order", spec.Order)
	done.orderUses = ordered.found
	r.gone = gone
	fullOrder := slices.Concat(order, tieBreak)

	// Aggregates and windows order their rows themselves. But a window must not see the tie break, which would end all ties.
	switch {
	case done.keep > 0:
		c.apply(r, "keep", &plan.Sort{Key: r.key, Order: fullOrder, Keep: done.keep})
	case spec.Aggregate != nil:
	case len(spec.Window) > 0 && len(tieBreak) == 0:
	case len(fullOrder) > 0:
		c.apply(r, "order", &plan.Sort{Key: r.key, Order: fullOrder})
	case !inKeyOrder:
		c.apply(r, "key", &plan.Sort{Key: r.key})
	}
	if spec.Aggregate != nil {
		done.calls = c.aggregate(r, spec, fullOrder)
	} else if len(spec.Window) > 0 {
		done.calls, done.windows = c.windows(r, spec.Window, order)
	}
	done.whereUses = c.filter(r, spec.Where)
	if spec.Select != nil {
		selected := c.compute(r, "select", c.columnList(spec.Select, r, visible(r.fields)))
		r.lose(r.fields, "is not among the columns of select; select it, and list it under the step's drop to leave it out afterwards")
		r.fields, done.selected = selected, selected
	}
	return done
}

// distinct leaves the first of equal rows, in no useful order. It returns the ordering that restores theirs.
func (c *compiler) distinct(r *rows) []plan.Ordering {
	shown := visible(r.fields)
	if len(shown) == 0 {
		c.apply(r, "distinct", &plan.Limit{Rows: 1})
		return nil
	}
	position := c.plan.NewColumn("position", column.IntType)
	c.apply(r, "distinct", &plan.Number{Position: position}, position)
	op := &plan.Aggregate{Key: columnsOf(shown)}
	call := func(function, name string, args ...*plan.Expr) plan.Column {
		resolved, err := aggregate.Resolve(function, args)
		if err != nil { // only for a column that holds a mistake
			return c.newColumn(name, invalid())
		}
		resolved.Column, resolved.Source = c.newColumn(name, args[0]), "distinct"
		op.Calls = append(op.Calls, resolved)
		return resolved.Column
	}
	first := call("min", position.Name, plan.Ref(position))
	r.fields = collect(r.fields, func(f field) field {
		if f.hidden {
			f.expr = plan.Ref(call("minBy", f.name, f.expr, plan.Ref(position)))
		}
		return f
	})
	r.node = c.aggregateNode("distinct", op, r.node)
	return []plan.Ordering{{Column: first}}
}
