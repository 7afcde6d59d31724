package jobtest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"mrspec/internal/base/column"
	"mrspec/internal/io/format/table"
)

const (
	mostDifferences = 20 // a diff ends after this many rows that differ
	lookahead       = 40 // how many rows may be missing or extra before the two sides meet again
	contextRows     = 2  // equal rows shown around a difference
)

// line is a row of a diff.
type line struct {
	mark   string // "-" if only expected, "+" if only given, "" if both
	number int    // from 1, on its own side
	cells  row
}

func matches(want, got row) bool {
	return slices.EqualFunc(want, got, func(w, g string) bool { return w == unlisted || w == g })
}

// summary ends a sentence about a step that gave count rows, of which got are the first.
func summary(want, got []row, count int) string {
	if count != len(want) {
		return fmt.Sprintf("gives %s, not %d", english.Plural(count, "row", ""), len(want))
	}
	// Both sides are put in one order by the columns that the first row lists.
	sorted := func(rows []row) []row {
		return slices.SortedFunc(slices.Values(rows), func(a, b row) int {
			for i, cell := range want[0] {
				if order := strings.Compare(a[i], b[i]); cell != unlisted && order != 0 {
					return order
				}
			}
			return 0
		})
	}
	if slices.EqualFunc(sorted(want), sorted(got), matches) {
		return "gives the expected rows in another order"
	}
	return "gives other rows"
}

// diffRows returns a table of the first differences, or "" if there are none.
func diffRows(names []string, want, got []row) string {
	lines, whole := align(want, got)
	if !slices.ContainsFunc(lines, differs) {
		return ""
	}
	shown := listedColumns(len(names), want)
	header := append([]string{"", "row"}, pick(names, shown)...)
	types := slices.Repeat([]column.Type{column.StringType}, len(header))
	b := column.NewBatch(types)
	add := func(cells ...string) {
		cells = append(cells, make([]string, len(header)-len(cells))...)
		for i, cell := range cells {
			b.Columns[i].AppendString(cell)
		}
		b.Len++
	}
	skipping := false
	for i, l := range lines {
		near := slices.ContainsFunc(lines[max(i-contextRows, 0):min(i+contextRows+1, len(lines))], differs)
		if near {
			add(append([]string{l.mark, strconv.Itoa(l.number)}, pick(l.cells, shown)...)...)
		} else if !skipping {
			add("", "⋮")
		}
		skipping = !near
	}
	text := strings.TrimSuffix(string(table.Append(nil, header, b, table.Options{})), "\n")
	if !whole {
		text += "\nLater differences are left out."
	}
	return text
}

func differs(l line) bool { return l.mark != "" }

// listedColumns returns the places of the columns that some row lists, or of all if none is.
func listedColumns(count int, want []row) []int {
	var all, listed []int
	for i := range count {
		all = append(all, i)
		if slices.ContainsFunc(want, func(r row) bool { return r[i] != unlisted }) {
			listed = append(listed, i)
		}
	}
	if listed == nil {
		return all
	}
	return listed
}

func pick(cells []string, places []int) []string {
	picked := make([]string, len(places))
	for i, place := range places {
		picked[i] = cells[place]
	}
	return picked
}

// align merges the two sides up to mostDifferences, and reports whether those are all.
func align(want, got []row) (lines []line, whole bool) {
	i, j, differences := 0, 0, 0
	for (i < len(want) || j < len(got)) && differences < mostDifferences {
		missing, extra := nextMatch(want[i:], got[j:])
		if missing+extra == 0 {
			lines = append(lines, line{"", j + 1, got[j]})
			i, j = i+1, j+1
		}
		// The sides take turns, so that a changed row stands under what was expected of it.
		for ; missing+extra > 0 && differences < mostDifferences; differences++ {
			if missing > 0 {
				lines = append(lines, line{"-", i + 1, want[i]})
				i, missing = i+1, missing-1
			}
			if extra > 0 {
				lines = append(lines, line{"+", j + 1, got[j]})
				j, extra = j+1, extra-1
			}
		}
	}
	return lines, slices.EqualFunc(want[i:], got[j:], matches)
}

// nextMatch returns the fewest rows to drop from each side for the first ones to match.
// If no match is near, that is one row of each.
func nextMatch(want, got []row) (missing, extra int) {
	for dropped := range lookahead {
		for missing := max(dropped-len(got)+1, 0); missing <= min(dropped, len(want)-1); missing++ {
			if matches(want[missing], got[dropped-missing]) {
				return missing, dropped - missing
			}
		}
	}
	return min(len(want), 1), min(len(got), 1)
}
