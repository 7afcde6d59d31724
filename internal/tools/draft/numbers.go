package draft

import (
	"regexp"
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/base/lazy"
	"mrspec/internal/expr/cell"
)

const (
	floatDigits = 17 // no float prints with more
	sureDigits  = 15 // any number of so many survives as a float
	mostPlaces  = 6  // a longer fraction is a measurement, not an amount
)

const losesDigits = "a float would lose digits, so it stays text"

// codes are written in digits, but a number would lose a part of them.
var codes = []struct {
	pattern func() *regexp.Regexp
	note    string
}{
	{lazy.Pattern(`^[-+]?0\d`), "has leading zeros, so it stays text"},
	{lazy.Pattern(`^\d{16,}$`), "has too many digits for an amount, so it stays text"},
	{lazy.Pattern(`^\+\d[\d ]{6,}$`), "looks like a phone number, so it stays text"},
}

var address = lazy.Pattern(`^\d{1,3}(\.\d{1,3}){3}$`)

func readsAsFloat(mark string, values []string) bool {
	return reads(column.FloatType, cell.Options{DecimalMark: mark}, values)
}

// holdsNumbers reports whether the values are numbers and not codes.
func (f *field) holdsNumbers(values []string) bool {
	if !readsAsFloat(".", values) && !readsAsFloat(",", values) {
		f.noteOddCell(values)
		return false
	}
	for _, code := range codes {
		if i := slices.IndexFunc(values, code.pattern().MatchString); i >= 0 {
			f.note = diag.Quote(values[i]) + " " + code.note
			return false
		}
	}
	if f.quoted && f.dress == (cell.Dress{}) && (allMatch(onlyDigits(), values) || mayBeVersions(values)) {
		f.note = diag.Quote(values[0]) + " is in quotes and may be a code, so it stays text"
		return false
	}
	return !allMatch(address(), values)
}

func allMatch(pattern *regexp.Regexp, values []string) bool {
	return !slices.ContainsFunc(values, func(text string) bool { return !pattern.MatchString(text) })
}

var (
	version     = lazy.Pattern(`^\d+\.\d\d?$`)
	onePlace    = lazy.Pattern(`\.\d$`)
	roundPlaces = lazy.Pattern(`\.\d0$`)
)

// mayBeVersions reports whether the values are like 1.9 and 1.10, which no program writes for amounts.
func mayBeVersions(values []string) bool {
	return allMatch(version(), values) && slices.ContainsFunc(values, onePlace().MatchString) && slices.ContainsFunc(values, roundPlaces().MatchString)
}

// noteOddCell names a cell that keeps a column from being one of numbers, if most of its cells are numbers.
func (f *field) noteOddCell(values []string) {
	const mostLookedAt = 1000
	first := values[:min(len(values), mostLookedAt)]
	isOdd := func(text string) bool {
		return !readsAsFloat(".", []string{text}) && !readsAsFloat(",", []string{text})
	}
	if numbers := slices.DeleteFunc(slices.Clone(first), isOdd); 2*len(numbers) <= len(first) {
		return
	}
	// The mark that reads further is the column's.
	odd := max(firstMisfit(column.FloatType, cell.Options{DecimalMark: "."}, values), firstMisfit(column.FloatType, cell.Options{DecimalMark: ","}, values))
	f.doubted, f.note = true, "holds numbers, but "+diag.Quote(values[odd])+" is none; if it means no value, list it under nulls"
}

// declareNumbers settles the decimal mark for the input, if its columns agree on one, and types them.
func (s *sample) declareNumbers(fields []*field) {
	unmarked := cell.Options{Semicolons: s.in.Delimiter == ";"}
	marks, shown, hasCommas := map[*field]string{}, map[string]bool{}, false
	for _, f := range fields {
		values := f.numbers
		marks[f] = markOf(values, cell.Options{Semicolons: unmarked.Semicolons || f.mayGroup()})
		shown[marks[f]] = true
		hasCommas = hasCommas || slices.ContainsFunc(values, func(text string) bool { return strings.Contains(text, ",") })
	}
	switch {
	case s.in.DecimalMark != "": // the user's
		clear(marks)
	case shown[","] && !shown["."]:
		s.in.DecimalMark = ","
	case shown["."] && !shown[","] && (hasCommas || unmarked.Semicolons):
		s.in.DecimalMark = "."
	}
	for _, f := range fields {
		options := cell.Options{DecimalMark: s.in.DecimalMark, Semicolons: unmarked.Semicolons || f.mayGroup()}
		values, mark := f.numbers, marks[f]
		// Beside a column with 12,5 the point of 2.500 may well group thousands.
		options.Semicolons = options.Semicolons || shown[","] && readsAsFloat(",", values)
		if mark == "" {
			mark = options.DecimalMark
		}
		t, exact := numberType(values, mark, s.whole)
		if i := firstMisfit(t, options, values); i < 0 && exact {
			f.Column.Type = t
			f.dressUp()
			// Only a whole file shows that rounding loses nothing else.
			if s.whole && isNoisyAmounts(values) {
				f.Column.Type, f.Round, f.note = column.DecimalOf(2), true, "amounts with a float's noise, which is rounded off"
			}
		} else if i < 0 {
			f.note = losesDigits
		} else {
			f.doubted = true
			f.note = diag.Quote(values[i]) + ` has two readings; to make it a number, set the input's decimal_mark to "." or ","`
		}
	}
}

// mayGroup reports whether a point may group thousands, as it does in €1.500 beside €950.
func (f *field) mayGroup() bool {
	return f.dress.Unit != "" && cell.IsCurrency(f.dress.Unit) && slices.ContainsFunc(f.numbers, func(text string) bool { return !strings.ContainsAny(text, ".,") })
}

// markOf returns the decimal mark that the values show, or "" if they do not.
func markOf(values []string, unmarked cell.Options) string {
	switch {
	case !slices.ContainsFunc(values, func(text string) bool { return strings.ContainsAny(text, ".,") }):
		return ""
	case !readsAsFloat(".", values):
		return ","
	case !readsAsFloat(",", values) || reads(column.FloatType, unmarked, values):
		return "."
	default:
		return ""
	}
}

// numberType chooses a decimal for what is written like money, and reports whether the type keeps every digit.
func numberType(values []string, mark string, whole bool) (t column.Type, exact bool) {
	least, most, digits := column.ComputedDigits, 0, 0
	for _, text := range values {
		if strings.ContainsAny(text, "eE") {
			return column.FloatType, !slices.ContainsFunc(values, longInteger().MatchString)
		}
		places := 0
		if at := strings.LastIndex(text, mark); mark != "" && at >= 0 {
			places = len(text) - at - 1
		}
		least, most, digits = min(least, places), max(most, places), max(digits, significantDigits(text))
	}
	fits := func(t column.Type) bool { return reads(t, cell.Options{DecimalMark: mark}, values) }
	// Programs drop the last zeros of amounts, but only a whole file shows that no longer fraction follows.
	isAmount := least == most && most <= mostPlaces || whole && most == 2
	switch {
	case most == 0 && fits(column.IntType):
		return column.IntType, true
	case (isAmount || digits > floatDigits) && most <= column.ComputedDigits && fits(column.DecimalOf(most)):
		return column.DecimalOf(most), true
	default:
		return column.FloatType, digits <= floatDigits && !slices.ContainsFunc(values, longInteger().MatchString)
	}
}

func significantDigits(text string) (count int) {
	for _, c := range strings.Trim(text, "+-0.,") {
		if '0' <= c && c <= '9' {
			count++
		}
	}
	return count
}
