package diag

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Suggest ends a message about an unknown name: with the nearest choice, or else with all of them.
// It never singles out a sibling, since taking that advice would give another answer without a word.
func Suggest(name string, choices []string) string {
	others := slices.DeleteFunc(slices.Clone(choices), func(choice string) bool { return areSiblings(Shorten(name), Shorten(choice)) })
	switch nearest := Nearest(name, others); {
	case nearest != "":
		return fmt.Sprintf("; did you mean %s?", Quote(nearest))
	case len(choices) > 0:
		return "; the choices are " + Choices(choices)
	default:
		return ""
	}
}

// Nearest returns the choice that the fewest edits make of a name, or nothing if all need many.
func Nearest(name string, choices []string) string {
	name = strings.ToLower(Shorten(name))
	length := utf8.RuneCountInString(name)
	nearest, least := "", min(max(length/3, 2), length-1)+1
	for _, choice := range choices {
		if distance := levenshtein.ComputeDistance(name, strings.ToLower(Shorten(choice))); distance < least {
			nearest, least = choice, distance
		}
	}
	return nearest
}

// areSiblings reports whether two names differ as those of two things do: in a digit, in the start of a word,
// or in a pair of letters. So do sales_2023 and sales_2024, csv and tsv, min_rows and max_rows.
func areSiblings(a, b string) bool {
	ours, theirs := words(a), words(b)
	if len(ours) != len(theirs) {
		ours, theirs = []string{string(letters(a))}, []string{string(letters(b))}
	}
	for i := range ours {
		first, one, other := difference([]rune(ours[i]), []rune(theirs[i]))
		pairs := len(one) == 2 && len(other) == 2
		if len(one)+len(other) == 0 || pairs && one[0] == other[1] && one[1] == other[0] && !hasDigit(one) {
			continue
		}
		if first == 0 || pairs || hasDigit(one) || hasDigit(other) {
			return true
		}
	}
	return false
}

// difference returns how many letters two words start with alike, and what each has between those and their common end.
func difference(a, b []rune) (first int, ofA, ofB []rune) {
	for first < min(len(a), len(b)) && a[first] == b[first] {
		first++
	}
	ofA, ofB = a[first:], b[first:]
	for len(ofA) > 0 && len(ofB) > 0 && ofA[len(ofA)-1] == ofB[len(ofB)-1] {
		ofA, ofB = ofA[:len(ofA)-1], ofB[:len(ofB)-1]
	}
	return first, ofA, ofB
}

func hasDigit(word []rune) bool { return slices.ContainsFunc(word, unicode.IsDigit) }

// Mistyped returns the choice that a name is a slip of the fingers for. It is stricter than Suggest, for names
// whose neighbours mean something else: sinh and sin, log1p and log, c_key and s_key, minBy and maxBy.
// A word of fewer than shortest letters has too many neighbours to tell which one a wrong letter stands for.
func Mistyped(name string, choices []string, shortest int) (string, bool) {
	at := slices.IndexFunc(choices, func(choice string) bool {
		typed, meant := words(name), words(choice)
		if len(typed) != len(meant) {
			return isTypo(letters(name), letters(choice), shortest)
		}
		for len(typed) > 1 && typed[0] == meant[0] {
			typed, meant = typed[1:], meant[1:]
		}
		return len(typed) > 0 && slices.Equal(typed[1:], meant[1:]) && isTypo([]rune(typed[0]), []rune(meant[0]), shortest)
	})
	if at < 0 {
		return "", false
	}
	return choices[at], true
}

func words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune(" _-.", r) })
}

// isTypo reports whether one letter was swapped with the next, doubled or left out, or inside the word added or replaced.
func isTypo(typed, meant []rune, shortest int) bool {
	first, ours, theirs := difference(typed, meant)
	inside := first > 0 && first+len(theirs) < len(meant)
	switch {
	case hasDigit(ours) || hasDigit(theirs):
		return false
	case len(ours) == 2 && len(theirs) == 2:
		return ours[0] == theirs[1] && ours[1] == theirs[0]
	case len(ours) > 1 || len(theirs) > 1:
		return false
	case len(ours) == 0:
		return len(theirs) == 0 || first > 0 && len(meant) >= min(shortest, 4)
	case len(theirs) == 0 && first > 0 && ours[0] == typed[first-1]:
		return true
	default:
		return inside && len(meant) >= shortest
	}
}
