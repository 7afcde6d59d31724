// Package numfmt reads Excel's number formats, such as #,##0.00 and mmm yyyy, and shows values as Excel would.
// It refuses what it cannot show, so that a workbook and a page always agree. excelize formats only the cells of its own workbooks.
package numfmt

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"mrspec/internal/base/column"
)

// Format is a number format.
type Format struct {
	Code     string
	sections []section // for positive numbers, negative ones and zero
	isTime   bool
}

// section is the part of a format between semicolons.
type section struct {
	tokens []token
	color  string
}

type token struct {
	kind kind
	text string
}

type kind uint8

const (
	literal kind = iota
	digits       // all of a number's placeholders, such as #,##0.0 or 0.00E+00
	percent
	clock // a part of a date or a time, such as mmm
)

const longestCode = 255 // Excel's limit

var colors = []string{"black", "blue", "cyan", "green", "magenta", "red", "white", "yellow"}

// Parse reads a format for a column of this type.
func Parse(code string, t column.Type) (*Format, error) {
	f := &Format{Code: code, sections: []section{{}}, isTime: t.IsTime()}
	switch {
	case !f.isTime && !t.IsNumber():
		return nil, fmt.Errorf("a format is for numbers, dates and timestamps, and the column's type is %s", t)
	case utf8.RuneCountInString(code) > longestCode || strings.ContainsFunc(code, unicode.IsControl):
		return nil, fmt.Errorf("a format is one line of at most %d characters", longestCode)
	}
	for rest := code; rest != ""; {
		size, err := f.read(rest)
		if err != nil {
			return nil, err
		}
		rest = rest[size:]
	}
	return f, f.check()
}

// read takes the token that text starts with, and returns its size.
func (f *Format) read(text string) (size int, err error) {
	s := &f.sections[len(f.sections)-1]
	add := func(k kind, text string) { s.tokens = append(s.tokens, token{k, text}) }
	c, size := utf8.DecodeRuneInString(text)
	switch {
	case c == ';':
		f.sections = append(f.sections, section{})
	case c == '"':
		quoted, _, closed := strings.Cut(text[1:], `"`)
		if !closed {
			return 0, errors.New(`a " is not closed`)
		}
		add(literal, quoted)
		size = len(quoted) + 2
	case c == '[':
		return s.readBrackets(text)
	case strings.ContainsRune(`\_*`, c): // an escape, a character's width, a character to fill the cell with
		next, more := utf8.DecodeRuneInString(text[1:])
		if more == 0 {
			return 0, fmt.Errorf("a character must follow %c", c)
		}
		add(literal, map[rune]string{'\\': string(next), '_': "", '*': " "}[c])
		size += more
	case c == '@' && len(f.sections) == 4:
	case f.isTime && clockLength(text) > 0:
		size = clockLength(text)
		add(clock, strings.ToLower(text[:size]))
	case !f.isTime && digitsLength(text) > 0:
		size = digitsLength(text)
		add(digits, text[:size])
	case !f.isTime && c == '%':
		add(percent, "%")
	case c < utf8.RuneSelf && (unicode.IsLetter(c) || strings.ContainsRune("0#?@%]", c)):
		return 0, fmt.Errorf(`%c has no meaning for this column; write text in double quotes, and formats as in %s`, c, f.examples())
	default:
		add(literal, string(c))
	}
	return size, nil
}

func (f *Format) examples() string {
	if f.isTime {
		return "yyyy-mm-dd, mmm yyyy or hh:mm"
	}
	return `#,##0.00, 0.0% or 0 "kg"`
}

func (s *section) readBrackets(text string) (size int, err error) {
	inside, _, closed := strings.Cut(text[1:], "]")
	currency, isCurrency := strings.CutPrefix(inside, "$")
	switch {
	case !closed:
		return 0, errors.New("a [ is not closed")
	case isCurrency:
		sign, _, _ := strings.Cut(currency, "-") // a locale follows
		s.tokens = append(s.tokens, token{literal, sign})
	case slices.Contains(colors, strings.ToLower(inside)):
		s.color = strings.ToLower(inside)
	default:
		return 0, errors.New("brackets may hold a colour such as [Red], or a currency such as [$€]")
	}
	return len(inside) + 2, nil
}

func runOf(text, characters string) int { return len(text) - len(strings.TrimLeft(text, characters)) }

func clockLength(text string) int {
	switch lower := strings.ToLower(text[:1]); {
	case strings.HasPrefix(strings.ToLower(text), "am/pm"):
		return len("am/pm")
	case strings.ContainsAny(lower, "ymdhs"):
		return runOf(text, lower+strings.ToUpper(lower))
	case strings.HasPrefix(text, ".0"):
		return 1 + min(runOf(text[1:], "0"), 3)
	}
	return 0
}

func digitsLength(text string) int {
	if runOf(strings.TrimPrefix(text, "."), "0#?") == 0 {
		return 0
	}
	n := runOf(text, "0#?,")
	if strings.HasPrefix(text[n:], ".") {
		n += 1 + runOf(text[n+1:], "0#?")
		n += runOf(text[n:], ",")
	}
	if strings.HasPrefix(strings.ToUpper(text[n:]), "E+0") {
		n += 2 + runOf(text[n+2:], "0")
	}
	return n
}

func (s section) count(k kind) (n int) {
	for _, t := range s.tokens {
		if t.kind == k {
			n++
		}
	}
	return n
}

func (f *Format) check() error {
	switch first := f.sections[0]; {
	case len(f.sections) > 4:
		return errors.New("a format has at most four parts between semicolons")
	case first.count(digits)+first.count(clock) == 0:
		return fmt.Errorf("it shows no value; write one such as %s", f.examples())
	case slices.ContainsFunc(f.sections, func(s section) bool { return s.count(digits) > 1 }):
		return errors.New("its digits must stand together; write the point as . and the groups as , whatever the reader's language, as in #,##0.00")
	}
	return nil
}
