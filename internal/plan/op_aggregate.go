package plan

import (
	"cmp"
	"slices"
)

// Aggregate gives one row for each key, in ascending order; without a key, exactly one row.
// It passes on Key and makes the columns of Calls, which see the rows of a key by Order and then in input order.
type Aggregate struct {
	Key   Columns
	Order []Ordering
	Calls []*AggregateCall
	// Scattered lets several workers reduce a key's profiles. The key then has several rows: each call has its result
	// in one, and that of no rows in the others.
	Scattered bool
}

// Traits implements Op.
func (*Aggregate) Traits() Traits { return Traits{} }

// Reads implements Op.
func (op *Aggregate) Reads() []ColumnID {
	var exprs []*Expr
	for _, call := range op.Calls {
		exprs = append(exprs, call.Args...)
	}
	return slices.Concat(op.Key.IDs(), orderIDs(op.Order), Reads(exprs...))
}

// Describe implements Op.
func (op *Aggregate) Describe() string {
	return cmp.Or(listed(op.Calls, (*AggregateCall).Describe), "one row") + by(op.Key)
}

// Prune implements Op.
func (op *Aggregate) Prune(d Demand) (Op, bool) {
	pruned := *op
	pruned.Calls = slices.DeleteFunc(slices.Clone(op.Calls), func(c *AggregateCall) bool { return !d.Columns[c.Column.ID] })
	seesOrder := slices.ContainsFunc(pruned.Calls, d.SeesOrder)
	if !seesOrder {
		pruned.Order = nil
	}
	return &pruned, seesOrder
}

// AggregateCall is one use of an aggregate function.
type AggregateCall struct {
	Column   Column // the result
	Name     string
	Args     []*Expr
	Fraction float64 // of quantile and median
	Source   string  // as the job spells it, for messages
}

// Describe returns the call as the job spells it.
func (call *AggregateCall) Describe() string { return oneLine(cmp.Or(call.Source, call.Name)) }
