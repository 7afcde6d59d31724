package diag

import (
	"slices"
	"strings"
	"unicode"
)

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
	first := 0
	for first < min(len(typed), len(meant)) && typed[first] == meant[first] {
		first++
	}
	ours, theirs := typed[first:], meant[first:]
	for len(ours) > 0 && len(theirs) > 0 && ours[len(ours)-1] == theirs[len(theirs)-1] {
		ours, theirs = ours[:len(ours)-1], theirs[:len(theirs)-1]
	}
	inside := first > 0 && first+len(theirs) < len(meant)
	switch {
	case strings.ContainsFunc(string(ours)+string(theirs), unicode.IsDigit):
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
