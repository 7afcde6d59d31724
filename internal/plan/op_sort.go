package plan

import (
	"slices"
	"strings"
)

// Sort orders rows by Key and then by Order, stably. It keeps the first Keep rows of each key, and adds Windows.
type Sort struct {
	Key     Columns
	Order   []Ordering
	Keep    int64 // 0 keeps all
	Windows []Window
	// WholeKeys has one task give all the rows of a key, for a Pipe.
	WholeKeys bool
}

// Traits implements Op.
func (op *Sort) Traits() Traits { return Traits{Carries: len(op.Windows) == 0} }

// Reads implements Op.
func (op *Sort) Reads() []ColumnID {
	ids := append(op.Key.IDs(), orderIDs(op.Order)...)
	for _, w := range op.Windows {
		ids = append(ids, w.Reads()...)
	}
	return ids
}

// Describe implements Op.
func (op *Sort) Describe() string {
	var order []string
	for _, c := range op.Key {
		order = append(order, oneLine(c.Name))
	}
	for _, o := range op.Order {
		if o.Descending {
			order = append(order, oneLine(o.Column.Name)+" desc")
		} else {
			order = append(order, oneLine(o.Column.Name))
		}
	}
	windows := listed(op.Windows, func(w Window) string { return oneLine(w.Column.Name) })
	if len(order) == 0 {
		return strings.TrimSpace(windows + " in input order")
	}
	return strings.TrimSpace(windows + " by " + strings.Join(order, ", "))
}

// Prune implements Op.
func (op *Sort) Prune(d Demand) (Op, bool) {
	pruned, used := *op, d.Of(d.Node.Columns).IDs()
	pruned.Windows = nil
	for _, w := range slices.Backward(op.Windows) {
		if slices.Contains(used, w.Column.ID) {
			pruned.Windows, used = append(pruned.Windows, w), append(used, w.Reads()...)
		}
	}
	slices.Reverse(pruned.Windows)
	sorted := (&Sort{Key: op.Key, Order: op.Order}).Reads()
	onlySorts := len(pruned.Windows) == 0 && op.Keep == 0 && !op.WholeKeys
	if onlySorts && (!d.Ordered || len(sorted) == 0) {
		return nil, d.Ordered
	}
	// If the sort decides on every column that is used, tied rows are equal and their order cannot be seen.
	tiesDiffer := slices.ContainsFunc(used, func(id ColumnID) bool {
		return d.Node.Inputs[0].Columns.Index(id) >= 0 && !slices.Contains(sorted, id)
	})
	return &pruned, tiesDiffer
}

// Ordering is one column to sort by. Null comes last in both directions.
type Ordering struct {
	Column     Column
	Descending bool
}

func orderIDs(order []Ordering) []ColumnID {
	ids := make([]ColumnID, len(order))
	for i, o := range order {
		ids[i] = o.Column.ID
	}
	return ids
}

// Window is a column computed along the rows of each key. Its expressions may read the Sort's earlier windows.
type Window struct {
	Column    Column
	Name      string         // names its entry, which window.Of returns
	Arg       *Expr          // of lag and lead
	Aggregate *AggregateCall // of running and moving
	Count     int64          // rows for lag, lead and moving, or units if there is a Unit
	Unit      string         // moving along the Sort's first Order column, such as "day"
}

// Reads returns the columns that the window's expressions read.
func (w Window) Reads() []ColumnID {
	if w.Aggregate != nil {
		return Reads(w.Aggregate.Args...)
	}
	return Reads(w.Arg)
}
