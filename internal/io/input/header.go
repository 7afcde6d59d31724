package input

import (
	"cmp"
	"fmt"
	"strings"

	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

const (
	headerRows = 100     // the header is among this many rows at the top
	sampleRows = 20      // how many rows show whether a column looks like numbers
	maxColumns = 100_000 // in a header, or in the first row if there is none
)

// topRows gives the rows at the top of a file or sheet, blank ones too, counted from 0, and nil past the end.
// A row has one reading for each way to cut it into cells, the preferred one first.
type topRows func(row int) (readings [][]string)

// table says where the cells of a file or sheet are.
type table struct {
	header  int      // the header's row among the topRows, or -1 without one; the rows after it are data
	reading int      // which of that row's readings is the header
	names   []string // of all columns, each different
	named   int      // how many columns there are up to the last that has a name in the header
	cells   []int    // for each of the source's fields, its cell in a row, from 0
	stored  []int    // the same for the source's stored fields; -1 if the file lacks one that is not needed
	guessed bool     // no declared column vouches for the header
	doubt   string   // a warning, if another row may be the header
}

func hasHeader(in *plan.Input) bool { return in.Header == nil || *in.Header }

// findTable finds the header and matches the fields to it. It returns nil if no row has a filled cell.
func findTable(src *source, top topRows) (*table, error) {
	first := nextFilled(top, 0, -1)
	if first < 0 {
		return nil, nil
	}
	t := &table{header: -1}
	if hasHeader(src.in) {
		declared := declaredNames(src)
		t.header, t.reading = findHeader(top, first, declared)
		if t.guessed = len(declared) == 0; t.guessed {
			t.doubt = titled{top, first, t.header, t.reading}.doubt()
		}
		first = t.header
	}
	cells := top(first)[t.reading]
	if len(cells) > maxColumns {
		return nil, src.errorf("the first row has %d columns, and the limit is %d", len(cells), maxColumns)
	}
	if t.header < 0 {
		cells = make([]string, len(cells))
	}
	t.names, t.named = columnNames(cells), filledWidth(cells)
	return t, placeFields(src, t)
}

// nextFilled returns the first row from row on with a filled cell, or -1. It stops at limit, unless that is negative.
func nextFilled(top topRows, row, limit int) int {
	for ; (limit < 0 || row < limit) && top(row) != nil; row++ {
		if readings := top(row); filledWidth(readings[widest(readings)]) > 0 {
			return row
		}
	}
	return -1
}

// filledWidth returns how many cells there are up to the last filled one.
func filledWidth(cells []string) int {
	for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	return len(cells)
}

// widest returns the first of the readings with the most cells.
func widest(readings [][]string) int {
	best := 0
	for i, cells := range readings {
		if len(cells) > len(readings[best]) {
			best = i
		}
	}
	return best
}

// declaredNames returns the names that the header must hold.
func declaredNames(src *source) (names []string) {
	for _, f := range src.stored {
		if f.Declared && f.Number == 0 {
			names = append(names, headerName(f))
		}
	}
	return names
}

// findHeader returns the first row that holds all declared columns. If none is declared by name it is
// the first row under the titles; if no row holds all, the one that comes nearest, to be named in the error.
func findHeader(top topRows, first int, declared []string) (row, reading int) {
	most := 0
	for i := first; len(declared) > 0 && i < max(headerRows, first+1) && top(i) != nil; i++ {
		for j, cells := range top(i) {
			if len(cells) > maxColumns {
				return i, j
			}
			index, held := indexNames(columnNames(cells)), 0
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
		reading = widest(top(row))
	}
	return row, reading
}

func headerName(f plan.Field) string { return cmp.Or(f.Header, f.Column.Name) }

// fieldError is a field that a file does not have. It is a mistake in the job if the first file shows it.
type fieldError struct {
	error
	field plan.Field
}

func placeFields(src *source, t *table) error {
	index := indexNames(t.names)
	for i, f := range src.stored {
		needed := len(t.cells) < len(src.fields) && src.fields[len(t.cells)].Column == f.Column
		place, err := t.place(src, index, f, i)
		if err != nil && (needed || f.Declared) {
			return fieldError{src.errorf("%w", err), f}
		}
		t.stored = append(t.stored, place)
		if needed {
			t.cells = append(t.cells, place)
		}
	}
	if takesAll := !src.in.Declared || src.in.Rest; takesAll && !src.peek && len(src.fields) == len(src.stored) {
		return refuseNewColumns(src, t)
	}
	return nil
}

func (t *table) place(src *source, index nameIndex, f plan.Field, position int) (int, error) {
	switch {
	case t.header < 0 && f.Number == 0:
		return position, nil
	case t.header >= 0 && f.Number > len(t.names):
		return -1, fmt.Errorf("field %s is column %d, but the header has only %d: %s",
			diag.Quote(f.Column.Name), f.Number, len(t.names), diag.Choices(t.names))
	case f.Number > 0:
		return f.Number - 1, nil
	}
	name := headerName(f)
	matches := index.find(name)
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return -1, fmt.Errorf("both %s and %s could be field %s; give the field a column that is spelled exactly",
			diag.Quote(t.names[matches[0]]), diag.Quote(t.names[matches[1]]), diag.Quote(f.Column.Name))
	case !f.Declared:
		return -1, fmt.Errorf("there is no column %s, which the input's first file has; the columns found are %s",
			diag.Quote(name), diag.Choices(t.names))
	default:
		return -1, fmt.Errorf("there is no column %s; the columns found are %s (%s)",
			diag.Quote(name), diag.Choices(t.names), t.missingColumnAdvice(src))
	}
}

func (t *table) missingColumnAdvice(src *source) string {
	advice := "give the field a column"
	if src.takes("sheet") {
		advice += ", or choose another sheet"
	}
	if src.takes("delimiter") && len(t.names) == 1 {
		advice = "the header is one cell, so check delimiter and quote; " + advice
	}
	if src.takes("header") {
		advice += ", or set header: false if the file has no header"
	}
	return advice
}

// refuseNewColumns keeps a job that takes whole rows from losing the columns that only a later file has.
func refuseNewColumns(src *source, t *table) error {
	known := make([]bool, len(t.names))
	for _, place := range t.stored {
		if place < len(known) {
			known[place] = true
		}
	}
	for i, name := range t.names[:t.named] {
		if _, inFolder := folderValue(src.file.Partitions, stringField(name)); !known[i] && !inFolder {
			return src.errorf("column %s is not in the input'src first file; list the columns to read under fields, without rest", diag.Quote(name))
		}
	}
	return nil
}

// surveyTable lists the columns of a file or sheet, with its first rows.
func surveyTable(src *source, top topRows) (*survey, error) {
	t, err := findTable(src, top)
	if err != nil {
		return nil, err
	}
	return listColumns(src, t, top), nil
}

func listColumns(src *source, t *table, top topRows) *survey {
	if t == nil {
		return &survey{}
	}
	declared := map[int][]plan.Field{}
	width := len(t.names)
	for i, f := range src.stored {
		declared[t.stored[i]] = append(declared[t.stored[i]], f)
		width = max(width, min(t.stored[i]+1, maxColumns))
	}
	result := &survey{}
	if t.doubt != "" {
		result.warning = diag.Escape(src.file.Path) + ": " + t.doubt
	}
	var places []int
	for place := range width {
		fields := declared[place]
		if fields == nil && place < len(t.names) {
			fields = []plan.Field{stringField(t.names[place])}
		}
		for _, f := range fields {
			if t.header < 0 {
				f.Number = place + 1
			}
			result.fields, places = append(result.fields, f), append(places, place)
		}
	}
	for row := t.header + 1; row <= t.header+sampleRows && top(row) != nil; row++ {
		cells, sample := top(row)[t.reading], make([]string, len(places))
		for i, place := range places {
			if place < len(cells) {
				sample[i] = cells[place]
			}
		}
		result.sample = append(result.sample, sample)
	}
	return result
}

// checkTable checks the fields of a format that has a header unless told otherwise.
func checkTable(in *plan.Input, mistakes *diag.List) {
	for _, f := range in.Fields {
		if f.Declared && f.Header != "" && !hasHeader(in) {
			mistakes.Addf(f.Pos, "column %s is a name, but header is false; give the column's number, from 1", diag.Quote(f.Header))
		}
		if f.Number > maxColumns {
			mistakes.Addf(f.Pos, "column %d is past the limit of %d columns", f.Number, maxColumns)
		}
	}
}

// matchNames matches the fields to the columns of a format that stores their names apart from the rows.
func matchNames(src *source, names []string) (*table, error) {
	t := &table{names: columnNames(names), named: len(names)}
	return t, placeFields(src, t)
}
