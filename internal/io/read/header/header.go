// Package header finds the header among the first rows of a file or sheet, and matches fields to its columns.
package header

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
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

// NameOf returns the name that a field has in a header.
func NameOf(f plan.Field) string { return cmp.Or(f.Header, f.Column.Name) }

// FieldError is a field that a file does not have. It is a mistake in the job if the first file shows it.
type FieldError struct {
	error
	Field plan.Field
}

// NewFieldError blames a field for a failure.
func NewFieldError(err error, f plan.Field) FieldError { return FieldError{err, f} }

// PlaceFields finds the cell of each of the source's fields.
func PlaceFields(src *source.File, t *Table) error {
	index := indexNames(t.Names)
	for i, f := range src.Stored {
		needed := len(t.Cells) < len(src.Fields) && src.Fields[len(t.Cells)].Column == f.Column
		place, err := t.place(src, index, f, i)
		if err != nil && (needed || f.Declared) {
			return FieldError{src.Errorf("%w", err), f}
		}
		t.Stored = append(t.Stored, place)
		if needed {
			t.Cells = append(t.Cells, place)
		}
	}
	in := src.Input
	if (!in.Declared || in.Rest) && in.CarriedWhole && !src.Peek && len(src.Fields) == len(src.Stored) {
		return refuseNewColumns(src, t)
	}
	return nil
}

func (t *Table) place(src *source.File, index nameIndex, f plan.Field, position int) (int, error) {
	switch {
	case t.Header < 0 && f.Number == 0:
		return position, nil
	case t.Header >= 0 && f.Number > len(t.Names) && mayLack(src, f):
		return -1, nil
	case t.Header >= 0 && f.Number > len(t.Names):
		return -1, fmt.Errorf("field %s is column %d, but the header has only %d: %s",
			diag.Quote(f.Column.Name), f.Number, len(t.Names), diag.Choices(t.Names))
	case f.Number > 0:
		return f.Number - 1, nil
	}
	name := NameOf(f)
	matches := index.find(name)
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return -1, fmt.Errorf("both %s and %s could be field %s; give the field a column that is spelled exactly",
			diag.Quote(t.Names[matches[0]]), diag.Quote(t.Names[matches[1]]), diag.Quote(f.Column.Name))
	case mayLack(src, f):
		return -1, nil
	case !f.Declared:
		return -1, fmt.Errorf("there is no column %s, which the input's first file has; the columns found are %s",
			diag.Quote(name), diag.Choices(t.Names))
	default:
		return -1, fmt.Errorf("there is no column %s; the columns found are %s (%s)",
			diag.Quote(name), diag.Choices(t.Names), t.missingColumnAdvice(src))
	}
}

func mayLack(src *source.File, f plan.Field) bool { return f.Optional && src.Takes("optional") }

func (t *Table) missingColumnAdvice(src *source.File) string {
	advice := "give the field a column"
	if src.Takes("optional") {
		advice += ", or optional: true if only some files have it"
	}
	if src.Takes("sheet") {
		advice += ", or choose another sheet"
	}
	if src.Takes("delimiter") && len(t.Names) == 1 {
		advice = "the header is one cell, so check delimiter and quote; " + advice
	}
	if src.Takes("header") {
		advice += ", or set header: false if the file has no header"
	}
	return advice
}

// refuseNewColumns keeps a job that takes whole rows from losing the columns that only a later file has.
func refuseNewColumns(src *source.File, t *Table) error {
	known := make([]bool, len(t.Names))
	for _, place := range t.Stored {
		if 0 <= place && place < len(known) {
			known[place] = true
		}
	}
	for i, name := range t.Names[:t.Named] {
		if _, inFolder := source.FolderValue(src.Info.Partitions, source.StringField(name)); !known[i] && !inFolder {
			return src.Errorf("column %s is not in the input's first file; list the columns to read under fields, without rest", diag.Quote(name))
		}
	}
	return nil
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

// Check checks the fields of a format that has a header unless told otherwise.
func Check(in *plan.Input, mistakes *diag.List) {
	for _, f := range in.Fields {
		if f.Declared && f.Header != "" && !HasHeader(in) {
			mistakes.Addf(f.Pos, "column %s is a name, but header is false; give the column's number, from 1", diag.Quote(f.Header))
		}
		if f.Number > MaxColumns {
			mistakes.Addf(f.Pos, "column %d is past the limit of %d columns", f.Number, MaxColumns)
		}
	}
}

// MatchNames matches the fields to the columns of a format that stores their names apart from the rows.
func MatchNames(src *source.File, names []string) (*Table, error) {
	t := &Table{Names: ColumnNames(names), Named: len(names)}
	return t, PlaceFields(src, t)
}
