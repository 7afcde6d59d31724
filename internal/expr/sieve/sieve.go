// Package sieve holds tests that drop rows early: rows that a later filter or join is sure to drop.
//
// A sieve never fails and keeps the order of rows, so it may run anywhere before the work that it comes from,
// as long as nothing between the two can fail on the rows that it drops.
package sieve

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

// Sieve is one test. Its zero value is not valid.
type Sieve struct {
	// Columns is what it reads, under the names that they have where it stands.
	Columns plan.Columns
	// Hint is set if later work drops the rows anyway, so that the sieve may be left out.
	Hint bool
	// Moved is set once it has passed a join or a lookup. Whether it gets that far depends on sizes and memory.
	Moved bool
	// Share is a guess at the part of the rows that pass.
	Share float64

	// It has either a condition, which calls the columns as layout does, or keys.
	condition *plan.Expr
	layout    plan.Columns
	keepsNull bool // rows pass if the condition is null
	keys      *keySet
}

func ofCondition(condition *plan.Expr, available plan.Columns) Sieve {
	var layout plan.Columns
	for _, id := range plan.Reads(condition) {
		layout = append(layout, available[available.Index(id)])
	}
	return Sieve{Columns: layout, Share: Share(condition), condition: condition, layout: layout}
}

// Within reports whether columns has all that s reads.
func (s Sieve) Within(columns plan.Columns) bool {
	return !slices.ContainsFunc(s.Columns, func(c plan.Column) bool { return columns.Index(c.ID) < 0 })
}

// Renamed returns s for a place where each column of from is the one at its place in to.
func (s Sieve) Renamed(from, to plan.Columns) Sieve {
	s.Columns = slices.Clone(s.Columns)
	for i, c := range s.Columns {
		if at := from.Index(c.ID); at >= 0 {
			s.Columns[i] = to[at]
		}
	}
	return s
}

// Narrowed returns a hint that reads only some columns, and passes every row that s does, if there is one.
func (s Sieve) Narrowed(columns plan.Columns) (Sieve, bool) {
	s.Hint = true
	if s.Within(columns) {
		return s, true
	}
	if s.condition == nil || s.keepsNull {
		return Sieve{}, false
	}
	known := map[plan.ColumnID]bool{}
	for i, c := range s.Columns {
		known[s.layout[i].ID] = columns.Index(c.ID) >= 0
	}
	condition := implication{known, map[*plan.Expr]*plan.Expr{}}.of(s.condition)
	if condition == nil {
		return Sieve{}, false
	}
	narrow := ofCondition(condition, s.layout).Renamed(s.layout, s.Columns)
	narrow.Hint, narrow.Moved = true, s.Moved
	return narrow, true
}

// DropsNulls reports whether s drops a row that is null in all its columns, as an unmatched one is.
func (s Sieve) DropsNulls() bool {
	row := column.NewBatch(s.Columns.Types())
	for _, v := range row.Columns {
		v.AppendNull()
	}
	return newTest(s, nil).judge(row.Columns, 1)[0] == 0
}
