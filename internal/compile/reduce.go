package compile

import (
	"slices"

	"mrspec/internal/aggregate"
	"mrspec/internal/check"
	"mrspec/internal/column"
	"mrspec/internal/diag"
	"mrspec/internal/job"
	"mrspec/internal/plan"
)

// reduce lowers what follows the join, if there is one.
func (c *compiler) reduce(r *rows, spec *job.Reduce) {
	inKeyOrder := len(r.key) == 0 || spec.Join != ""
	var tieBreak []plan.Ordering
	if spec.Distinct {
		tieBreak = c.distinct(r)
	}
	order := c.orderings(r, "order", spec.Order)
	fullOrder := slices.Concat(order, tieBreak)

	// Aggregates and windows order their rows themselves. But a window must not see the tie break, which would end all ties.
	switch {
	case spec.Keep > 0:
		c.apply(r, "keep", &plan.Sort{Key: r.key, Order: fullOrder, Keep: spec.Keep})
	case spec.Aggregate != nil:
	case len(spec.Window) > 0 && len(tieBreak) == 0:
	case len(fullOrder) > 0:
		c.apply(r, "order", &plan.Sort{Key: r.key, Order: fullOrder})
	case !inKeyOrder:
		c.apply(r, "key", &plan.Sort{Key: r.key})
	}
	if spec.Aggregate != nil {
		c.aggregate(r, spec.Aggregate, fullOrder)
	} else if len(spec.Window) > 0 {
		c.windows(r, spec.Window, order)
	}
	c.filter(r, spec.Where)
	if spec.Select != nil {
		selected := c.compute(r, "select", c.columnList(spec.Select, r, visible(r.fields)))
		r.lose(r.fields, "is not among the columns of select; select it, and list it under the step's drop to leave it out afterwards")
		r.fields = selected
	}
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

func (c *compiler) aggregateNode(stage string, op *plan.Aggregate, from *plan.Node) *plan.Node {
	results := collect(op.Calls, func(call *plan.AggregateCall) plan.Column { return call.Column })
	return c.node(stage, op, slices.Concat(op.Key, results), from)
}

func (c *compiler) aggregate(r *rows, entries []job.Column, order []plan.Ordering) {
	op := &plan.Aggregate{Key: r.key, Order: order}
	groups := rows{key: r.key, fields: slices.Clone(r.fields[:len(r.key)])}
	for _, entry := range entries {
		groups.lose([]field{{name: entry.Name.Text}}, "is defined by this aggregate, and is visible only from reduce's where on; repeat its expression, or use it in select")
	}
	groups.lose(r.fields, "is not a key, so it has many values here; put it inside an aggregate such as first or sum, or add it to the key")

	inside := c.scope(r, func(call check.GroupCall) *plan.Expr {
		if !aggregate.Is(call.Name) || len(call.Args) > 1 {
			return c.refuseGroup(call)
		}
		c.mistakes.Addf(call.Pos, "an aggregate cannot stand inside another; compute %s in an earlier step", call.Name)
		return invalid()
	})
	shared := map[string]*plan.Expr{}
	outside := c.scope(&groups, func(call check.GroupCall) *plan.Expr {
		if !aggregate.Is(call.Name) {
			return c.refuseGroup(call)
		}
		if shared[call.Source] == nil {
			resolved := c.aggregateCall(call, inside)
			if resolved == nil {
				return invalid()
			}
			op.Calls, shared[call.Source] = append(op.Calls, resolved), plan.Ref(resolved.Column)
		}
		return shared[call.Source]
	})
	results := collect(entries, func(entry job.Column) field {
		return field{name: entry.Name.Text, expr: c.expression(entry.Expr, outside), pos: entry.Name.Pos, listed: true}
	})

	groups.gone = nil
	groups.lose(r.fields, "is gone after aggregate, which leaves only the key and its own entries")
	groups.node = c.aggregateNode("aggregate", op, r.node)
	for _, f := range c.compute(&groups, "aggregate", results) {
		groups.gain(f)
	}
	*r = groups
}

// gain adds a field, which takes its name from any earlier one. It reports whether there was one.
func (r *rows) gain(f field) (shadows bool) {
	r.fields = append(collect(r.fields, func(earlier field) field {
		if named(f.name)(earlier) {
			earlier.shadowed, shadows = true, true
		}
		return earlier
	}), f)
	return shadows
}

// aggregateCall checks a call, whose arguments belong to scope. It returns nil for a mistake.
func (c *compiler) aggregateCall(call check.GroupCall, scope *check.Scope) *plan.AggregateCall {
	args, ok := c.arguments(call.Args, scope)
	if !ok {
		return nil
	}
	resolved, err := aggregate.Resolve(call.Name, args)
	if err != nil {
		c.record(call.Pos, err)
		return nil
	}
	switch call.Name {
	case "min", "max", "minBy", "maxBy":
		c.warnOfTextOrder(args[len(args)-1], call.Pos)
	}
	resolved.Column, resolved.Source = c.plan.NewColumn(diag.Shorten(call.Source), resolved.Column.Type), call.Source
	return resolved
}

// arguments checks the arguments of an aggregate or a window function, and reports whether all are valid.
func (c *compiler) arguments(args []check.Argument, scope *check.Scope) ([]*plan.Expr, bool) {
	ok := true
	exprs := collect(args, func(arg check.Argument) *plan.Expr {
		e := arg.Check(scope)
		c.warnOfTraps(e)
		ok = ok && e.Kind != plan.Invalid
		return e
	})
	return exprs, ok
}
