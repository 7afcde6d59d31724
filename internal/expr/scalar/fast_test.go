package scalar

import (
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/cell"
)

// These tests hold each fast path against the plain way of the standard library.

func randomText(r *rand.Rand, most int, pieces ...string) string {
	var text strings.Builder
	for range r.IntN(most + 1) {
		text.WriteString(pieces[r.IntN(len(pieces))])
	}
	return text.String()
}

func TestTextKernelsAgreeWithPackageStrings(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "Z", "@[`{", " ", "\t", "\r", "\x08\x0e\x1f!", "abcdefgh", "É", "İ", "\u0085", "\u00a0", "\u2003", "\u3000", "…", "😀"}
	for round := range 400 {
		texts := column.NewVector(column.StringType)
		for range 20 {
			texts.AppendString(randomText(r, 100, pieces[:8+round%9]...))
		}
		run := func(k kernel, t column.Type) *column.Vector {
			c := &Call{Len: texts.Len(), Args: []*column.Vector{texts}, Out: column.NewVector(t)}
			(&Bound{kernel: k}).Run(c)
			return c.Out
		}
		lists, lower := run(words, stringList), run(changeCase('A', unicode.ToLower), column.StringType)
		for row, list := range lists.Spans {
			text := column.Text(texts, row)
			var got []string
			for i := list.Start; i < list.End; i++ {
				got = append(got, column.Text(lists.Elems, int(i)))
			}
			if !slices.Equal(got, strings.Fields(text)) || column.Text(lower, row) != strings.ToLower(text) {
				t.Fatalf("%q: words %q, lower %q", text, got, lower.Bytes(row))
			}
			runes := []rune(text)
			index := int64(r.IntN(400) - 200)
			if at := offsetOf([]byte(text), index); characters([]byte(text)) != len(runes) || text[:at] != string(runes[:clampIndex(index, len(runes))]) {
				t.Fatalf("%q: %d characters, and %d is at %d", text, characters([]byte(text)), index, at)
			}
		}
	}
}

func TestMatcherAgreesWithRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	for range 3000 {
		pattern := pick("", "", "(?i)", "(?m)") + pick("", "^", `\A`) +
			pick("", "a", "ab", "é", "[0-9]", `\d`, `\D`, `\s`, "[^a]", "[aé]", "[k1]", ".", "(a)", "a|b", `\x{FFFD}`, `\x{D800}`, `[^\x00-\x{10FFFF}]`) +
			pick("", "", "+", "*", "?", "+?", "{2}", "{0}", "{1,2}", "{2,}") + pick("", "$")
		re, err := regexp.Compile(pattern)
		matches, ourErr := newMatcher(pattern, 1<<16)
		if (err == nil) != (ourErr == nil) {
			t.Fatalf("%q: %v, but regexp says %v", pattern, ourErr, err)
		}
		for i := 0; i < 30 && err == nil; i++ {
			if text := []byte(randomText(r, 4, "a", "b", "A", "1", "2", "é", "\n", "\u212a", "\ufffd")); matches(text) != re.Match(text) {
				t.Fatalf("%q matches %q: got %v", text, pattern, matches(text))
			}
		}
	}
}

func TestRoundFloatAgreesWithExactArithmetic(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 20000 {
		size := column.Pow10[1+r.IntN(17)]
		x, _ := strconv.ParseFloat(strconv.FormatInt((r.Int64N(size)-size/2)*5, 10)+"e"+strconv.Itoa(-r.IntN(12)), 64)
		digits := r.IntN(12)
		asPrinted, _ := new(big.Rat).SetString(strconv.FormatFloat(x, 'f', -1, 64))
		want, _ := strconv.ParseFloat(asPrinted.FloatString(digits), 64)
		if got := roundFloat(x, digits); got != want {
			t.Fatalf("round(%v, %d) = %v, want %v", x, digits, got, want)
		}
	}
}

func TestCalendarAgreesWithPackageTime(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	const format = "%Y/%m/%d %H-%M-%S"
	for day := int64(column.FirstDay); day <= column.LastDay; day += 1 + r.Int64N(100) {
		wall := day*column.MicrosPerDay + r.Int64N(column.MicrosPerDay)
		moment := time.UnixMicro(wall).UTC()
		first := func(month time.Month) int64 {
			return time.Date(moment.Year(), month, 1, 0, 0, 0, 0, time.UTC).Unix() / 86400
		}
		got := []int64{yearOf(wall), monthOf(wall), dayOfMonth(wall), (sinceMonday(day) + 1) % 7, firstOfMonths(1)(day), firstOfMonths(3)(day), firstOfMonths(12)(day)}
		want := []int64{
			int64(moment.Year()), int64(moment.Month()), int64(moment.Day()), int64(moment.Weekday()),
			first(moment.Month()), first((moment.Month()-1)/3*3 + 1), first(1),
		}
		if text := appendNumericTime(nil, wall, format); !slices.Equal(got, want) || !slices.Equal(text, cell.AppendTime(nil, moment, format)) {
			t.Fatalf("%v: got %v and %s, want %v", moment, got, text, want)
		}
	}
}
