package draft

import (
	"slices"
	"strings"

	"mrspec/internal/base/lazy"
	"mrspec/internal/expr/cell"
	"mrspec/internal/io/read/total"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// withoutMargins returns the sample without the rows that belong to the header, and without the notes under the table.
func (r sampler) withoutMargins(s *sample, files []storage.File) *sample {
	in := s.in
	if in.Skip.UnderHeader == 0 && in.Sheet != "*" { // other sheets may start with data
		in.Skip.UnderHeader = r.sharedRowsOfHeader(s, files)
	}
	// Other files or sheets may end in data.
	if s.whole && s.files == 1 && s.bad == 0 && in.Sheet != "*" && !in.Skip.HasBottom {
		in.Skip.Bottom = s.rowsOfNotes()
		in.Skip.HasBottom = in.Skip.Bottom > 0
	}
	if in.Skip == s.in.Skip {
		return s
	}
	tried, err := r.read(in)
	if err != nil || tried.bad != s.bad || len(tried.fields) != len(s.fields) {
		return s
	}
	tried.format, tried.endsInNotes = s.format, in.Skip.Bottom != s.in.Skip.Bottom
	return tried
}

// sharedRowsOfHeader is rowsOfHeader if every file has as many, and else 0, since skip would drop data from some.
func (r sampler) sharedRowsOfHeader(s *sample, files []storage.File) int {
	count, in := s.rowsOfHeader(), s.in
	if count == 0 || len(files) < 2 {
		return count
	}
	for _, file := range files {
		in.Paths = []plan.Path{{Text: file.Path}}
		own, err := r.probe().read(in)
		if err != nil {
			return 0
		}
		hasNoData := own.rows == 0 || own.rows == count && slices.Equal(own.row(count-1), s.row(count-1))
		if !hasNoData && own.rowsOfHeader() != count {
			return 0
		}
	}
	return count
}

func (s *sample) row(i int) []string {
	cells := make([]string, len(s.fields))
	for place, f := range s.fields {
		cells[place] = f.cells[i]
	}
	return cells
}

// rowsOfHeader counts the first rows that say something of the columns, and are no data.
func (s *sample) rowsOfHeader() int {
	const most = 3
	for count := min(most, s.rows-1); count > 0; count-- {
		var valued []int
		for i, f := range s.fields {
			if mostlyValues(f.cells[count:]) {
				valued = append(valued, i)
			}
		}
		row := 0
		for row < count && describesColumns(s.row(row), valued) {
			row++
		}
		if row == count {
			return count
		}
	}
	return 0
}

// mostlyValues reports whether numbers or dates are most of the first cells that are filled.
func mostlyValues(cells []string) bool {
	filled := (&field{cells: cells[:min(len(cells), titleRows)]}).values()
	count := len(filled)
	return 2*len(slices.DeleteFunc(filled, isValue)) < count
}

var unitsLabel = lazy.Pattern(`^(?i)units?:?$`)

// describesColumns reports whether a row has dashes, units, or a name for each of the columns that hold numbers or dates.
func describesColumns(row []string, valued []int) bool {
	isRule, hasUnits, hasOthers := len(row) > 0, false, false
	var names []string
	for i, text := range row {
		if isValue(text) {
			return false
		}
		isRule = isRule && len(text) > 1 && strings.Trim(text, "-") == ""
		unit, isValued := strings.Trim(text, "()[]"), slices.Contains(valued, i)
		if isValued && (cell.IsCurrency(unit) || cell.IsMeasure(unit)) {
			hasUnits = true
		} else if strings.Trim(text, "-–—") != "" { // a dash stands for no unit
			hasOthers = true
		}
		if isValued && cell.LikenessOf([]byte(text)) == cell.LikeText {
			names = append(names, text)
		}
	}
	const leastNames = 4 // fewer may be remarks in a row of data, such as absent and ill
	isLabelled := len(names) > 0 && unitsLabel().MatchString(row[0])
	slices.Sort(names)
	areNames := len(names) >= leastNames && len(slices.Compact(slices.Clone(names))) == len(names)
	return isRule || hasUnits && !hasOthers || isLabelled || areNames
}

// rowsOfNotes counts the last rows that have only a text in their first cell, from one that is set apart or labelled as a note.
func (s *sample) rowsOfNotes() int {
	if len(s.fields) < 2 || !slices.ContainsFunc(s.fields, func(f *field) bool { return slices.ContainsFunc(f.cells, isValue) }) {
		return 0
	}
	count := 0
	for row := s.rows - 1; row > 0; row-- {
		cells := s.row(row)
		if isValue(cells[0]) || strings.Join(cells[1:], "") != "" {
			break
		}
		isSentence := strings.Contains(cells[0], " ")
		followsLongRow := strings.Contains(strings.Join(s.row(row-1), ""), "\n") // whose further lines are no gap
		if total.IsNote([]byte(cells[0])) || isSentence && !followsLongRow && slices.Contains(s.afterGaps, row) {
			count = s.rows - row
		}
	}
	return count
}
