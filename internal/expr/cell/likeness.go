package cell

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"mrspec/internal/base/column"
)

// Likeness is what a cell of no declared type looks like to a person.
type Likeness uint8

// The likenesses. Text order is wrong for the last three.
const (
	LikeNothing Likeness = iota // blank, or a stand-in such as n/a
	LikeText
	LikePaddedTime // such as 2024-03-05 or 09:05, which are in order among their own kind
	LikeNumber     // also with groups, a sign, brackets, a currency or a common unit
	LikeDate       // such as 03/05/2024 or 5 Mar 2024
	LikeClock      // such as 9:05 or 02:30 PM
)

var standIns = []string{"na", "n/a", "n.a.", "nan", "null", "nil", "none", `\n`, "inf", "-inf", "unknown", "missing", "tbd"}

// LikenessOf returns what a cell looks like.
func LikenessOf(text []byte) Likeness {
	text = bytes.TrimSpace(text)
	switch {
	case isStandIn(text):
		return LikeNothing
	case !HasDigit(text):
		return LikeText
	case timePatterns().padded.Match(text):
		return LikePaddedTime
	case timePatterns().date.Match(text):
		return LikeDate
	case timePatterns().clock.Match(text):
		return LikeClock
	case isNumberLike(text):
		return LikeNumber
	default:
		return LikeText
	}
}

// HasDigit reports whether text has an ASCII digit, as every number and date has.
func HasDigit(text []byte) bool { return slices.ContainsFunc(text, isDigit) }

// IsCode reports whether text is just so many digits. Text order is right among such cells.
func IsCode(text []byte, digits int) bool { return len(text) == digits && allDigits(text) }

func isStandIn(text []byte) bool {
	if HasDigit(text) {
		return string(text) == "#DIV/0!"
	}
	return !bytes.ContainsFunc(text, unicode.IsLetter) || text[0] == '#' || slices.Contains(standIns, strings.ToLower(string(text)))
}

var anyNumber = newNumberSyntax(column.FloatType, Options{})

// isDecoration reports whether r is something that people write around a number.
func isDecoration(r rune) bool {
	return unicode.IsSpace(r) || unicode.Is(unicode.Sc, r) || strings.ContainsRune("%‰()+-−<>~", r)
}

// units leaves out most single letters, which also end codes such as the seat 12A.
var units = strings.Fields("kg g mg lb lbs oz km m cm mm mi ft ml ms s sec min h hrs days kb mb gb tb kwh °c °f usd eur gbp chf kr")

// withoutUnit drops one of the units from either end of text.
func withoutUnit(text []byte) []byte {
	isUnit := func(word []byte) bool { return slices.Contains(units, strings.ToLower(string(word))) }
	inUnit := func(r rune) bool { return unicode.IsLetter(r) || r == '°' }
	if number := bytes.TrimRightFunc(text, inUnit); isUnit(text[len(number):]) {
		return number
	}
	// In front it takes a space, since M25 is a name.
	if word, number, _ := bytes.Cut(text, []byte(" ")); isUnit(word) {
		return number
	}
	return text
}

func isNumberLike(text []byte) bool {
	return anyNumber.reads(bytes.TrimFunc(withoutUnit(text), isDecoration))
}

type timeSpellings struct{ padded, date, clock *regexp.Regexp }

var timePatterns = sync.OnceValue(func() timeSpellings {
	const (
		month = `(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?`
		day   = `[0-3]?\d`
		year  = `(?:\d{4}|\d\d)`
		clock = `(?:[ T:,]+\d\d?:\d\d.*)?`
	)
	forms := []string{
		day + `[/-]` + day + `[/-]` + year,                          // 03/05/2024
		day + `\. ?` + day + `\. ?\d{4}`,                            // 5.3.2024
		`[0-3]\d\.[01]\d\.\d\d`,                                     // 05.03.24, but not the version 1.2.10
		`[01]?\d/\d{4}`,                                             // 03/2024
		`\d{4}[-/.年][01]?\d[-/.月]` + day + `日?`,                     // 2024/3/5
		`(?:` + day + `[ ./-]*)?` + month + `[ /-]*` + year,         // 5 Mar 2024, Mar-24
		month + ` +` + day + `(?:st|nd|rd|th)?(?:,? ` + year + `)?`, // March 5, 2024
	}
	const weekday = `(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?`
	return timeSpellings{
		padded: regexp.MustCompile(`^\d{4}[-/.年]\d\d[-/.月]\d\d(?:日?$|日?[ T]\d\d:[^AaPp]*$)|^\d\d(?::[0-5]\d){1,2}(?:\.\d+)?$`),
		date:   regexp.MustCompile(`(?i)^` + weekday + `(?:` + strings.Join(forms, "|") + `)` + clock + `$`),
		clock:  regexp.MustCompile(`(?i)^\d+(?::[0-5]\d){1,2}(?:\.\d+)?(?: ?[ap]m)?$`),
	}
})

var (
	pointNumber = newNumberSyntax(column.FloatType, Options{DecimalMark: "."})
	commaNumber = newNumberSyntax(column.FloatType, Options{DecimalMark: ","})
)

// NeedsComma reports whether text is a number only if the decimal mark is a comma, as 12,5 and 1.234.567 are.
func NeedsComma(text []byte) bool {
	text = bytes.TrimFunc(text, isDecoration)
	_, withPoint := pointNumber.read(text, nil)
	_, withComma := commaNumber.read(text, nil)
	return withPoint != nil && withComma == nil
}
