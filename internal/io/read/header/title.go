package header

import (
	"slices"
	"strings"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/read/source"
)

// Without declared columns, only the shape of the first rows tells a title from the top of a narrow table.

// probeRows is how many rows under a header show that it heads a table.
const probeRows = 3

// skipTitles returns the first row with more than its first cell filled, if a table starts there, and else first.
func skipTitles(top TopRows, first int) int {
	for row := first; row >= 0; row = NextFilled(top, row+1, HeaderRows) {
		reading := Widest(top(row))
		if FilledWidth(top(row)[reading]) > 1 && (row == first || (titled{top, first, row, reading}).isPlausible()) {
			return row
		}
	}
	return first
}

// titled takes one reading of a row for the header, and the rows above it for a title.
type titled struct {
	top                    TopRows
	first, header, reading int
}

func (t titled) cells(row int) []string { return t.top(row)[t.reading] }

func (t titled) isPlausible() bool {
	// A lone wide row among narrow ones is a bad row of a table of one column.
	if next := NextFilled(t.top, t.header+1, -1); next >= 0 && len(t.cells(next)) < 2 {
		return false
	}
	if t.isSetApart() {
		return true
	}
	if looksLikeNumber(t.cells(t.header)[0]) {
		return false
	}
	// The format's own delimiter may not stand bare in a value, but any other may.
	return t.reading == 0 || t.isPadded() || t.headsNumbers()
}

// isSetApart reports whether a blank row stands above the header. One empty cell does not count: it is a null.
func (t titled) isSetApart() bool {
	for row := t.first + 1; row < t.header; row++ {
		if cells := t.top(row)[0]; len(cells) != 1 && FilledWidth(cells) == 0 {
			return true
		}
	}
	return false
}

// isPadded reports whether the title has empty cells after it, as a spreadsheet saves it.
func (t titled) isPadded() bool { return len(t.cells(t.first)) > 1 }

// headsNumbers reports whether the header is all names, above rows of its width that hold a number or a date.
func (t titled) headsNumbers() bool {
	header, row := t.cells(t.header), t.header
	for seen := range probeRows {
		row = NextFilled(t.top, row+1, -1)
		if row < 0 && seen > 0 {
			break
		}
		if row < 0 || len(t.cells(row)) != len(header) || !slices.ContainsFunc(t.cells(row), startsAsNumber) {
			return false
		}
	}
	return !slices.ContainsFunc(header, startsAsNumber)
}

func startsAsNumber(text string) bool {
	text = strings.TrimLeft(text, " +-")
	return text != "" && '0' <= text[0] && text[0] <= '9'
}

// isUpperHalf reports whether the header has gaps, as merged cells leave, that the row below it fills.
func (t titled) isUpperHalf() bool {
	lower := titled{t.top, t.first, t.header + 1, t.reading}
	if t.top(lower.header) == nil {
		return false
	}
	above, below := t.cells(t.header), lower.cells(lower.header)
	// A first column often has no name: it is an index.
	if len(above) != len(below) || !slices.Contains(above[1:], "") {
		return false
	}
	for i := range above {
		if above[i] == "" && below[i] == "" {
			return false
		}
	}
	next := NextFilled(t.top, lower.header+1, -1)
	firstMergedDown := below[0] == "" && next >= 0 && t.cells(next)[0] != ""
	return firstMergedDown || lower.headsNumbers()
}

// Doubt refuses a file in which another row may as well be the header.
type Doubt struct {
	error
	TwoRows bool // the header goes on in the next row
}

func (t titled) refuseDoubt(src *source.File) error {
	switch {
	case src.Input.Skip.UnderHeader == 0 && t.isUpperHalf():
		return Doubt{src.Errorf("the header seems to have two rows, and the second has %s; drop that one with skip: {under_header: 1}, "+
			"or declare fields by the names of the row that is the header", diag.Choices(slices.DeleteFunc(slices.Clone(t.cells(t.header+1)), isEmpty))), true}
	case t.header <= t.first, t.isSetApart(), t.isPadded() && t.header == t.first+1:
		return nil
	case t.headsNumbers() && (t.reading == 0 || t.isPadded()):
		return nil
	}
	return Doubt{error: src.Errorf("the header may be %s, or that may be a title above the header %s; drop a title with skip, or declare fields by the names in the header",
		diag.Quote(t.cells(t.first)[0]), diag.Choices(ColumnNames(t.cells(t.header))))}
}

func isEmpty(text string) bool { return text == "" }

// looksLikeNumber is false for codes with a leading zero, which are meant as text.
func looksLikeNumber(text string) bool {
	digits := strings.TrimLeft(strings.TrimSpace(text), "+-")
	if len(digits) > 1 && digits[0] == '0' && digits[1] != '.' && digits[1] != ',' {
		return false
	}
	isDate := strings.Count(digits, ".") > 1 && !strings.Contains(digits, ",")
	return !isDate && strings.ContainsAny(digits, "0123456789") && strings.Trim(digits, "0123456789.,") == ""
}
