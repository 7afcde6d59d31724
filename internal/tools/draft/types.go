package draft

import (
	"fmt"
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/base/lazy"
	"mrspec/internal/expr/cell"
)

// nullSpellings are what programs write for a missing value.
var nullSpellings = []string{
	"NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None", `\N`, "-", "?", "0000-00-00", "0000-00-00 00:00:00",
	"N.A.", "n.a.", ".", "..", "...", "…", ":", "--", "–", "—", // in statistical tables
}

// declare gives each field the type that reads all its cells without loss, and sets the options that this takes.
func (s *sample) declare() {
	if s.whole && s.hasHeader() && !s.hasPaths() && s.rows > 0 {
		s.dropMargins()
	}
	var numbers []*field
	for _, f := range s.fields {
		values := f.values()
		switch {
		case f.settled && s.isJSON():
			f.keepDigits()
		case f.settled || s.format == "lines":
		case len(values) == 0:
			f.note = "no value in the sample"
		case f.declareBool(values), f.declareTime(values):
		case f.holdsNumbers(f.takeOffDress(values)):
			numbers = append(numbers, f)
		}
	}
	s.declareNumbers(numbers)
	s.declareNulls()
}

// dropMargins leaves out the columns that have neither a name nor a value.
func (s *sample) dropMargins() {
	var kept []*field
	for i, name := range s.header() {
		if f := s.fields[i]; name != "" || slices.ContainsFunc(f.cells, func(text string) bool { return text != "" }) {
			kept = append(kept, f)
		}
	}
	if len(kept) > 0 {
		s.fields = kept
	}
}

// values returns the cells that do not look missing.
func (f *field) values() []string {
	return slices.DeleteFunc(slices.Clone(f.cells), func(text string) bool { return text == "" || slices.Contains(nullSpellings, text) })
}

// declareNulls lists the spellings of null that typed columns have. They apply to text too, which is noted.
func (s *sample) declareNulls() {
	for _, spelling := range nullSpellings {
		holders := slices.DeleteFunc(slices.Clone(s.fields), func(f *field) bool { return !slices.Contains(f.cells, spelling) })
		if !slices.ContainsFunc(holders, func(f *field) bool { return !f.settled && !f.isText() && !f.takesForZero(spelling) }) {
			continue
		}
		s.in.Nulls = append(s.in.Nulls, spelling)
		for _, f := range holders {
			if (f.isText() || f.takesForZero(spelling)) && f.note == "" {
				f.note = "nulls makes " + diag.Quote(spelling) + " null here too"
			}
		}
	}
}

func (f *field) takesForZero(text string) bool { return text == "-" && f.Format == cell.Accounting }

func (f *field) isText() bool {
	return f.Column.Type == column.StringType || f.Column.Type == column.NullType
}

// reads reports whether all the texts are values of a type.
func reads(t column.Type, options cell.Options, texts []string) bool {
	return firstMisfit(t, options, texts) < 0
}

// firstMisfit returns the place of the first text that is no value of a type, or -1.
func firstMisfit(t column.Type, options cell.Options, texts []string) int {
	parser, err := cell.NewParser(t, options)
	out := column.NewVector(t)
	return slices.IndexFunc(texts, func(text string) bool {
		out.Reset()
		return err != nil || parser.Append(out, []byte(text)) != nil
	})
}

// declareBool leaves ones and zeros to be ints, and a column of just F or NO to be text.
func (f *field) declareBool(values []string) bool {
	isCode := len(values[0]) == 1 || values[0] == "NO"
	if isCode && !slices.ContainsFunc(values, func(text string) bool { return !strings.EqualFold(text, values[0]) }) {
		return false
	}
	if slices.ContainsFunc(values, isValue) && !slices.Contains(values, "true") || !reads(column.BoolType, cell.Options{}, values) {
		return false
	}
	f.Column.Type = column.BoolType
	return true
}

var onlyDigits = lazy.Pattern(`^\d+$`)

// declareTime leaves 20240305 to be a number.
func (f *field) declareTime(values []string) bool {
	if onlyDigits().MatchString(values[0]) {
		return false
	}
	t := column.DateType
	if slices.ContainsFunc(values, func(text string) bool { return strings.ContainsAny(text, ":时") }) {
		t = column.TimestampType
	}
	if t == column.TimestampType && !reads(t, cell.Options{}, values) && reads(column.DateType, cell.Options{}, values) {
		t = column.DateType // the colon is an offset's
	}
	if reads(t, cell.Options{}, values) {
		f.Column.Type = t
		return true
	}
	formats := slices.DeleteFunc(timeFormats(t, values[0]), func(format string) bool { return !reads(t, cell.Options{Format: format}, values) })
	if len(formats) == 1 {
		f.Column.Type, f.Format = t, formats[0]
	} else if len(formats) > 1 {
		f.doubted = true
		f.note = fmt.Sprintf("%s has two readings; write {type: %s, format: %q}, or %q", diag.Quote(values[0]), t, formats[0], formats[1])
	}
	return len(formats) > 0
}

var numericDay = lazy.Pattern(`^(\d\d?)([-/.])\d\d?[-/.](\d{4}|\d\d)\b`)

// timeFormats returns the formats that a day such as 03/05/2024 may be in.
func timeFormats(t column.Type, example string) []string {
	parts := numericDay().FindStringSubmatch(example)
	if parts == nil || parts[2] == "." && len(parts[0]) < len("05.03.24") { // 1.2.10 is a version
		return nil
	}
	days := []string{"%d/%m/%Y", "%m/%d/%Y"}
	if len(parts[3]) == 2 {
		days = []string{"%d/%m/%y", "%m/%d/%y", "%y/%m/%d"}
	}
	clocks := []string{""}
	if t == column.TimestampType {
		clocks = []string{" %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"}
	}
	var formats []string
	for _, day := range days {
		for _, clock := range clocks {
			formats = append(formats, strings.ReplaceAll(day, "/", parts[2])+clock)
		}
	}
	return formats
}
