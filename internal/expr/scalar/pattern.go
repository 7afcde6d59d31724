package scalar

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/pattern"
)

func patternFunctions() []Function {
	return []Function{{
		name: "extract", signature: "extract(s, pattern)", risk: NoFailure,
		doc:     "The first group of the first match, or the match if the pattern has no group. Null if there is none.",
		example: "extract(\"order 66\", `(\\d+)`)", result: "66",
		forms: []form{takes(column.StringType, withPattern(extract), aString, aString)},
	}, {
		name: "extractAll", signature: "extractAll(s, pattern)", risk: OnlySize,
		doc:     "What `extract` gives, for every match.",
		example: `extractAll("a1 b22", "[0-9]+")`, result: `["1","22"]`,
		forms: []form{takes(stringList, withPattern(extractAll), aString, aString)},
	}, {
		name: "replaceRegex", signature: "replaceRegex(s, pattern, new)", risk: OnlySize,
		doc:     "`s` with `new` in place of each match. In `new`, `$1` or `${name}` is a group and `$$` a dollar sign.",
		example: `replaceRegex("Doe, Jane", "(.+), (.+)", "$2 $1")`, result: "Jane Doe",
		forms: []form{takes(column.StringType, prepareReplaceRegex, aString, aString, aString)},
	}}
}

// patternMemory is small where each row may bring another pattern, since many of them are kept.
func (s *site) patternMemory() int {
	if _, constant := s.literal(1); constant {
		return pattern.Memory
	}
	return pattern.Memory / 64
}

func (s *site) pattern() setting[*pattern.Pattern] {
	memory := s.patternMemory()
	return settingOf(s, 1, "", func(text string) (*pattern.Pattern, error) { return compilePattern(text, memory) })
}

func compilePattern(text string, memory int) (*pattern.Pattern, error) {
	re, err := pattern.Compile(text, memory)
	if bad := new(syntax.Error); errors.As(err, &bad) {
		return nil, fmt.Errorf("bad pattern: %s at %s", bad.Code, diag.Quote(bad.Expr))
	}
	return re, err
}

func prepareMatches(s *site) kernel {
	memory := s.patternMemory()
	matcherOf := settingOf(s, 1, "", func(text string) (matcher, error) { return newMatcher(text, memory) })
	if text, constant := s.literal(1); constant {
		s.Cheap = simpleMatcher(column.Text(text, 0)) != nil
		matches, _ := matcherOf(nil, 0)
		return func(c *Call) {
			for i := range c.Out.Ints {
				c.Out.Ints[i] = column.BoolInt(matches(c.Args[0].Bytes(i)))
			}
		}
	}
	return eachRowWith(matcherOf, func(c *Call, row int, matches matcher) {
		c.Out.Ints[row] = column.BoolInt(matches(c.Args[0].Bytes(row)))
	})
}

// eachRowWith returns a kernel that computes each row whose setting is good.
func eachRowWith[T any](of setting[T], compute func(c *Call, row int, setting T)) kernel {
	return func(c *Call) {
		for i := range c.rows {
			if setting, ok := of(c, i); ok {
				compute(c, i, setting)
			}
		}
	}
}

func withPattern(compute func(*Call, int, *pattern.Pattern)) func(*site) kernel {
	return func(s *site) kernel { return eachRowWith(s.pattern(), compute) }
}

// wanted returns the first group of a match, or all of it if there is no group. Both are -1 if the group took no part.
func wanted(match []int) (from, to int) {
	if len(match) > 2 {
		return match[2], match[3]
	}
	return match[0], match[1]
}

func extract(c *Call, row int, re *pattern.Pattern) {
	c.borrow(c.Args[0])
	if match := re.Find(c.Args[0].Bytes(row)); match != nil {
		if from, to := wanted(match); from >= 0 {
			c.Out.Spans[row] = within(c.Args[0].Spans[row], from, to)
			return
		}
	}
	c.Out.SetNull(row)
}

// allMatches finds the matches in a row, unless listing them would take more memory than a result may.
func (c *Call) allMatches(row int, re *pattern.Pattern) ([]int, bool) {
	most := MaxBytes / (8 * (re.Slots() + 2))
	matches := re.FindAll(c.Args[0].Bytes(row), most)
	return matches, len(matches) < most*re.Slots() || c.afford(row, MaxBytes+1)
}

func extractAll(c *Call, row int, re *pattern.Pattern) {
	matches, ok := c.allMatches(row, re)
	if !ok {
		return
	}
	parts := c.Out.Elems
	parts.BorrowData(c.Args[0].Data)
	start := parts.Len()
	for match := range slices.Chunk(matches, re.Slots()) {
		if from, to := wanted(match); from >= 0 {
			part := within(c.Args[0].Spans[row], from, to)
			parts.AppendSpan(int(part.Start), int(part.End))
		} else {
			parts.AppendNull()
		}
	}
	c.keepParts(row, start)
}

func prepareReplaceRegex(s *site) kernel {
	patternOf := s.pattern()
	_, constantPattern := s.literal(1)
	if template, constant := s.literal(2); constant && constantPattern && s.misuse == nil {
		re, _ := patternOf(nil, 0)
		s.checkTemplate(re.Regexp, column.Text(template, 0))
	}
	return eachRowWith(patternOf, replaceMatches)
}

// checkTemplate refuses a group that the pattern lacks, which regexp would replace by nothing.
func (s *site) checkTemplate(re *regexp.Regexp, template string) {
	for _, use := range regexp.MustCompile(`\$(\$|\{[\pL\p{Nd}_]+\}|[\pL\p{Nd}_]+)|\\[1-9]`).FindAllString(template, -1) {
		name := strings.Trim(use[1:], "{}")
		number, err := strconv.Atoi(name)
		isGroup := err == nil && number <= re.NumSubexp() || re.SubexpIndex(name) >= 0
		switch {
		case use[0] == '\\' && isGroup:
			s.refuse(2, "a group is written ${%s} here, not %s", name, use)
		case use[0] == '$' && name != "$" && !isGroup:
			s.refuse(2, "the pattern has no group %s; write ${1} for a group that text follows, and $$ for a dollar sign", diag.Quote(name))
		}
	}
}

func replaceMatches(c *Call, row int, re *pattern.Pattern) {
	matches, ok := c.allMatches(row, re)
	if !ok {
		return
	}
	s, template := c.Args[0].Bytes(row), c.Args[2].Bytes(row)
	data, done, groups := c.Out.Data, 0, int64(bytes.Count(template, []byte("$")))
	for match := range slices.Chunk(matches, re.Slots()) {
		if len(data) > MaxBytes || times(groups, match[1]-match[0]) > 2*MaxBytes {
			c.afford(row, MaxBytes+1)
			return
		}
		data, done = re.Regexp.Expand(append(data, s[done:match[0]]...), template, s, match), match[1]
	}
	c.keepText(row, append(data, s[done:]...))
}
