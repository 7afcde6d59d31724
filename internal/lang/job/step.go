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
	Maps   []*Map  // at least one: a step without map has an empty one
	Reduce *Reduce // nil if left out
	Sort   []Ordering
	Limit  *int64
	Assert []*Expr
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
}

// Reduce is what a step does with the rows of each key.
type Reduce struct {
	Pos       diag.Pos
	Keys      Keys
	Join      plan.JoinKind // empty for none
	JoinPos   diag.Pos
	Match     *Expr // only with Join
	Distinct  bool
	Order     []Ordering
	Keep      int64    // 0 keeps all
	Aggregate []Column // nil if left out; empty but not nil for aggregate: {}, which gives the keys alone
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
