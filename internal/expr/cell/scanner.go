package cell

import (
	"bytes"
	"unicode"
)

// scanner takes text apart from the left.
type scanner struct{ rest []byte }

// skip drops the first of the words that the text starts with, in any letter case.
func (s *scanner) skip(words ...string) bool {
	for _, word := range words {
		if len(s.rest) >= len(word) && s.rest[0]|0x20 == word[0]|0x20 && equalFold(s.rest[:len(word)], word) {
			s.rest = s.rest[len(word):]
			return true
		}
	}
	return false
}

func (s *scanner) skipSpaces() bool {
	before := len(s.rest)
	s.rest = bytes.TrimLeftFunc(s.rest, unicode.IsSpace)
	return len(s.rest) < before
}

// sign returns 1 or -1 for a sign, and 0 if there is none.
func (s *scanner) sign() int {
	switch {
	case s.skip("+"):
		return 1
	case s.skip("-", "\u2212"):
		return -1
	}
	return 0
}

// digits reads at most limit digits, and says how many there were.
func (s *scanner) digits(limit int) (value, count int) {
	for count < limit && count < len(s.rest) && isDigit(s.rest[count]) {
		value = value*10 + int(s.rest[count]-'0')
		count++
	}
	s.rest = s.rest[count:]
	return value, count
}

// name reads an English name, whole or cut to three letters or more, and returns its number from 1, or 0.
func (s *scanner) name(names []string) int {
	n := 0
	for n < len(s.rest) && (s.rest[n]|0x20)-'a' < 26 {
		n++
	}
	for i, name := range names {
		if n >= 3 && n <= len(name) && equalFold(s.rest[:n], name[:n]) {
			s.rest = s.rest[n:]
			s.skip(".")
			return i + 1
		}
	}
	return 0
}
