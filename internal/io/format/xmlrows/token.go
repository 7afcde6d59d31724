package xmlrows

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"mrspec/internal/base/diag"
)

// Tokens are found here, and not by encoding/xml, because rows must be cut apart in order before
// workers can share them, and that takes a pass many times as fast as the library's.

type tokenKind uint8

const (
	unfinished tokenKind = iota // the data ends first
	malformed
	text
	cdata
	startTag
	emptyTag // which is its own end
	endTag
	ignored // a comment, an instruction or a declaration
)

// token is a piece of markup, or the text between two.
type token struct {
	kind tokenKind
	name []byte
	end  int
}

const cdataStart, cdataEnd = "<![CDATA[", "]]>"

var endsName = [256]bool{' ': true, '\t': true, '\r': true, '\n': true, '/': true, '>': true, '<': true, '=': true, '"': true, '\'': true, '&': true}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

func trimSpace(text []byte) []byte {
	for len(text) > 0 && isSpace(text[0]) {
		text = text[1:]
	}
	for len(text) > 0 && isSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

func nameEnd(data []byte, at int) int {
	for at < len(data) && !endsName[data[at]] {
		at++
	}
	return at
}

// nextToken returns the token that starts at an offset. Text may end with the data.
func nextToken(data []byte, at int) token {
	if data[at] != '<' {
		if i := bytes.IndexByte(data[at:], '<'); i >= 0 {
			return token{kind: text, end: at + i}
		}
		return token{kind: text, end: len(data)}
	}
	if at+1 == len(data) {
		return token{}
	}
	switch data[at+1] {
	case '?':
		return upTo(data, at+2, "?>", ignored)
	case '!':
		return declaration(data, at)
	case '/':
		end := nameEnd(data, at+2)
		t := upTo(data, end, ">", endTag)
		if t.kind == endTag && len(trimSpace(data[end:t.end-1])) > 0 {
			t.kind = malformed
		}
		t.name = data[at+2 : end]
		return t
	}
	end := nameEnd(data, at+1)
	if first := data[at+1]; end == at+1 || first < 'A' && first != ':' {
		return token{kind: malformed}
	}
	return tag(data, data[at+1:end], end)
}

func upTo(data []byte, from int, closing string, kind tokenKind) token {
	if i := bytes.Index(data[from:], []byte(closing)); i >= 0 {
		return token{kind: kind, end: from + i + len(closing)}
	}
	return token{}
}

// tag finds the end of a start tag, whose attributes may hold a >.
func tag(data, name []byte, at int) token {
	for ; at < len(data); at++ {
		switch c := data[at]; c {
		case '"', '\'':
			length := bytes.IndexByte(data[at+1:], c)
			if length < 0 {
				return token{}
			}
			at += length + 1
		case '<':
			return token{kind: malformed}
		case '>':
			if data[at-1] == '/' {
				return token{emptyTag, name, at + 1}
			}
			return token{startTag, name, at + 1}
		}
	}
	return token{}
}

// declaration reads what starts with <!. A DOCTYPE may hold further declarations in brackets.
func declaration(data []byte, at int) token {
	const comment, doctype = "<!--", "<!DOCTYPE"
	switch rest := data[at:]; {
	case bytes.HasPrefix(rest, []byte(comment)):
		return upTo(data, at+len(comment), "-->", ignored)
	case bytes.HasPrefix(rest, []byte(cdataStart)):
		return upTo(data, at+len(cdataStart), cdataEnd, cdata)
	case len(rest) < len(doctype):
		return token{}
	case !bytes.EqualFold(rest[:len(doctype)], []byte(doctype)):
		return token{kind: malformed}
	}
	for depth := 0; at < len(data); {
		t := token{kind: ignored, end: at + 1}
		switch c := data[at]; {
		case c == '"' || c == '\'':
			t = upTo(data, at+1, string(c), ignored)
		case bytes.HasPrefix(data[at:], []byte(comment)):
			t = upTo(data, at+len(comment), "-->", ignored)
		case c == '<':
			depth++
		case c == '>':
			depth--
		}
		if t.kind == unfinished || depth == 0 {
			return t
		}
		at = t.end
	}
	return token{}
}

var entities = map[string]byte{"lt": '<', "gt": '>', "amp": '&', "quot": '"', "apos": '\''}

var errAmpersand = errors.New("it has an & that starts no entity, where XML needs &amp;")

// appendUnescaped resolves references. As XML asks, it makes each line end a line feed, and in an attribute all white space a space.
func appendUnescaped(dst, raw []byte, inAttribute bool) ([]byte, error) {
	for {
		plain, rest, found := bytes.Cut(raw, []byte{'&'})
		start := len(dst)
		dst = appendLines(dst, plain)
		for i := start; inAttribute && i < len(dst); i++ {
			if isSpace(dst[i]) {
				dst[i] = ' '
			}
		}
		if !found {
			return dst, nil
		}
		r, after, err := cutCharacter(rest)
		if err != nil {
			return dst, err
		}
		dst, raw = utf8.AppendRune(dst, r), after
	}
}

// cutCharacter reads what follows an &. Java and Android write an emoji as two references, one for each half of its UTF-16.
func cutCharacter(raw []byte) (rune, []byte, error) {
	first, rest, err := cutReference(raw)
	if err != nil || !utf16.IsSurrogate(first) {
		return first, rest, err
	}
	if next, found := bytes.CutPrefix(rest, []byte{'&'}); found {
		second, after, _ := cutReference(next) // which gives no half if it fails
		if r := utf16.DecodeRune(first, second); r != utf8.RuneError {
			return r, after, nil
		}
	}
	return 0, nil, fmt.Errorf("%s is only half of a character", diag.Quote("&"+string(raw[:len(raw)-len(rest)])))
}

func cutReference(raw []byte) (rune, []byte, error) {
	end := nameEnd(raw[:min(len(raw), 64)], 0)
	name, _, closed := bytes.Cut(raw[:end], []byte{';'})
	if !closed {
		return 0, nil, errAmpersand
	}
	r, err := referenced(name)
	return r, raw[len(name)+1:], err
}

func referenced(name []byte) (rune, error) {
	if c, known := entities[string(name)]; known {
		return rune(c), nil
	}
	digits, isNumber := bytes.CutPrefix(name, []byte{'#'})
	if !isNumber {
		return 0, fmt.Errorf("the entity %s needs a DTD, and none is loaded; resolve it first, as xmllint --noent --loaddtd does", diag.Quote("&"+string(name)+";"))
	}
	base := 10
	if hex, isHex := bytes.CutPrefix(digits, []byte{'x'}); isHex {
		digits, base = hex, 16
	}
	code, err := strconv.ParseUint(string(digits), base, 31)
	if err != nil || code > utf8.MaxRune {
		return 0, fmt.Errorf("%s is no character", diag.Quote("&"+string(name)+";"))
	}
	return rune(code), nil
}

func appendLines(dst, raw []byte) []byte {
	for {
		line, rest, found := bytes.Cut(raw, []byte{'\r'})
		dst = append(dst, line...)
		if !found {
			return dst
		}
		dst, raw = append(dst, '\n'), bytes.TrimPrefix(rest, []byte{'\n'})
	}
}
