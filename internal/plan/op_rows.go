package plan

import (
	"fmt"
	"slices"
)

// Compute adds columns, and passes on its input's. The expressions read only the input's.
type Compute struct{ Assignments []Assignment }

// Traits implements Op.
func (*Compute) Traits() Traits { return Traits{RowByRow: true, Carries: true} }

// Reads implements Op.
func (op *Compute) Reads() []ColumnID {
	var exprs []*Expr
	for _, a := range op.Assignments {
		exprs = append(exprs, a.Expr)
	}
	return Reads(exprs...)
}

// Describe implements Op.
func (op *Compute) Describe() string {
	computed := slices.DeleteFunc(slices.Clone(op.Assignments), func(a Assignment) bool {
		return a.Expr.Kind == ColumnRef || a.Expr.Source == ""
	})
	return listed(computed, func(a Assignment) string { return definition(a.Column.Name, a.Expr) })
}

// Prune implements Op.
func (op *Compute) Prune(d Demand) (Op, bool) {
	kept := slices.DeleteFunc(slices.Clone(op.Assignments), func(a Assignment) bool { return !d.Columns[a.Column.ID] })
	if len(kept) == 0 {
		return nil, d.Ordered
	}
	return &Compute{Assignments: kept}, d.Ordered
}

// Assignment is a column and the expression that gives it.
type Assignment struct {
	Column Column
	Expr   *Expr
}

// Filter keeps the rows for which Condition is true.
type Filter struct{ Condition *Expr }

// Traits implements Op.
func (*Filter) Traits() Traits { return Traits{RowByRow: true, Carries: true} }

// Reads implements Op.
func (op *Filter) Reads() []ColumnID { return Reads(op.Condition) }

// Describe implements Op.
func (op *Filter) Describe() string { return spelling(op.Condition) }

// Prune implements Op.
func (op *Filter) Prune(d Demand) (Op, bool) { return op, d.Ordered }

// Explode repeats each row for every element of List.
type Explode struct {
	List    *Expr
	Element Column
}

// Traits implements Op.
func (*Explode) Traits() Traits { return Traits{RowByRow: true, Carries: true} }

// Reads implements Op.
func (op *Explode) Reads() []ColumnID { return Reads(op.List) }

// Describe implements Op.
func (op *Explode) Describe() string { return definition(op.Element.Name, op.List) }

// Prune implements Op.
func (op *Explode) Prune(d Demand) (Op, bool) { return op, d.Ordered }

// Number adds an int that grows with row order. Its values depend on the splits, so it only serves to sort by.
type Number struct{ Position Column }

// Traits implements Op.
func (*Number) Traits() Traits { return Traits{Carries: true} }

// Reads implements Op.
func (*Number) Reads() []ColumnID { return nil }

// Describe implements Op.
func (*Number) Describe() string { return "" }

// Prune implements Op.
func (op *Number) Prune(d Demand) (Op, bool) {
	if !d.Columns[op.Position.ID] {
		return nil, d.Ordered
	}
	return op, true
}

// Limit keeps the first rows.
type Limit struct{ Rows int64 }

// Traits implements Op.
func (*Limit) Traits() Traits { return Traits{Carries: true} }

// Reads implements Op.
func (*Limit) Reads() []ColumnID { return nil }

// Describe implements Op.
func (op *Limit) Describe() string { return fmt.Sprint(op.Rows) }

// Prune implements Op.
func (op *Limit) Prune(Demand) (Op, bool) { return op, true }
