package compile

import (
	"cmp"
	"slices"

	"mrspec/internal/base/diag"
	"mrspec/internal/expr/env"
	"mrspec/internal/lang/job"
	"mrspec/internal/lang/typecheck"
	"mrspec/internal/plan"
)

// round is one pass over the rows of each key: first the aggregates of the whole key, then the windows along it.
// Another round is needed only for a whole-key aggregate of something that this one makes.
type round struct {
	totals  []*plan.AggregateCall
	windows []plan.Window
}

// windower hoists the calls in window entries into rounds, which leaves each entry a plain expression.
type windower struct {
	c      *compiler
	rows   *rows
	order  []plan.Ordering
	scope  *typecheck.Scope
	rounds []round
	madeIn map[plan.ColumnID]int // the round that makes a column
	shared sharedCalls
}

// windows adds the entries to r, and returns the calls in them.
func (c *compiler) windows(r *rows, entries []job.Column, order []plan.Ordering) (totals []*plan.AggregateCall, along []plan.Window) {
	w := &windower{c: c, rows: r, order: order, rounds: make([]round, 1), madeIn: map[plan.ColumnID]int{}, shared: sharedCalls{}}
	w.scope = c.scope(r, w.call)
	for _, entry := range entries {
		r.lose([]field{{name: entry.Name.Text}}, "is not defined yet; a window entry may use only the ones before it")
	}
	for _, entry := range entries {
		r.gain(c.defined(entry, w.scope))
	}
	for _, round := range w.rounds {
		totals, along = append(totals, round.totals...), append(along, round.windows...)
		if len(round.totals) > 0 {
			c.attachTotals(r, round.totals, order)
		}
		if len(round.windows) > 0 {
			made := collect(round.windows, func(w plan.Window) plan.Column { return w.Column })
			c.apply(r, "window", &plan.Sort{Key: r.key, Order: order, Windows: round.windows}, made...)
		}
	}
	if len(along) == 0 && len(r.key)+len(order) > 0 {
		c.apply(r, "order", &plan.Sort{Key: r.key, Order: order})
	}
	r.fields = c.compute(r, "window", r.fields)
	return totals, along
}

// attachTotals gives each row the aggregates of its whole key.
func (c *compiler) attachTotals(r *rows, calls []*plan.AggregateCall, order []plan.Ordering) {
	totals := c.aggregateNode("window", &plan.Aggregate{Key: r.key, Order: order, Calls: calls}, r.node)
	results := totals.Columns[len(r.key):]
	var tableKey plan.Columns
	if len(r.key) > 0 {
		rename := &plan.Compute{}
		tableKey = collect(r.key, func(col plan.Column) plan.Column { return c.assign(rename, fieldOf(col)).column() })
		totals = c.node("window", rename, slices.Concat(tableKey, results), totals)
	}
	op := &plan.Lookup{Name: "window", Key: r.key, TableKey: tableKey, NullsMatch: true}
	c.attach(r, "window", op, totals, results...)
}

func (w *windower) call(call typecheck.GroupCall) *plan.Expr {
	if call.Aggregate != nil {
		return w.total(call)
	}
	resolved, ok := w.resolve(call)
	if !ok {
		return invalid()
	}
	if len(w.order) == 0 && call.Window.NeedsOrder {
		w.c.mistakes.Addf(call.Pos, "without an order all rows tie, so %s would give each the same place; "+
			"write order under reduce, or rowNumber() to number the rows as they arrive", call.Name)
		return invalid()
	}
	resolved.Column = w.c.plan.NewColumn(diag.Shorten(call.Source), resolved.Column.Type)
	round := w.place(resolved.Column, max(w.lastRound(windowArgs(resolved)), 0))
	round.windows = append(round.windows, resolved)
	if call.Window.Formula != "" {
		return w.formula(call, resolved)
	}
	return plan.Ref(resolved.Column)
}

