package draft

import (
	"slices"
	"strings"

	"mrspec/internal/base/lazy"
)

// mended returns the sample under the options that its rows call for: trim, escape and pad.
func (r sampler) mended(s *sample) *sample {
	yes, none, quote := true, "", `"`
	hasTabs := s.in.Delimiter == "\t" || s.in.Delimiter == "" && s.format != "csv"
	try := func(change func(*sample), isBetter func(tried *sample) bool) {
		changed := *s
		change(&changed)
		tried, err := r.read(changed.in)
		if err != nil {
			return
		}
		// The first row sets the width, which an escaped delimiter in it makes too great for all others.
		keepsWidth := len(tried.fields) == len(s.fields) || tried.in.Escape != s.in.Escape && s.bad >= s.rows && s.bad > 0 && len(tried.fields) > 1
		if keepsWidth && isBetter(tried) {
			tried.format, s = s.format, tried
		}
	}
	mendsAll := func(tried *sample) bool { return tried.bad == 0 }
	if s.bad > 0 || s.paddedColumns() > 0 {
		try(func(s *sample) { s.in.Trim = &yes }, func(tried *sample) bool {
			return tried.bad < s.bad || tried.bad == s.bad && tried.paddedColumns() < s.paddedColumns()
		})
	}
	if s.format != "text" && (s.hasBadRowWith(`\"`) || s.headerHas(`\"`) || !hasTabs && s.isDump()) {
		try(func(s *sample) {
			s.in.Escape = `\`
			if hasTabs {
				s.in.Quote = &quote
			}
		}, mendsAll)
	}
	if s.in.Escape == "" && (s.hasBadRowWith(`\`) || s.headerHas(`\`) && s.headerIsData() || s.bad > 0 && s.hasCellEndingIn(`\`) || hasTabs && s.isDump()) {
		try(func(s *sample) {
			s.in.Escape = `\`
			if s.format != "text" {
				s.in.Quote = &none
			}
		}, mendsAll)
	}
	if s.in.Escape != "" && s.in.Header == nil && s.headerIsData() { // a first row with an escape could pass only for a header
		if headless := r.withoutHeader(s); headless != nil {
			headless.format, s = s.format, headless
		}
	}
	if s.bad > 0 && s.omitsEmptyEnds() {
		try(func(s *sample) { s.in.Pad = true }, func(tried *sample) bool { return tried.bad == 0 && tried.keepsTypesOf(s) })
	}
	return s
}

func (s *sample) hasCellEndingIn(end string) bool {
	return slices.ContainsFunc(s.fields, func(f *field) bool {
		return slices.ContainsFunc(f.cells, func(text string) bool { return strings.HasSuffix(text, end) })
	})
}

// paddedColumns counts the columns of text in which most cells have spaces around them, which are then layout.
func (s *sample) paddedColumns() (count int) {
	for _, f := range s.fields {
		if 2*f.padded > len(f.values()) && !holdsValues(f.cells) {
			count++
		}
	}
	return count
}

// headerHas is for what a bad row would show, since a header is never bad but may be a row.
func (s *sample) headerHas(text string) bool {
	return s.in.Header == nil && s.hasHeader() && slices.ContainsFunc(s.header(), func(name string) bool { return strings.Contains(name, text) })
}

func (s *sample) hasBadRowWith(text string) bool {
	return slices.ContainsFunc(s.badTexts, func(row string) bool { return strings.Contains(row, text) })
}

var dumpedCell = lazy.Pattern(`^([^\\]|\\[\\0bfnrtvZ\r\n])*$`)

// isDump reports whether the cells are as MySQL and PostgreSQL write them: \N for null, and no other backslash without a meaning.
func (s *sample) isDump() bool {
	hasNull := false
	for _, f := range s.fields {
		hasNull = hasNull || f.Column.Name == `\N`
		for _, text := range f.cells {
			if text == `\N` {
				hasNull = true
			} else if strings.Contains(text, `\`) && !dumpedCell().MatchString(text) {
				return false
			}
		}
	}
	return hasNull
}

// omitsEmptyEnds reports whether short rows may be the writer's habit. They are not if it ends other rows in an empty cell,
// or if only the last row is short, as in a file that is cut off or ends in a note.
func (s *sample) omitsEmptyEnds() bool {
	onlyLast := s.bad == 1 && s.firstBad.Line > s.lastLine
	return s.rows > 0 && !onlyLast && !slices.Contains(s.fields[len(s.fields)-1].cells, "")
}

// keepsTypesOf reports whether the rows that s has more than fewer fit its columns of numbers, dates and words.
func (s *sample) keepsTypesOf(fewer *sample) bool {
	for i, f := range fewer.fields {
		if holdsValues(f.cells) && slices.ContainsFunc(s.fields[i].values(), func(text string) bool { return !isValue(text) }) {
			return false
		}
		// A number among words has moved up, for want of a cell before it.
		if len(f.values()) > 0 && !slices.ContainsFunc(f.cells, isValue) && slices.ContainsFunc(s.fields[i].cells, isValue) {
			return false
		}
	}
	return true
}
