// Package header finds the header among the first rows of a file or sheet, and matches fields to its columns.
package header

import (
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/io/read/source"
	"mrspec/internal/plan"
)

// The limits of the search.
const (
	HeaderRows = 100     // the header is among this many rows at the top
	SampleRows = 20      // how many rows under it show whether it is one
	MaxColumns = 100_000 // in a header, or in the first row if there is none
)

// TopRows gives the rows at the top of a file or sheet, blank ones too, counted from 0, and nil past the end.
// A row has one reading for each way to cut it into cells, the preferred one first.
type TopRows func(row int) (readings [][]string)

// Table says where the cells of a file or sheet are.
type Table struct {
	Header  int      // the header's row among the TopRows, or -1 without one; the rows after it are data
	Reading int      // which of that row's readings is the header
	Names   []string // of all columns, each different
	Named   int      // how many columns there are up to the last that has a name in the header
	Cells   []int    // for each of the source's fields, its cell in a row, from 0; -1 if it is optional and the file lacks it
	Stored  []int    // the same for the source's stored fields; -1 if the file lacks one that is not needed
	Guessed bool     // no declared column vouches for the header
}

// HasHeader reports whether a row names the columns, in a format where one does by default.
func HasHeader(in *plan.Input) bool { return in.Header == nil || *in.Header }

// Find finds the header and matches the fields to it. It returns nil if no row has a filled cell.
func Find(src *source.File, top TopRows) (*Table, error) {
	first := NextFilled(top, 0, -1)
	if first < 0 {
		return nil, nil
	}
	t := &Table{Header: -1}
	if HasHeader(src.Input) {
		declared := declaredNames(src)
		t.Header, t.Reading = findHeader(top, first, declared)
		t.Guessed = len(declared) == 0
		if t.Guessed && !src.Input.GuessesHeader {
			if err := (titled{top, first, t.Header, t.Reading}).refuseDoubt(src); err != nil {
				return nil, err
			}
		}
		first = t.Header
	}
	cells := top(first)[t.Reading]
	if len(cells) > MaxColumns {
		return nil, src.Errorf("the first row has %d columns, and the limit is %d", len(cells), MaxColumns)
	}
	if t.Header < 0 {
		cells = make([]string, len(cells))
	}
	t.Names, t.Named = ColumnNames(cells), FilledWidth(cells)
	return t, PlaceFields(src, t)
}

// MayHoldItsName reports whether a row that equals the header can be data, as in a list of words.
func (t *Table) MayHoldItsName(src *source.File) bool {
	return len(t.Names) == 1 && !slices.ContainsFunc(src.Stored, func(f plan.Field) bool { return f.Column.Type != column.StringType })
}

// NextFilled returns the first row from row on with a filled cell, or -1. It stops at limit, unless that is negative.
func NextFilled(top TopRows, row, limit int) int {
	for ; (limit < 0 || row < limit) && top(row) != nil; row++ {
		if readings := top(row); FilledWidth(readings[Widest(readings)]) > 0 {
			return row
		}
	}
	return -1
}

// FilledWidth returns how many cells there are up to the last filled one.
func FilledWidth(cells []string) int {
	for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	return len(cells)
}

// Widest returns the first of the readings with the most cells.
func Widest(readings [][]string) int {
	best := 0
	for i, cells := range readings {
		if len(cells) > len(readings[best]) {
			best = i
		}
	}
	return best
}

// declaredNames returns the names that the header must hold.
func declaredNames(src *source.File) (names []string) {
	for _, f := range src.Stored {
		if f.Declared && f.Number == 0 && !f.Optional {
			names = append(names, NameOf(f))
		}
	}
	return names
}

// findHeader returns the first row that holds all declared columns. If none is declared by name it is
// the first row under the titles; if no row holds all, the one that comes nearest, to be named in the error.
func findHeader(top TopRows, first int, declared []string) (row, reading int) {
	most := 0
	for i := first; len(declared) > 0 && i < max(HeaderRows, first+1) && top(i) != nil; i++ {
		for j, cells := range top(i) {
			if len(cells) > MaxColumns {
				return i, j
			}
			index, held := indexNames(ColumnNames(cells)), 0
			for _, name := range declared {
				if len(index.find(name)) > 0 {
					held++
				}
			}
			if held == len(declared) {
				return i, j
			}
			if held > most {
				most, row, reading = held, i, j
			}
		}
	}
	if most == 0 {
		row = skipTitles(top, first)
		reading = Widest(top(row))
	}
	return row, reading
}

// Survey lists the columns of a file or sheet.
func Survey(src *source.File, top TopRows) (*source.Survey, error) {
	t, err := Find(src, top)
	if err != nil {
		return nil, err
	}
	return ListColumns(src, t), nil
}

// ListColumns lists the columns of a table, which is nil if there are no rows.
func ListColumns(src *source.File, t *Table) *source.Survey {
	if t == nil {
		return &source.Survey{}
	}
	declared := map[int][]plan.Field{}
	width := len(t.Names)
	for i, f := range src.Stored {
		declared[t.Stored[i]] = append(declared[t.Stored[i]], f)
		width = max(width, min(t.Stored[i]+1, MaxColumns))
	}
	result := &source.Survey{}
	for place := range width {
		fields := declared[place]
		if fields == nil && place < len(t.Names) {
			fields = []plan.Field{source.StringField(t.Names[place])}
		}
		for _, f := range fields {
			if t.Header < 0 {
				f.Number = place + 1
			}
			result.Fields = append(result.Fields, f)
		}
	}
	return result
}