// formula gives a function that follows from a row's place and the number of its key's rows, so that no rows are held for it.
func (w *windower) formula(call typecheck.GroupCall, place plan.Window) *plan.Expr {
	count := w.c.internalCall("count")
	count.Source = "count()"
	values := map[string]*plan.Expr{"place": plan.Ref(place.Column), "rows": w.shareTotal(count), "n": plan.Int(place.Count)}
	scope := &typecheck.Scope{Functions: env.Standard(), Column: func(_, name string, _ diag.Pos) *plan.Expr { return values[name] }}
	e := typecheck.Expression(typecheck.Text{Source: call.Window.Formula, Pos: func(int, int) diag.Pos { return call.Pos }}, scope, &w.c.mistakes)
	e.Source = call.Source
	return e
}

func windowArgs(w plan.Window) []*plan.Expr {
	if w.Aggregate != nil {
		return w.Aggregate.Args
	}
	return []*plan.Expr{w.Arg}
}

func (w *windower) total(call typecheck.GroupCall) *plan.Expr {
	resolved := w.c.aggregateCall(call, w.scope, w.rows)
	if resolved == nil {
		return invalid()
	}
	return w.shareTotal(resolved)
}

func (w *windower) shareTotal(resolved *plan.AggregateCall) *plan.Expr {
	if earlier := w.shared.earlier(resolved); earlier != nil {
		return plan.Ref(earlier.Column)
	}
	round := w.place(resolved.Column, w.lastRound(resolved.Args)+1)
	round.totals = append(round.totals, resolved)
	return plan.Ref(resolved.Column)
}

// lastRound returns the last round that makes a column which exprs read, or -1.
func (w *windower) lastRound(exprs []*plan.Expr) int {
	last := -1
	for _, id := range plan.Reads(exprs...) {
		if index, made := w.madeIn[id]; made {
			last = max(last, index)
		}
	}
	return last
}

func (w *windower) place(col plan.Column, index int) *round {
	if index == len(w.rounds) {
		w.rounds = append(w.rounds, round{})
	}
	w.madeIn[col.ID] = index
	return &w.rounds[index]
}

func (w *windower) resolve(call typecheck.GroupCall) (plan.Window, bool) {
	if !call.Window.Framed {
		args, ok := w.c.arguments(call.Args, w.scope)
		if !ok || len(args) > 0 && !w.c.mustVary(args[0], cmp.Or(args[0].Pos, call.Pos), w.rows) {
			return plan.Window{}, false
		}
		resolved, err := call.Window.Resolve(nil, args, w.order)
		w.c.record(call.Pos, err)
		return resolved, err == nil
	}
	framed := w.framedAggregate(call)
	rest, ok := w.c.arguments(call.Args[min(1, len(call.Args)):], w.scope)
	if framed == nil || !ok || len(w.order) > 0 && w.c.invalid[w.order[0].Column.ID] {
		return plan.Window{}, false
	}
	resolved, err := call.Window.Resolve(framed, rest, w.order)
	w.c.record(call.Pos, err)
	return resolved, err == nil
}

// framedAggregate returns the aggregate that is the first argument of running or moving, or nil for a mistake.
func (w *windower) framedAggregate(frame typecheck.GroupCall) *plan.AggregateCall {
	if len(frame.Args) > 0 {
		var framed *plan.AggregateCall
		scope := *w.scope
		scope.Group = func(call typecheck.GroupCall) *plan.Expr {
			if call.Window != nil {
				return w.call(call)
			}
			framed = w.c.aggregateCall(call, w.scope, w.rows)
			if framed == nil {
				return invalid()
			}
			return plan.Ref(framed.Column)
		}
		e := frame.Args[0].Check(&scope)
		if e.Kind == plan.Invalid {
			return nil
		}
		if framed != nil && e.Kind == plan.ColumnRef && e.Column == framed.Column.ID {
			return framed
		}
	}
	w.c.mistakes.Addf(frame.Pos, "the first argument of %s must be one aggregate, such as sum(x); do any arithmetic inside that, or around %[1]s", frame.Name)
	return nil
}
