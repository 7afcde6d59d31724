package compile

import (
	"slices"

	"mrspec/internal/base/diag"
	"mrspec/internal/expr/aggregate"
	"mrspec/internal/expr/window"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

// reduction is a compiled reduce, with what it takes to tell whether the order of its keys matters.
type reduction struct {
	*job.Reduce
	key      plan.Columns
	keep     int64   // 0 keeps all
	arriving []field // after the join
	optional []field // of those, the ones that an outer join can leave null
	selected []field

	calls                []*plan.AggregateCall // over all rows of a key
	windows              []plan.Window
	orderUses, whereUses []field
}

// grouping returns which of aggregate and window the reduce has, if any, and its entries.
func (r reduction) grouping() (key string, entries []job.Column) {
	if r.Aggregate != nil {
		return "aggregate", r.Aggregate
	}
	return "window", r.Window
}

func (r reduction) onlyKeys(used []field) bool {
	return !slices.ContainsFunc(used, func(f field) bool { return f.expr.Kind != plan.ColumnRef || r.key.Index(f.expr.Column) < 0 })
}

// seesOrder reports whether the order of a key's rows can change a value of the result, or which rows it has.
func (r reduction) seesOrder() bool {
	return r.keep > 0 || len(r.windows) > 0 ||
		slices.ContainsFunc(r.calls, func(call *plan.AggregateCall) bool { return aggregate.Of(call).SeesOrder })
}

func (r reduction) seesArrival() bool { return len(r.Order) == 0 && r.seesOrder() }

func (r reduction) seesRepeats() bool {
	return len(r.windows) > 0 ||
		slices.ContainsFunc(r.calls, func(call *plan.AggregateCall) bool { return !aggregate.Of(call).IgnoresRepeats })
}

func (r reduction) seesLaterRows() bool {
	return len(r.calls) > 0 || slices.ContainsFunc(r.windows, func(w plan.Window) bool { return window.Of(w).LooksAhead })
}

// dropsRows reports whether the result can lack a row that arrives.
func (r reduction) dropsRows() bool {
	return r.Join != "" || r.keep > 0 || r.Aggregate != nil || r.Where != nil
}

// movesRows reports whether the first rows of the result can be others than those that the first arriving rows would give.
func (r reduction) movesRows() bool {
	return r.dropsRows() || r.Distinct || len(r.Order) > 0 || r.seesLaterRows()
}

// alters reports whether the result can have other values in the used columns than the arriving rows have.
func (r reduction) alters(used []field) bool {
	_, renews := redefined(used, slices.Concat(r.Window, r.Select))
	return renews || r.dropsRows()
}

// groupingUses returns the arriving columns that aggregates and window functions read.
func (r reduction) groupingUses() []field {
	var args []*plan.Expr
	for _, call := range r.calls {
		args = append(args, call.Args...)
	}
	for _, w := range r.windows {
		args = append(args, windowArgs(w)...)
	}
	read := plan.Reads(args...)
	return slices.DeleteFunc(slices.Clone(r.arriving), func(f field) bool { return !slices.Contains(read, f.expr.Column) })
}

// checkReduceKeys refuses the first key of a reduce that reads one way and runs another. Mending it often mends the rest.
func (c *compiler) checkReduceKeys(r reduction) {
	before := len(c.mistakes)
	for _, check := range []func(reduction){c.checkKeep, c.checkOrder, c.checkEarlyWhere, c.checkDistinct, c.checkEarlySelect} {
		if len(c.mistakes) == before {
			check(r)
		}
	}
}

func (c *compiler) checkKeep(r reduction) {
	grouping, _ := r.grouping()
	if r.Keys.Before(grouping, "keep") && (r.Aggregate != nil || r.seesLaterRows()) {
		c.runsEarlier(r.Keys, "keep", grouping, "for the top rows of the result, write the step's sort and limit, or keep in a later step",
			"for "+grouping+" to see only the first rows of each key")
	}
}

func (c *compiler) checkOrder(r reduction) {
	if len(r.Order) == 0 {
		return
	}
	pos := r.Keys.Pos("order")
	unseen := r.Aggregate != nil && !r.seesOrder()
	onlyKeys := len(r.orderUses) > 0 && r.onlyKeys(r.orderUses)
	grouping, entries := r.grouping()
	old, isRedefined := redefined(r.orderUses, entries)
	oneRow := r.Aggregate != nil && len(r.key) == 0
	switch {
	case unseen && oneRow, onlyKeys && r.repeatsKeyOrder() && !r.seesOrder():
		c.warnings.Addf(pos, "this order changes nothing; leave it out")
	case onlyKeys:
		c.mistakes.Addf(pos, "order arranges the rows within each key, and those all have the same %s; "+
			"to order the result, write the step's sort; to order the rows of each key, name another column", diag.Quote(r.orderUses[0].name))
	case unseen:
		c.mistakes.Addf(pos, "order arranges the rows of each key before aggregate, and none of these aggregates depends on that; "+
			"to order the result, write the step's sort; otherwise leave order out")
	case isRedefined && r.Keys.Before(grouping, "order") && !oneRow:
		c.runsEarlier(r.Keys, "order", grouping, "to order the result by the new "+diag.Quote(old.name)+", write the step's sort",
			"to order the rows that "+grouping+" sees")
	}
}

// repeatsKeyOrder reports whether order asks for the order that the keys have anyway.
func (r reduction) repeatsKeyOrder() bool {
	for i, o := range r.Order {
		if i >= len(r.key) || o.Descending || o.Expr.Text != r.key[i].Name {
			return false
		}
	}
	return true
}

func (c *compiler) checkEarlyWhere(r reduction) {
	if r.onlyKeys(r.whereUses) { // which keeps or drops a key as a whole, wherever it runs
		return
	}
	const filterFirst = "to filter the rows first, write where under map"
	grouping, _ := r.grouping()
	isOptional := func(f field) bool {
		return slices.ContainsFunc(r.optional, func(other field) bool { return other.tag == f.tag && other.name == f.name })
	}
	switch {
	case r.Keys.Before("where", grouping) && allAmong(r.whereUses, r.arriving):
		c.runsLater(r.Keys, "where", grouping, filterFirst, "to filter the result")
	case r.Keys.Before("where", "keep") && allAmong(r.whereUses, r.arriving):
		c.runsLater(r.Keys, "where", "keep", filterFirst, "to filter the rows that are kept")
	case r.Keys.Before("where", "keep"):
		c.runsLater(r.Keys, "where", "keep", "to keep the first rows that pass, put keep in a later step", "to filter the rows that are kept")
	case r.Keys.Before("where", "join") && slices.ContainsFunc(r.whereUses, isOptional):
		c.runsLater(r.Keys, "where", "join", "to filter one side first, write where under its map", "to filter the joined rows")
	case r.Keys.Before("where", "distinct") && r.Distinct && slices.ContainsFunc(r.whereUses, isUncompared):
		c.runsLater(r.Keys, "where", "distinct", filterFirst, "to filter the distinct rows")
	}
}

// isUncompared reports whether a column can differ between rows that distinct takes for equal.
func isUncompared(f field) bool { return f.hidden && (isMeta(f.name) || f.name == tagColumn) }

func (c *compiler) checkDistinct(r reduction) {
	if !r.Distinct {
		return
	}
	const later = "put distinct in a later step"
	grouping, _ := r.grouping()
	lost, loses := r.unselected()
	switch {
	case r.Keys.Before(grouping, "distinct") && (r.seesRepeats() || loses):
		c.runsEarlier(r.Keys, "distinct", grouping, "for the distinct rows of the result, "+later, "for "+grouping+" to see each row once")
	case r.Keys.Before("keep", "distinct") && r.keep > 1:
		c.runsEarlier(r.Keys, "distinct", "keep", "for the distinct rows among those kept, "+later, "to keep the first distinct rows")
	case r.Keys.Before("order", "distinct") && slices.ContainsFunc(r.orderUses, isUncompared):
		c.runsEarlier(r.Keys, "distinct", "order", "to keep the first of equal rows by this order, "+later, "to keep the first that arrives")
	case loses && r.Aggregate == nil && (r.keep != 1 || r.losesKey()):
		c.mistakes.Addf(r.Keys.Pos("distinct"), "distinct runs before select and also compares %s, which select leaves out, so the result can have equal rows; "+
			"for distinct rows, carry only the wanted columns in the map's value, or %s; to compare all columns, select them and list the unwanted under the step's drop",
			diag.Quote(lost.name), later)
	}
}

func (r reduction) selects(id plan.ColumnID) bool {
	return r.Select == nil || slices.ContainsFunc(r.selected, func(f field) bool { return f.expr.Column == id })
}

func (r reduction) losesKey() bool {
	return slices.ContainsFunc(r.key, func(col plan.Column) bool { return !r.selects(col.ID) })
}

// unselected returns a column that tells the rows apart until select leaves it out.
func (r reduction) unselected() (field, bool) {
	telling := visible(r.arriving)
	if r.Aggregate != nil {
		telling = collect(r.key, fieldOf)
	}
	for _, f := range telling {
		if !r.selects(f.expr.Column) {
			return f, true
		}
	}
	return field{}, false
}

// checkEarlySelect refuses a key that stands below select and uses a column to which select gives a new value.
func (c *compiler) checkEarlySelect(r reduction) {
	grouping, _ := r.grouping()
	for _, later := range []struct {
		key  string
		uses []field
	}{{"order", r.orderUses}, {grouping, r.groupingUses()}, {"where", r.whereUses}} {
		old, isRedefined := redefined(later.uses, r.Select)
		if isRedefined && r.Keys.Before("select", later.key) && !r.keepsAsItIs(old) {
			c.runsEarlier(r.Keys, later.key, "select", "to use the new "+diag.Quote(old.name)+", put "+later.key+" in a later step", "to use the old one")
			return
		}
	}
}

func (r reduction) keepsAsItIs(old field) bool {
	return slices.ContainsFunc(r.selected, func(f field) bool { return f.name == old.name && equal(f.expr, old.expr) })
}

// optionalFields returns the columns of a join's result that are null where their side has no match.
func optionalFields(joined []field, sides []side, kind plan.JoinKind) []field {
	var always string // the side that every row has
	switch kind {
	case plan.Left:
		always = sides[0].tag.Text
	case plan.Right:
		always = sides[len(sides)-1].tag.Text
	case plan.Full:
	default:
		return nil
	}
	return slices.DeleteFunc(slices.Clone(joined), func(f field) bool { return f.tag == "" || f.tag == always })
}
