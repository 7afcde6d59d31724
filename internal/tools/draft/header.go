package draft

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"mrspec/internal/base/column"
	"mrspec/internal/base/lazy"
	"mrspec/internal/expr/cell"
	"mrspec/internal/plan"
)

// table samples a format that may have a header.
func (r sampler) table(in plan.Input) (*sample, error) {
	if in.Header != nil && !*in.Header {
		return r.read(in)
	}
	s, err := r.probe().underTitles(in)
	if err != nil && in.Header == nil {
		// Several files without a header seem to have different ones.
		in.Header = new(bool)
		if headless, failure := r.read(in); failure == nil && headless.bad == 0 && headless.hasTypes() {
			return headless, nil
		}
	}
	if err != nil {
		return nil, err
	}
	if in.Format == "whitespace" && s.bad > 0 {
		if fields := r.probe().greedyFields(in); fields != nil {
			return r.readFields(in, fields)
		}
	}
	if in.Header == nil && s.headerIsData() {
		if headless := r.probe().withoutHeader(s); headless != nil {
			s = headless
		}
	}
	if s.whole || r.budget == probeBytes {
		return s, nil
	}
	return r.read(s.in)
}

// underTitles skips titles of several cells. The input itself knows only those of one.
func (r sampler) underTitles(in plan.Input) (*sample, error) {
	first, err := r.read(in)
	for s := first; err == nil; {
		line := s.lineOfWiderRow()
		if line == 0 {
			if s.rows > 0 && s.hasTypes() || s.rows > in.Skip.Top {
				return s, nil
			}
			break
		}
		if line-1 <= int64(in.Skip.Top) || line > titleRows {
			break
		}
		in.Skip.Top = int(line - 1)
		s, err = r.read(in)
		if err != nil || len(s.fields) < len(first.fields) {
			return first, nil //nolint:nilerr // that was no header, but perhaps a short row
		}
	}
	return first, err
}

// lineOfWiderRow returns the line of a row that shows the header to be a title, or 0.
func (s *sample) lineOfWiderRow() int64 {
	if s.bad > s.rows {
		return s.firstBad.Line
	}
	named := len(slices.DeleteFunc(s.header(), func(name string) bool { return name == "" }))
	for row, line := range s.lines {
		words := 0
		for _, f := range s.fields {
			if text := f.cells[row]; text != "" && !isValue(text) {
				words++
			}
		}
		if named < words && words == len(s.fields) && s.hasTypesBelow(row) {
			return line
		}
	}
	return 0
}

func (s *sample) hasTypesBelow(row int) bool {
	return row+1 < s.rows && slices.ContainsFunc(s.fields, func(f *field) bool { return isValue(f.cells[row+1]) })
}

var repeatSuffix = lazy.Pattern(`_\d+$`)

// header undoes the naming of empty and repeated cells of the header.
func (s *sample) header() []string {
	cells, fields := make([]string, len(s.fields)), s.fieldsByName()
	for i, f := range s.fields {
		if first := repeatSuffix().ReplaceAllString(f.Column.Name, ""); fields[first] != nil {
			cells[i] = first
		} else {
			cells[i] = f.Column.Name
		}
		if cells[i] == "column"+strconv.Itoa(i+1) {
			cells[i] = ""
		}
	}
	return cells
}

// headerIsData reports whether the header looks like the rows: no word stands above a column of numbers or dates.
func (s *sample) headerIsData() bool {
	var values []string
	header := s.header()
	hasWords := slices.ContainsFunc(header, func(name string) bool { return name != "" && !isValue(name) })
	for i, name := range header {
		switch {
		case s.fields[i].isDressedLike(name):
			values = append(values, name)
		case hasWords && s.rows > 0 && !holdsValues(s.fields[i].cells): // a number can name a column of text
		case isValue(name):
			values = append(values, name)
		case s.rows > 0 && name != "" && !slices.Contains(nullSpellings, name):
			return false
		}
	}
	return len(values) > 0 && !arePeriods(values) && (!hasWords || !s.hasLoneYear(values))
}

