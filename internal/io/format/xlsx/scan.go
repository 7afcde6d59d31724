package xlsx

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"mrspec/internal/io/format/sheet"
)

// maxToken limits the bytes of a tag or a run of text. A cell of 32,767 characters, all escaped, fits easily.
const maxToken = 4 << 20

// maxRowText limits the text that the tags of one row, or of one shared string, add up to.
const maxRowText = 32 << 20

// scanner walks the tags of a sheet or of the shared strings. These hold nearly all of a workbook's
// bytes, and encoding/xml, which reads the other parts, allocates for each tag and attribute.
type scanner struct {
	tokens *bufio.Scanner
	err    error

	// The current tag, valid until the next one.
	text       []byte // what stands before it, still escaped
	name       []byte // without a namespace prefix; empty for a comment or the like
	attributes []byte
	opens      bool   // <a> or <a/>
	closes     bool   // </a> or <a/>
	literal    []byte // the content of a CDATA section
}

func newScanner(r io.Reader) *scanner {
	s := &scanner{tokens: bufio.NewScanner(r)}
	s.tokens.Buffer(make([]byte, 64<<10), maxToken)
	s.tokens.Split(cutAfterTag)
	return s
}

const cdataStart, cdataEnd = "<![CDATA[", "]]>"

// cutAfterTag is a bufio.SplitFunc whose tokens are some text and the tag after it.
func cutAfterTag(data []byte, _ bool) (int, []byte, error) {
	start := bytes.IndexByte(data, '<')
	if start < 0 || start+1 == len(data) {
		return 0, nil, nil
	}
	if c := data[start+1]; c == '!' || c == '?' {
		return cutAfterSection(data, start)
	}
	for i := start + 1; i < len(data); i++ {
		switch c := data[i]; c {
		case '>':
			return i + 1, data[:i+1], nil
		case '"', '\'':
			i++
			for i < len(data) && data[i] != c {
				i++
			}
		}
	}
	return 0, nil, nil
}

func cutAfterSection(data []byte, start int) (int, []byte, error) {
	for _, marks := range [][2]string{{"<?", "?>"}, {"<!--", "-->"}, {cdataStart, cdataEnd}} {
		if body, ok := bytes.CutPrefix(data[start:], []byte(marks[0])); ok {
			if _, after, ok := bytes.Cut(body, []byte(marks[1])); ok {
				end := len(data) - len(after)
				return end, data[:end], nil
			}
			return 0, nil, nil
		}
	}
	if len(data)-start < len(cdataStart) {
		return 0, nil, nil
	}
	return 0, nil, errors.New("it has an XML document type declaration")
}

func (s *scanner) fail(format string, args ...any) {
	if s.err == nil {
		s.err = sheet.Damaged(format, args...)
	}
}

// next moves to the next tag, and reports whether there is one.
func (s *scanner) next() bool {
	if s.err != nil || !s.tokens.Scan() {
		if err := s.tokens.Err(); errors.Is(err, bufio.ErrTooLong) {
			s.fail("it has a tag or a text of more than %d MiB", maxToken>>20)
		} else if err != nil {
			s.fail("%v", err)
		}
		return false
	}
	token := s.tokens.Bytes()
	start := bytes.IndexByte(token, '<')
	tag := token[start+1 : len(token)-1]
	s.text, s.name, s.literal, s.opens, s.closes = token[:start], nil, nil, false, false
	switch {
	case len(tag) == 0 || tag[0] == '!' || tag[0] == '?':
		if body, ok := bytes.CutPrefix(token[start:], []byte(cdataStart)); ok {
			s.literal = body[:len(body)-len(cdataEnd)]
		}
		return true
	case tag[0] == '/':
		tag, s.closes = tag[1:], true
	default:
		s.opens, s.closes = true, tag[len(tag)-1] == '/'
	}
	from, to := 0, 0
	for ; to < len(tag) && tag[to] > ' ' && tag[to] != '/'; to++ {
		if tag[to] == ':' {
			from = to + 1
		}
	}
	s.name, s.attributes = tag[from:to], tag[to:]
	return true
}

// starts reports whether the current tag opens an element of this name.
func (s *scanner) starts(name string) bool { return s.opens && string(s.name) == name }

// inside moves to the next tag of the element of this name, in which the current tag is.
// It reports false at that element's end, which must come.
func (s *scanner) inside(name string) bool {
	if s.closes && string(s.name) == name {
		return false
	}
	if !s.next() {
		s.fail("it ends too early")
		return false
	}
	return true
}

// attribute cuts the next attribute off the current tag. The name is nil after the last.
func (s *scanner) attribute() (name, value []byte) {
	rest := s.attributes
	for i, c := range rest {
		if c == '"' || c == '\'' {
			value, s.attributes, _ = bytes.Cut(rest[i+1:], rest[i:i+1])
			for i > 0 && (rest[i-1] == '=' || rest[i-1] <= ' ') {
				i--
			}
			return bytes.TrimSpace(rest[:i]), value
		}
	}
	return nil, nil
}

// appendContent appends the text of the element that the current tag opens, and moves to its end.
func (s *scanner) appendContent(dst []byte, name string) []byte {
	start := len(dst)
	for s.inside(name) {
		text := s.text
		if bytes.IndexByte(text, '\r') >= 0 { // in XML, only an escaped one is a carriage return
			text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
		}
		dst = append(appendUnescaped(dst, text), s.literal...)
		if len(dst) > maxRowText {
			s.fail("it has a row or a string with more than %d MiB of text", maxRowText>>20)
		}
	}
	return dst[:start+len(decodeCodes(dst[start:]))]
}
