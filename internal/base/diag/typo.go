package diag

import (
	"slices"
	"strings"
	"unicode"
)

// Mistyped returns the choice that a name is a slip of the fingers for. It is stricter than Suggest, for names
// whose neighbours mean something else: sinh and sin, log1p and log, c_key and s_key, minBy and maxBy.
func Mistyped(name string, choices []string) (string, bool) {
	at := slices.IndexFunc(choices, func(choice string) bool { return isTypo(letters(name), letters(choice)) })
	if at < 0 {
		return "", false
	}
	return choices[at], true
}

// isTypo reports whether one letter was swapped with the next, doubled or left out, or in a long word added or replaced.
func isTypo(typed, meant []rune) bool {
	const long = 5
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
		return len(theirs) == 0 || first > 0 && len(meant) > 3
	case len(theirs) == 0 && first > 0 && ours[0] == typed[first-1]:
		return true
	default:
		return inside && len(meant) >= long
	}
}
