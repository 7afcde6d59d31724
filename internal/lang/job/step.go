package job

import (
	"slices"

	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

// Step is an entry of steps.
type Step struct {
	Name   Name
	Keys   Keys
	Loop   *Loop   // if set, the step has no map, reduce or pipe
	Maps   []*Map  // at least one: a step without map has an empty one
	Reduce *Reduce // nil if left out
	Pipe   *Pipe
	Sort   []Ordering
	Limit  *Count
	Assert []Assertion
	Drop   []Name
	Broken bool
}

// Keys lists the keys of a mapping as they are written, which need not be the order in which they run.
type Keys []Name

func (k Keys) index(key string) int {
	return slices.IndexFunc(k, func(n Name) bool { return n.Text == key })
}

// Before reports whether both keys are written, and in this order.
func (k Keys) Before(first, second string) bool {
	return k.index(first) >= 0 && k.index(first) < k.index(second)
}

// Pos returns the place of a key that is written.
func (k Keys) Pos(key string) diag.Pos { return k[k.index(key)].Pos }

// Map is one side of a step.
type Map struct {
	Pos     diag.Pos
	Keys    Keys
	From    Name
	Tag     Name
	Let     []Column
	Lookups []Lookup
	Unpivot *Unpivot
	Explode []Column // in order: each may use the ones before it
	Where   *Expr
	Key     []Column
	Value   []Column // nil if left out; empty but not nil for value: []
}

// Lookup is an entry of a map's lookup.
type Lookup struct {
	Name Name
	From Name
	Key  []Column // Name is a column of From, and Expr is over the map's row

	Where   *Expr // over the rows of From
	Missing Missing
}

// Missing says what becomes of a row that a lookup has no match for.
type Missing string

// The choices of missing.
const (
	KeepMissing Missing = "keep"
	DropMissing Missing = "drop"
	FailMissing Missing = "fail"
)

// Unpivot turns columns into rows.
type Unpivot struct {
	Pos             diag.Pos
	Columns, Except []Name // one is nil
	Name, Value     Name
}

// Count is a whole number, or an expression over params that gives one.
type Count struct {
	Value int64
	Expr  *Expr // nil if Value is written
	Least int64
	Pos   diag.Pos
}

// Assertion is an entry of assert. It has a Condition, or any of the others.
type Assertion struct {
	Condition  *Expr
	Unique     []Column
	References *Lookup // without a name
	MinRows    *Count
}

// Loop is steps that run again and again.
type Loop struct {
	Start             Name
	Steps             []*Step // at least one, none of them a loop
	Rounds, MaxRounds *Count
	While             Name // not together with Rounds
}

// Pipe is a program that a step's rows go through.
type Pipe struct {
	Pos    diag.Pos
	Dir    string // of the file that it is written in
	Run    []Name // at least one; they still hold their ${params}
	Env    []Variable
	JSON   bool
	Fields []plan.Field // without IDs; nil if left out
}

// Variable is an entry of a pipe's env.
type Variable struct{ Name, Value Name }

// Reduce is what a step does with the rows of each key.
type Reduce struct {
	Pos       diag.Pos
	Keys      Keys
	Join      plan.JoinKind // empty for none
	JoinPos   diag.Pos
	Match     *Expr // only with Join
	Distinct  bool
	Order     []Ordering
	Keep      *Count
	Aggregate []Column // nil if left out; empty but not nil for aggregate: {}, which gives the keys alone
	Rollup    bool     // only with Aggregate
	Window    []Column // never together with Aggregate
	Where     *Expr
	Select    []Column // nil if left out
}

// Column is a named expression, or in key, value and select also a bare name or "*".
// One list has no name twice, and at most one "*".
type Column struct {
	// Name is the column's name. A bare one is just as written: "price", "unit price" or "tag.price".
	Name Name
	Expr *Expr // nil for a bare name and for "*"
	Star bool
}

// Ordering is one entry of order or sort.
type Ordering struct {
	Expr       *Expr // without the final asc or desc
	Descending bool
}
