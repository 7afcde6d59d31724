package cell

import (
	"bytes"
	"strings"
	"unicode"
)

// scanner takes text apart from the left.
type scanner struct{ rest []byte }

// lower returns an ASCII letter in lower case, which differs in one bit: 'A' is 0x41 and 'a' is 0x61. It makes no letter of another byte.
func lower(c byte) byte { return c | 0x20 }

// skip drops the first of the words that the text starts with, in any letter case.
func (s *scanner) skip(words ...string) bool {
	for _, word := range words {
		if len(s.rest) >= len(word) && lower(s.rest[0]) == lower(word[0]) && equalFold(s.rest[:len(word)], word) {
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

// skipText moves past the text of a format. Its spaces stand for any number of them.
func (s *scanner) skipText(text string) bool {
	for text != "" {
		word, rest, spaced := strings.Cut(text, " ")
		if word != "" && !s.skip(word) || spaced && !s.skipSpaces() {
			return false
		}
		text = strings.TrimLeft(rest, " ")
	}
	return true
}

func (s *scanner) leadingLetters() int {
	n := 0
	for n < len(s.rest) && 'a' <= lower(s.rest[n]) && lower(s.rest[n]) <= 'z' {
		n++
	}
	return n
}

// wholeName reads an English name, whole or cut to three letters or more, and returns its number from 1, or 0.
func (s *scanner) wholeName(names []string) int {
	n := s.leadingLetters()
	for i, name := range names {
		if n >= 3 && n <= len(name) && equalFold(s.rest[:n], name[:n]) {
			s.rest = s.rest[n:]
			return i + 1
		}
	}
	return 0
}

// name is wholeName, and also takes the point of an abbreviation.
func (s *scanner) name(names []string) int {
	number := s.wholeName(names)
	if number > 0 {
		s.skip(".")
	}
	return number
}
