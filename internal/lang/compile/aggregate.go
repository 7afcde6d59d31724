package compile

import (
	"bytes"
	"cmp"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/lang/job"
	"mrspec/internal/lang/typecheck"
	"mrspec/internal/plan"
)

func (c *compiler) aggregateNode(stage string, op *plan.Aggregate, from *plan.Node) *plan.Node {
	results := collect(op.Calls, func(call *plan.AggregateCall) plan.Column { return call.Column })
	return c.node(stage, op, slices.Concat(op.Key, results), from)
}

// aggregate leaves r with one row for each key, and returns the calls in the entries.
func (c *compiler) aggregate(r *rows, spec *job.Reduce, order []plan.Ordering) []*plan.AggregateCall {
	entries := spec.Aggregate
	op := &plan.Aggregate{Key: r.key, Order: order}
	groups := rows{key: r.key, fields: slices.Clone(r.fields[:len(r.key)])}
	if spec.Rollup {
		if len(r.key) == 0 {
			c.mistakes.Addf(spec.Keys.Pos("rollup"), "rollup adds totals for the prefixes of the key, but this step has none; write key under map")
		}
		groups.fields = c.rolledKey(groups.fields)
		groups.key = columnsOf(groups.fields[:len(r.key)])
	}
	keyFields := groups.fields
	for _, entry := range entries {
		groups.lose([]field{{name: entry.Name.Text}}, "is not defined yet; an aggregate entry may use only the ones before it")
		r.lose([]field{{name: entry.Name.Text}}, "is an entry of this aggregate, so it cannot stand inside another's call; compute it in an earlier step")
	}
	groups.lose(r.fields, "is not a key, so it has many values here; put it inside an aggregate such as first or sum, or add it to the key")

	inside := c.scope(r, func(call typecheck.GroupCall) *plan.Expr {
		if call.Window != nil || len(call.Args) > 1 {
			return c.refuseGroup(call)
		}
		c.mistakes.Addf(call.Pos, "an aggregate cannot stand inside another; compute %s in an earlier step", call.Name)
		return invalid()
	})
	shared := sharedCalls{}
	outside := c.scope(&groups, func(call typecheck.GroupCall) *plan.Expr {
		if call.Window != nil {
			return c.refuseGroup(call)
		}
		resolved := c.aggregateCall(call, inside, r)
		if resolved == nil {
			return invalid()
		}
		if earlier := shared.earlier(resolved); earlier != nil {
			return plan.Ref(earlier.Column)
		}
		op.Calls = append(op.Calls, resolved)
		return plan.Ref(resolved.Column)
	})
	results := collect(entries, func(entry job.Column) field {
		f := c.defined(entry, outside)
		if !slices.ContainsFunc(keyFields, named(f.name)) {
			groups.fields = append(slices.Clip(groups.fields), f)
		}
		return f
	})

	groups.fields, groups.gone = keyFields, nil
	groups.lose(r.fields, "is gone after aggregate, which leaves only the key and its own entries; to filter by it, write where under map")
	if spec.Rollup {
		groups.node = c.rollUp(op, columnsOf(keyFields), r.node)
	} else {
		groups.node = c.aggregateNode("aggregate", op, r.node)
	}
	groups.gain(c.compute(&groups, "aggregate", results)...)
	*r = groups
	return op.Calls
}

// aggregateCall checks a call, whose arguments belong to scope and read the rows in. It returns nil for a mistake.
func (c *compiler) aggregateCall(call typecheck.GroupCall, scope *typecheck.Scope, in *rows) *plan.AggregateCall {
	args, ok := c.arguments(call.Args, scope)
	for i, arg := range args {
		if i == 0 || call.Aggregate.Compares {
			ok = c.mustVary(arg, cmp.Or(arg.Pos, call.Pos), in) && ok
		}
	}
	if !ok || !c.checkCount(call, args) {
		return nil
	}
	resolved, err := call.Aggregate.Resolve(args)
	if err != nil {
		c.record(call.Pos, err)
		return nil
	}
	if call.Aggregate.Compares {
		c.noteOrdered(args[len(args)-1], call.Pos)
	}
	resolved.Column, resolved.Source = c.plan.NewColumn(diag.Shorten(call.Source), resolved.Column.Type), call.Source
	return resolved
}

// arguments checks the arguments of an aggregate or a window function, and reports whether all are valid.
func (c *compiler) arguments(args []typecheck.Argument, scope *typecheck.Scope) ([]*plan.Expr, bool) {
	ok := true
	exprs := collect(args, func(arg typecheck.Argument) *plan.Expr {
		e := arg.Check(scope)
		ok = ok && e.Kind != plan.Invalid
		return e
	})
	return exprs, ok
}

// sharedCalls holds aggregate calls by their text, so that a repeated one is computed once.
type sharedCalls map[string]*plan.AggregateCall

// earlier returns a call that equals this one, or else notes this one and returns nil.
// Equal text is not enough: a window entry or an expression's own let can give a name a new meaning.
func (s sharedCalls) earlier(call *plan.AggregateCall) *plan.AggregateCall {
	if other := s[call.Source]; other != nil && other.Fraction == call.Fraction && slices.EqualFunc(other.Args, call.Args, equal) {
		return other
	}
	s[call.Source] = call
	return nil
}

// equal reports whether two expressions are the same but for their spelling and place.
func equal(a, b *plan.Expr) bool {
	seen := map[[2]*plan.Expr]bool{} // parts are shared, and the first difference ends the search
	var compare func(a, b *plan.Expr) bool
	compare = func(a, b *plan.Expr) bool {
		if a == b || seen[[2]*plan.Expr{a, b}] {
			return true
		}
		seen[[2]*plan.Expr{a, b}] = true
		return a.Kind == b.Kind && a.Type == b.Type && a.Column == b.Column && a.Name == b.Name && a.Func == b.Func && a.Level == b.Level &&
			(a.Kind != plan.Literal || bytes.Equal(column.AppendJSON(nil, a.Value, 0), column.AppendJSON(nil, b.Value, 0))) &&
			slices.EqualFunc(a.Args, b.Args, compare)
	}
	return compare(a, b)
}
