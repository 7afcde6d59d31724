package scalar

import (
	"bytes"
	"math"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// matcher reports whether a pattern matches anywhere in text.
type matcher func(text []byte) bool

func newMatcher(pattern string, memory int) (matcher, error) {
	re, err := compilePattern(pattern, memory)
	if err != nil {
		return nil, err
	}
	if matches := simpleMatcher(pattern); matches != nil {
		return matches, nil
	}
	return re.Match, nil
}

// simpleMatcher uses a bytes function or a table for a pattern that is a literal or one repeated class,
// with or without anchors, which is faster than an automaton. For any other it returns nil.
func simpleMatcher(pattern string) matcher {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil
	}
	parts := []*syntax.Regexp{tree}
	if tree.Op == syntax.OpConcat {
		parts = tree.Sub
	}
	atStart, atEnd := parts[0].Op == syntax.OpBeginText, parts[len(parts)-1].Op == syntax.OpEndText
	if atStart {
		parts = parts[1:]
	}
	if atEnd {
		parts = parts[:len(parts)-1]
	}
	if len(parts) != 1 {
		return nil
	}
	body := parts[0]
	if body.Op == syntax.OpLiteral && body.Flags&syntax.FoldCase == 0 && !slices.Contains([]rune(string(body.Rune)), utf8.RuneError) {
		return literalMatcher([]byte(string(body.Rune)), atStart, atEnd)
	}
	return classMatcher(body, atStart, atEnd)
}

func literalMatcher(literal []byte, atStart, atEnd bool) matcher {
	test := bytes.Contains
	switch {
	case atStart && atEnd:
		test = bytes.Equal
	case atStart:
		test = bytes.HasPrefix
	case atEnd:
		test = bytes.HasSuffix
	}
	return func(text []byte) bool { return test(text, literal) }
}

// classMatcher returns nil unless body is a class, perhaps repeated, that can be matched byte by byte.
func classMatcher(body *syntax.Regexp, atStart, atEnd bool) matcher {
	class, least, most := repetition(body)
	if class.Op != syntax.OpCharClass {
		return nil
	}
	set, ok := byteSetOf(class.Rune)
	countsCharacters := least > 1 || atStart && atEnd && most != math.MaxInt
	switch {
	case !ok || set[utf8.RuneSelf] && countsCharacters:
		return nil
	case atStart && atEnd:
		return func(text []byte) bool { return least <= len(text) && len(text) <= most && set.hasAll(text) }
	case atStart:
		return func(text []byte) bool { return least <= len(text) && set.hasAll(text[:least]) }
	case atEnd:
		return func(text []byte) bool { return least <= len(text) && set.hasAll(text[len(text)-least:]) }
	default:
		return func(text []byte) bool { return set.hasRun(text, least) }
	}
}

func repetition(re *syntax.Regexp) (repeated *syntax.Regexp, least, most int) {
	switch {
	case re.Op == syntax.OpStar:
		return re.Sub[0], 0, math.MaxInt
	case re.Op == syntax.OpPlus:
		return re.Sub[0], 1, math.MaxInt
	case re.Op != syntax.OpRepeat:
		return re, 1, 1
	case re.Max < 0:
		return re.Sub[0], re.Min, math.MaxInt
	default:
		return re.Sub[0], re.Min, re.Max
	}
}

type byteSet [256]bool

// byteSetOf takes the ranges of a class that has all characters beyond ASCII, or none.
func byteSetOf(ranges []rune) (*byteSet, bool) {
	set := new(byteSet)
	for r := range slices.Chunk(ranges, 2) {
		if r[1] >= utf8.RuneSelf && (r[0] > utf8.RuneSelf || r[1] != unicode.MaxRune) {
			return nil, false
		}
		for b := r[0]; b <= min(r[1], math.MaxUint8); b++ {
			set[b] = true
		}
	}
	return set, true
}

func (set *byteSet) hasAll(text []byte) bool {
	for _, b := range text {
		if !set[b] {
			return false
		}
	}
	return true
}

func (set *byteSet) hasRun(text []byte, length int) bool {
	run := 0
	for i := 0; i < len(text) && run < length; i++ {
		run++
		if !set[text[i]] {
			run = 0
		}
	}
	return run == length
}
