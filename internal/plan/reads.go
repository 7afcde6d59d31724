package plan

import "slices"

// IDs returns the columns' IDs.
func (cs Columns) IDs() []ColumnID {
	ids := make([]ColumnID, len(cs))
	for i, c := range cs {
		ids[i] = c.ID
	}
	return ids
}

func orderIDs(order []Ordering) []ColumnID {
	ids := make([]ColumnID, len(order))
	for i, o := range order {
		ids[i] = o.Column.ID
	}
	return ids
}

// Reads implements Op.
func (*Scan) Reads() []ColumnID { return nil }

// Reads implements Op.
func (*Values) Reads() []ColumnID { return nil }

// Reads implements Op.
func (*Number) Reads() []ColumnID { return nil }

// Reads implements Op.
func (*Limit) Reads() []ColumnID { return nil }

// Reads implements Op.
func (op *Filter) Reads() []ColumnID { return Reads(op.Condition) }

// Reads implements Op.
func (op *Explode) Reads() []ColumnID { return Reads(op.List) }

// Reads implements Op.
func (op *Union) Reads() []ColumnID { return slices.Concat(op.Sources...) }

// Reads implements Op.
func (op *Lookup) Reads() []ColumnID { return slices.Concat(op.Key, op.TableKey).IDs() }

// Reads implements Op.
func (op *Assert) Reads() []ColumnID { return append(Reads(op.Conditions...), op.Shown.IDs()...) }

// Reads implements Op.
func (op *Join) Reads() []ColumnID {
	return append(slices.Concat(op.LeftKey, op.RightKey).IDs(), Reads(op.Match)...)
}

// Reads implements Op.
func (op *Compute) Reads() []ColumnID {
	var exprs []*Expr
	for _, a := range op.Assignments {
		exprs = append(exprs, a.Expr)
	}
	return Reads(exprs...)
}

// Reads implements Op.
func (op *Sort) Reads() []ColumnID {
	ids := append(op.Key.IDs(), orderIDs(op.Order)...)
	for _, w := range op.Windows {
		ids = append(ids, w.Reads()...)
	}
	return ids
}

// Reads returns the columns that the window's expressions read.
func (w Window) Reads() []ColumnID {
	if w.Aggregate != nil {
		return Reads(w.Aggregate.Args...)
	}
	return Reads(w.Arg)
}

// Reads implements Op.
func (op *Aggregate) Reads() []ColumnID {
	var exprs []*Expr
	for _, call := range op.Calls {
		exprs = append(exprs, call.Args...)
	}
	return slices.Concat(op.Key.IDs(), orderIDs(op.Order), Reads(exprs...))
}
