package delimited

import (
	"bytes"
	"slices"
	"strings"

	"mrspec/internal/base/lazy"
)

const byteOrderMark = "\uFEFF"

// Header is the record that names a file's columns, and any under it such as one of units.
// They come again where files were joined. The zero Header is repeated by nothing.
type Header struct {
	rows      []spelling
	padding   string // the bytes that a repeat may have more or fewer of
	needsMark bool
}

// spelling is a record without its padding, in two forms of one length. Each byte of a repeat is that of either.
type spelling struct{ one, other string }

// ExactHeader takes a line, with or without its end, that only the same text repeats.
func ExactHeader(record []byte) Header { return Header{}.with(record) }

// CellHeader takes a record that may come again with other spaces, quotes or letter case. Quote is 0 if there is none.
func CellHeader(record []byte, quote byte) Header {
	padding := " "
	if quote != 0 {
		padding += string(rune(quote))
	}
	return Header{padding: padding}.with(record)
}

const betweenWords = " \t"

// WordHeader takes a line of words that may come again with other spacing or letter case.
func WordHeader(record []byte) Header { return Header{padding: betweenWords}.with(record) }

var (
	word   = lazy.Pattern(`\pL{3}`)
	number = lazy.Pattern(`(^|[^\pL\d^])\d`) // unlike the 2 of m2
)

func (h Header) with(record []byte) Header {
	text := string(bytes.TrimRight(record, "\r\n"))
	s := spelling{text, text}
	if h.padding == "" {
		return h.withSpelling(s)
	}
	parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(h.padding, r) })
	s.one, s.other = strings.Join(parts, ""), strings.Join(parts, "")
	if h.padding == betweenWords {
		s.one, s.other = strings.Join(parts, " "), strings.Join(parts, "\t")
	}
	// Under a header such as a,b the row A,B may well be data.
	if lower, upper := strings.ToLower(s.one), strings.ToUpper(s.other); word().MatchString(text) && len(lower) == len(s.one) && len(upper) == len(s.one) {
		s = spelling{lower, upper}
	}
	return h.withSpelling(s)
}

func (h Header) withSpelling(s spelling) Header {
	if s.one != "" {
		h.rows = append(slices.Clip(h.rows), s)
	}
	return h
}

// WithRowUnder adds a record that is dropped under the header, unless it has a number, and so may equal a row of data.
func (h Header) WithRowUnder(record []byte) Header {
	const mostRows = 4 // each is tried on many records
	if len(h.rows) == 0 || len(h.rows) == mostRows || number().Match(record) {
		return h
	}
	return h.with(record)
}

// AfterMark returns a header that only a record with a byte order mark repeats.
func (h Header) AfterMark() Header {
	h.needsMark = true
	return h
}

// MarkStarts marks the bytes that a repeat can start with.
func (h *Header) MarkStarts(starts *[256]bool) {
	for _, row := range h.rows {
		for _, c := range []byte(row.one[:1] + row.other[:1] + byteOrderMark[:1] + h.padding) {
			starts[c] = true
		}
	}
}

// secondBytes returns those that can come second in a repeat.
func (h *Header) secondBytes() string {
	seconds := byteOrderMark[1:2] + h.padding + "\r\n"
	for _, row := range h.rows {
		two := min(len(row.one), 2)
		seconds += row.one[:two] + row.other[:two]
	}
	return seconds
}

// IsRepeatedBy reports whether the record that text starts with is a part of the header again.
func (h *Header) IsRepeatedBy(text []byte) bool {
	if hasPrefix(text, byteOrderMark) {
		text = text[len(byteOrderMark):]
	} else if h.needsMark {
		return false
	}
	for i := range h.rows {
		if h.spells(&h.rows[i], text) {
			return true
		}
	}
	return false
}

func (h *Header) spells(s *spelling, text []byte) bool {
	matched := 0
	for _, c := range text {
		switch done := matched == len(s.one); {
		case !done && (c == s.one[matched] || c == s.other[matched]):
			matched++
		case c == '\n':
			return done
		case !h.isPadding(c) && (!done || c != '\r'):
			return false
		}
	}
	return matched == len(s.one)
}

func (h *Header) isPadding(c byte) bool {
	return h.padding != "" && (c == h.padding[0] || c == h.padding[len(h.padding)-1])
}
