package jsonrows

import (
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
)

// end is what peek gives when there is nothing more to read.
const end = -1

// cursor reads JSON through a buffer of a fixed size, and counts lines.
type cursor struct {
	r      io.Reader
	err    error // what follows the buffer
	buffer []byte
	pos    int
	line   int64
	limit  int
}

// fill replaces the buffer, all of which has been passed.
func (s *cursor) fill() bool {
	const smallest, largest = 4 << 10, 256 << 10
	s.buffer, s.pos = s.buffer[:0], 0
	if cap(s.buffer) < largest && s.err == nil {
		s.buffer = make([]byte, 0, max(4*cap(s.buffer), smallest))
	}
	for len(s.buffer) == 0 && s.err == nil {
		var n int
		n, s.err = s.r.Read(s.buffer[:cap(s.buffer)])
		s.buffer = s.buffer[:n]
	}
	return len(s.buffer) > 0
}

// peek passes white space, and returns the byte after it.
func (s *cursor) peek() int {
	for ; s.pos < len(s.buffer) || s.fill(); s.pos++ {
		switch c := s.buffer[s.pos]; c {
		case '\n':
			s.line++
		case ' ', '\t', '\r':
		default:
			return int(c)
		}
	}
	return end
}

func (s *cursor) fault(format string, args ...any) error {
	return &Fault{s.line, fmt.Sprintf(format, args...)}
}

func (s *cursor) expected(what string) error {
	switch {
	case s.peek() != end:
		found, _ := utf8.DecodeRune(s.buffer[s.pos:])
		if found >= utf8.RuneSelf { // the buffer may hold only a part of it
			return s.fault("not valid JSON: expected %s", what)
		}
		return s.fault("not valid JSON: expected %s, found %s", what, diag.Quote(string(found)))
	case errors.Is(s.err, io.EOF):
		return s.fault("the JSON is cut off: expected %s", what)
	default:
		return s.err
	}
}

// walk is how far into a value passing has come.
type walk struct {
	depth    int
	inString bool
	escaped  bool // the next byte follows a backslash
	done     bool
	broken   bool // a line ends in a string
}

// pass passes one value, and appends it to kept unless that is nil.
func (s *cursor) pass(kept *[]byte) error {
	if c := s.peek(); c == end || c == ',' || c == ']' || c == '}' {
		return s.expected("a value")
	}
	var w walk
	line, size := s.line, 0
	for {
		start := s.pos
		s.advance(&w)
		if kept != nil {
			size += s.pos - start
			if size > s.limit {
				return &Fault{line, fmt.Sprintf("this record is longer than the limit of %d MiB; if the rows are in an array inside it, name that with the input's at", s.limit>>20)}
			}
			*kept = append(*kept, s.buffer[start:s.pos]...)
		}
		switch {
		case w.broken:
			return s.fault("not valid JSON: a string is still open at the end of the line")
		case w.done:
			return nil
		case s.fill():
		case errors.Is(s.err, io.EOF):
			return &Fault{line, "the JSON is cut off, or a bracket is missing: the value that starts on this line never ends"}
		default:
			return s.err
		}
	}
}

var structural = [256]bool{'"': true, '{': true, '}': true, '[': true, ']': true, '\n': true}

// advance passes the buffer up to the end of the value.
func (s *cursor) advance(w *walk) {
	text, i := s.buffer, s.pos
	for i < len(text) && !w.done {
		if w.inString {
			i = w.passString(text, i)
			continue
		}
		for w.depth > 0 && i < len(text)-1 && !structural[text[i]] {
			i++
		}
		switch c := text[i]; {
		case c == '"':
			w.inString = true
		case c == '{' || c == '[':
			w.depth++
		case w.depth == 0: // in a number or a word
			if c == ' ' || c == '\t' || c == '\r' || c == ',' || c == ']' || c == '}' || c == '\n' {
				w.done = true
				continue
			}
		case c == '}' || c == ']':
			w.depth--
			w.done = w.depth == 0
		case c == '\n':
			s.line++
		}
		i++
	}
	s.pos = i
}

func (w *walk) passString(text []byte, i int) int {
	if w.escaped && text[i] != '\n' {
		i++
	}
	w.escaped = false
	i = column.NextJSONEscape(text, i)
	if i == len(text) {
		return i
	}
	switch text[i] {
	case '"':
		w.inString, w.done = false, w.depth == 0
	case '\\':
		w.escaped = true
	case '\n':
		w.broken, w.done = true, true
	}
	return i + 1
}
