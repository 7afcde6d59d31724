package plan

import (
	"fmt"
	"slices"
)

// Assert passes its rows on once it has seen them all. It fails with every check that some row does not pass.
type Assert struct {
	Checks  []Check
	MinRows int64
	Shown   Columns // the row as the message shows it
	Place   Columns // those of a Locate, or empty if the rows still know where they stand
}

// Check is a condition that must be true for every row.
type Check struct {
	Condition *Expr
	Source    string // as the message names it
	Refers    bool   // to another table, so a sample of that would fail it
}

// Conditions returns those of the checks.
func (op *Assert) Conditions() []*Expr {
	conditions := make([]*Expr, len(op.Checks))
	for i, check := range op.Checks {
		conditions[i] = check.Condition
	}
	return conditions
}

// Traits implements Op.
func (*Assert) Traits() Traits { return Traits{Carries: true, Checks: true} }

// Reads implements Op.
func (op *Assert) Reads() []ColumnID {
	return append(Reads(op.Conditions()...), slices.Concat(op.Shown, op.Place).IDs()...)
}

// Describe implements Op.
func (op *Assert) Describe() string {
	checks := op.Checks
	if op.MinRows > 0 {
		checks = append(slices.Clip(checks), Check{Source: fmt.Sprint("min_rows: ", op.MinRows)})
	}
	return listed(checks, func(check Check) string { return oneLine(check.Source) })
}

// Prune implements Op.
func (op *Assert) Prune(Demand) (Op, bool) { return op, true }

// Locate adds each row's file and line, which it would forget when it is stored. The line is 0 if it has none.
type Locate struct{ Place Columns }

// Traits implements Op.
func (*Locate) Traits() Traits { return Traits{RowByRow: true, Carries: true} }

// Reads implements Op.
func (*Locate) Reads() []ColumnID { return nil }

// Describe implements Op.
func (*Locate) Describe() string { return "" }

// Prune implements Op.
func (op *Locate) Prune(d Demand) (Op, bool) { return op, d.Ordered }

// Require passes its rows on, and fails at the first for which a lookup has found no match.
type Require struct {
	Lookup string
	Found  Column  // null without a match
	Key    Columns // under the names that the table gives them
}

// Traits implements Op.
func (*Require) Traits() Traits { return Traits{Carries: true} }

// Reads implements Op.
func (op *Require) Reads() []ColumnID { return append(op.Key.IDs(), op.Found.ID) }

// Describe implements Op.
func (op *Require) Describe() string { return "fail if " + op.Lookup + " has no match" }

// Prune implements Op.
func (op *Require) Prune(d Demand) (Op, bool) { return op, d.Ordered }
