package sheet

import (
	"cmp"
	"fmt"
	"slices"
)

// Merges holds the ranges of a sheet that are merged over several rows.
type Merges struct {
	ranges []merge
	sorted bool
}

// merge is the first column of a merged range, where its value is.
type merge struct{ column, top, bottom int32 }

func compareStarts(a, b merge) int {
	return cmp.Or(cmp.Compare(a.column, b.column), cmp.Compare(a.top, b.top))
}

// Add notes a range by its first column, from 0, and its rows, from 1. The ranges may take an eighth of limit bytes.
func (m *Merges) Add(column, top, bottom int, limit int64) error {
	const mergeBytes, share = 12, 8
	if bottom <= top {
		return nil
	}
	if int64(len(m.ranges)) >= limit/share/mergeBytes {
		return fmt.Errorf("the sheet has more than %d merged cells, which is all that fits in memory; raise --memory, or split the sheet", len(m.ranges))
	}
	m.ranges, m.sorted = append(m.ranges, merge{int32(column), int32(top), int32(bottom)}), false
	return nil
}

// Bottom returns the last row that a cell covers: its own, unless it is merged down.
func (m *Merges) Bottom(column, row int) int {
	if !m.sorted {
		slices.SortFunc(m.ranges, compareStarts)
		m.sorted = true
	}
	if i, found := slices.BinarySearchFunc(m.ranges, merge{column: int32(column), top: int32(row)}, compareStarts); found {
		return int(m.ranges[i].bottom)
	}
	return row
}