// isDressedLike reports whether text and the cells are all bools, or all amounts such as $1.50 and (7.25).
func (f *field) isDressedLike(text string) bool {
	below := f.values()
	if len(below) == 0 || isValue(text) {
		return false
	}
	all := append([]string{text}, below[:min(len(below), titleRows)]...)
	if amounts, dress := undressed(all); amounts != nil {
		_, dressBelow := undressed(all[1:]) // $10 names a column of plain numbers
		return dress.Unit == dressBelow.Unit && strings.ContainsAny(text, "0123456789")
	}
	// A column may be named t or no, so its cells must be spelt the same way.
	isBool := !slices.ContainsFunc(all, isValue) && reads(column.BoolType, cell.Options{}, all)
	return isBool && slices.Contains(below, text)
}

var nearYear = lazy.Pattern(`^-?\d{3,5}$`)

// hasLoneYear reports whether the header's one number is a year, and the header is unlike the cells under it, as state,2022 is.
func (s *sample) hasLoneYear(values []string) bool {
	f := s.fieldsByName()[values[0]]
	return len(values) == 1 && len(values[0]) == len("2024") && period().MatchString(values[0]) && f != nil && len(f.cells) > 0 &&
		(!slices.ContainsFunc(f.cells, nearYear().MatchString) || slices.ContainsFunc(s.fields, (*field).isNamedInOtherCase))
}

// isNamedInOtherCase reports whether a name in lower case stands above capitalized words.
func (f *field) isNamedInOtherCase() bool {
	initial := func(text string) rune { r, _ := utf8.DecodeRuneInString(text); return r }
	return unicode.IsLower(initial(f.Column.Name)) && !slices.ContainsFunc(f.cells, func(text string) bool { return !unicode.IsUpper(initial(text)) })
}

var period = lazy.Pattern(`^(19|20)\d\d(-\d\d-\d\d)?$`)

// arePeriods reports whether names are rising years or days, as above the columns of a pivot table.
func arePeriods(names []string) bool {
	for i, name := range names {
		if !period().MatchString(name) || i > 0 && name <= names[i-1] {
			return false
		}
	}
	return len(names) > 1 && (len(names[0]) == len("2024") || len(names) > 2)
}

// withoutHeader reads the header of s as its first row, skipping any title. It returns nil if it cannot.
func (r sampler) withoutHeader(s *sample) *sample {
	in := s.in
	for in.Header = new(bool); in.Skip.Top <= titleRows; in.Skip.Top++ {
		headless, err := r.read(in)
		if err != nil || headless.rows == 0 {
			continue
		}
		oneMore := s.rows == 0 && headless.rows == 1 || s.rows > 0 && headless.rows > 1 && headless.lines[1] == s.lines[0]
		if oneMore && len(headless.fields) == len(s.fields) {
			return headless
		}
	}
	return nil
}

// greedyFields looks for the one column whose cells have several words, by the numbers or dates beside it.
func (r sampler) greedyFields(in plan.Input) (best []plan.Field) {
	s, err := r.read(in)
	if err != nil || len(s.fields) > titleRows || slices.ContainsFunc(s.fields, func(f *field) bool { return isValue(f.Column.Name) }) {
		return nil
	}
	most := 0
	for greedy := range s.fields {
		var fields []plan.Field
		for i, f := range s.fields {
			fields = append(fields, plan.Field{Column: f.Column, Greedy: i == greedy})
		}
		if tried, err := r.readFields(in, fields); err == nil && tried.bad == 0 {
			if typed := len(slices.DeleteFunc(tried.fields, func(f *field) bool { return !holdsValues(f.cells) })); typed > 0 && typed >= most {
				best, most = fields, typed
			}
		}
	}
	return best
}

// holdsValues reports whether there are numbers or dates in cells, and nothing else.
func holdsValues(cells []string) bool {
	found := false
	for _, text := range cells[:min(len(cells), titleRows)] {
		if text == "" || slices.Contains(nullSpellings, text) {
			continue
		}
		found = isValue(text)
		if !found {
			break
		}
	}
	return found
}

var valueShape = lazy.Pattern(`^[-+]?[.,]?\d[-+\d.,/:TZ eE]*$`)

// isValue reports whether text is written as numbers and dates are, unlike a column's name.
func isValue(text string) bool {
	return valueShape().MatchString(text) || strings.ContainsAny(text, "0123456789") && reads(column.TimestampType, cell.Options{}, []string{text})
}
