package jsonscan

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"unicode/utf8"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
)

// MaxDepth is how deeply arrays and objects may nest.
const MaxDepth = 1000

// Error is a fault in JSON text.
type Error struct {
	Offset int // in bytes
	Reason string
}

func (e *Error) Error() string { return e.Reason }

// failed is what a scanning method returns in place of an offset, after it has set syntax.err.
const failed = -1

// syntax passes over JSON and checks it, but for its UTF-8. Each method takes the offset
// at which something starts and returns the offset after it.
type syntax struct {
	err     *Error
	escaped bool // set by a string with a backslash
}

func (s *syntax) expected(data []byte, i int, what string) int {
	s.err = unexpected(data, i, what)
	return failed
}

func unexpected(data []byte, i int, expected string) *Error {
	found := "the end"
	if i < len(data) {
		_, size := utf8.DecodeRune(data[i:])
		found = diag.Quote(string(data[i : i+size]))
	}
	return &Error{i, fmt.Sprintf("not valid JSON: expected %s, found %s", expected, found)}
}

// peek returns 0, which is valid nowhere, past the end.
func peek(data []byte, i int) byte {
	if uint(i) < uint(len(data)) {
		return data[i]
	}
	return 0
}

var isSpace = [256]bool{' ': true, '\t': true, '\n': true, '\r': true}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func skipSpace(data []byte, i int) int {
	for uint(i) < uint(len(data)) && isSpace[data[i]] {
		i++
	}
	return i
}

func (s *syntax) value(data []byte, i, depth int) int {
	switch peek(data, i) {
	case '"':
		return s.string(data, i)
	case '{', '[':
		return s.container(data, i, depth)
	case 't':
		return s.literal(data, i, "true")
	case 'f':
		return s.literal(data, i, "false")
	case 'n':
		return s.literal(data, i, "null")
	default:
		return s.number(data, i)
	}
}

var kinds = [256]Kind{
	'"': String, '{': Object, '[': Array, 't': Bool, 'f': Bool, '-': Number,
	'0': Number, Number, Number, Number, Number, Number, Number, Number, Number, Number,
}

// found describes the value that was just passed.
func (s *syntax) found(data []byte, start, end int) Value {
	if data[start] == '"' {
		return Value{start + 1, end - 1, String, s.escaped}
	}
	return Value{Start: start, End: end, Kind: kinds[data[start]]}
}

func (s *syntax) container(data []byte, i, depth int) int {
	if depth >= MaxDepth {
		s.err = &Error{i, fmt.Sprintf("JSON is nested more than %d deep", MaxDepth)}
		return failed
	}
	closer := byte(']')
	if data[i] == '{' {
		closer = '}'
	}
	for first := true; ; first = false {
		var more bool
		i, more = s.next(data, i, first, closer)
		if !more {
			return i
		}
		if closer == '}' {
			i, _ = s.key(data, i)
			if i == failed {
				return failed
			}
		}
		i = s.value(data, i, depth+1)
		if i == failed {
			return failed
		}
	}
}

// next goes from a container's opener, or from the end of a member, to the next member or past the closer.
func (s *syntax) next(data []byte, i int, first bool, closer byte) (_ int, more bool) {
	if first {
		i++
	}
	i = skipSpace(data, i)
	switch c := peek(data, i); {
	case c == closer:
		return i + 1, false
	case first:
		return i, true
	case c == ',':
		return skipSpace(data, i+1), true
	default:
		return s.expected(data, i, "a comma or "+string(rune(closer))), false
	}
}

// key passes a key and its colon, and also returns where the key's closing quote is.
func (s *syntax) key(data []byte, i int) (_, quote int) {
	if peek(data, i) != '"' {
		return s.expected(data, i, "a key in double quotes"), 0
	}
	end := s.string(data, i)
	if end == failed {
		return failed, 0
	}
	i = skipSpace(data, end)
	if peek(data, i) != ':' {
		return s.expected(data, i, "a colon"), 0
	}
	return skipSpace(data, i+1), end - 1
}

func (s *syntax) string(data []byte, i int) int {
	i++
	for {
		if i+8 > len(data) {
			i = column.NextJSONEscape(data, i)
		} else if marks := column.JSONEscapes(binary.LittleEndian.Uint64(data[i : i+8])); marks != 0 {
			i += firstMarked(marks)
		} else {
			i += 8
			continue
		}
		switch c := peek(data, i); {
		case c == '"':
			return i + 1
		case c != '\\':
			return s.expected(data, i, "the closing quote of a string")
		case escapes[peek(data, i+1)] != 0:
			i += 2
		case codeUnit(data[i:]) >= 0:
			i += 6
		default:
			return s.expected(data, i+1, `an escape such as \\, \n or \u00e9`)
		}
		s.escaped = true
	}
}

func (s *syntax) literal(data []byte, i int, word string) int {
	if end := i + len(word); end <= len(data) && string(data[i:end]) == word {
		return end
	}
	return s.expected(data, i, "a value")
}

// firstMarked returns the place of the first of a word's eight bytes that has a bit set, or 8.
func firstMarked(marks uint64) int { return bits.TrailingZeros64(marks) / 8 }

// leadingDigits counts the digits that eight bytes start with. The xor turns just the digits into
// 0 to 9, and adding 0x76 sets the high bit of any byte from 10 on:
//
//	text     '4'  '2'  ','
//	xor      04   02   1c
//	+ 0x76   7a   78   92    the third byte is marked, so there are two digits
func leadingDigits(word uint64) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	word ^= '0' * ones
	return firstMarked(((word + 0x76*ones) | word) & highs)
}

func skipDigits(data []byte, i int) int {
	if i+8 <= len(data) {
		i += leadingDigits(binary.LittleEndian.Uint64(data[i:]))
	}
	for isDigit(peek(data, i)) {
		i++
	}
	return i
}

func (s *syntax) number(data []byte, i int) int {
	if peek(data, i) == '-' {
		i++
	}
	end := skipDigits(data, i)
	if end == i {
		return s.expected(data, i, "a value")
	}
	if data[i] == '0' && end > i+1 {
		return s.expected(data, i+1, "no digit after a number's leading zero")
	}
	if peek(data, end) == '.' {
		i = end + 1
		end = skipDigits(data, i)
		if end == i {
			return s.expected(data, i, "a digit")
		}
	}
	if c := peek(data, end); c == 'e' || c == 'E' {
		i = end + 1
		if peek(data, i) == '+' || peek(data, i) == '-' {
			i++
		}
		end = skipDigits(data, i)
		if end == i {
			return s.expected(data, i, "a digit")
		}
	}
	return end
}
