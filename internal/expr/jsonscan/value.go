package jsonscan

import (
	"bytes"
	"errors"
	"iter"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// Kind says what a value is.
type Kind uint8

// The kinds of value. A missing value is Null too.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

// String names the kind for a message.
func (k Kind) String() string {
	return [...]string{"null", "a bool", "a number", "a string", "an array", "an object"}[k]
}

// Value is a valid JSON value in the scanned text. For a string, Start and End leave out the quotes.
type Value struct {
	Start, End int
	Kind       Kind
	Escaped    bool // a string with a backslash
}

// Verbatim reports whether the text of v is just its bytes from Start to End.
func (v Value) Verbatim() bool { return !v.Escaped && v.Kind < Array }

var errLoneSurrogate = errors.New(`a \u escape is half of a surrogate pair, which is no character`)

// AppendText appends the content of a string, and any other value as JSON without white space.
func (v Value) AppendText(dst, data []byte) ([]byte, error) {
	text := data[v.Start:v.End]
	if v.Kind == String {
		return unescape(dst, text)
	}
	var s syntax
	for i := 0; i < len(text); i = skipSpace(text, i) {
		start := i
		for i < len(text) && text[i] > ' ' {
			if text[i] == '"' {
				i = s.string(text, i)
			} else {
				i++
			}
		}
		dst = append(dst, text[start:i]...)
	}
	return dst, nil
}

// AppendElements appends the elements of an array.
func (v Value) AppendElements(dst []Value, data []byte) []Value {
	var s syntax
	for i := skipSpace(data, v.Start+1); i < v.End-1; i = skipSpace(data, skipSpace(data, i)+1) {
		s.escaped = false
		end := s.value(data, i, 0)
		dst, i = append(dst, s.found(data, i, end)), end
	}
	return dst
}

// Members yields the keys and the values of an object.
func (v Value) Members(data []byte) iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		var s syntax
		for i := skipSpace(data, v.Start+1); i < v.End-1; i = skipSpace(data, skipSpace(data, i)+1) {
			s.escaped = false
			start, quote := s.key(data, i)
			key := s.found(data, i, quote+1)
			s.escaped = false
			i = s.value(data, start, 0)
			if !yield(key, s.found(data, start, i)) {
				return
			}
		}
	}
}

// unescape takes the inside of a string whose escapes are well formed.
func unescape(dst, text []byte) ([]byte, error) {
	for {
		i := bytes.IndexByte(text, '\\')
		if i < 0 {
			return append(dst, text...), nil
		}
		dst, text = append(dst, text[:i]...), text[i:]
		if text[1] != 'u' {
			dst, text = append(dst, escapes[text[1]]), text[2:]
			continue
		}
		r := codeUnit(text)
		text = text[6:]
		if utf16.IsSurrogate(r) {
			r = utf16.DecodeRune(r, codeUnit(text))
			if r == utf8.RuneError {
				return dst, errLoneSurrogate
			}
			text = text[6:]
		}
		dst = utf8.AppendRune(dst, r)
	}
}

var escapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// codeUnit reads the \uXXXX that text starts with, or returns -1.
func codeUnit(text []byte) rune {
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return -1
	}
	n, err := strconv.ParseUint(string(text[2:6]), 16, 16)
	if err != nil {
		return -1
	}
	return rune(n)
}
