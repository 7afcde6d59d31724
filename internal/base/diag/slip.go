package diag

import (
	"slices"
	"strings"
	"unicode"
)

// IsSlip reports whether two names are so alike that one was surely meant as the other: they differ in case
// and punctuation, or by a letter that is left out or swapped with the next. Names of a series, such as
// price_a and price_b or week1 and week10, are no slips.
func IsSlip(a, b string) bool {
	const shortest = 5 // shorter words, such as cost and cots, are too often both meant
	long, short := letters(a), letters(b)
	if len(long) < len(short) {
		long, short = short, long
	}
	same := 0
	for same < len(short) && long[same] == short[same] {
		same++
	}
	switch {
	case a == b || len(short) == 0:
		return false
	case same == len(long):
		return true
	case len(long) < shortest || !unicode.IsLetter(long[same]):
		return false
	case len(long) == len(short)+1:
		return slices.Equal(long[same+1:], short[same:])
	default:
		next := same + 1
		return len(long) == len(short) && next < len(long) &&
			long[same] == short[next] && long[next] == short[same] && slices.Equal(long[next+1:], short[next+1:])
	}
}

// letters returns a name in lower case, without what only separates its words.
func letters(name string) []rune {
	return slices.DeleteFunc([]rune(strings.ToLower(name)), func(r rune) bool { return strings.ContainsRune(" _-.", r) })
}
