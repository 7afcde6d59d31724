package lsp

import (
	"net/url"
	"path/filepath"
	"strings"
	"unicode/utf16"

	"mrspec/internal/base/diag"
)

// document is a file that the editor has open. A change makes a new one.
type document struct {
	uri, path string
	version   int
	text      string // with \n for every kind of line end
}

func withPlainLineEnds(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}

// pathOf returns a name in the working directory for a document that is no file yet.
func pathOf(uri string) string {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" {
		return url.PathEscape(uri)
	}
	path := u.Path
	if filepath.VolumeName(strings.TrimPrefix(path, "/")) != "" { // as in /c:/jobs
		path = path[1:]
	} else if u.Host != "" && u.Host != "localhost" {
		path = "//" + u.Host + path
	}
	return filepath.Clean(filepath.FromSlash(path))
}

func uriOf(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// offsetOf returns the byte at a position. One past the end of a line or of the text means that end.
func offsetOf(text string, p position) int {
	start := 0
	for range p.Line {
		end := strings.IndexByte(text[start:], '\n')
		if end < 0 {
			return len(text)
		}
		start += end + 1
	}
	units := 0
	for i, c := range text[start:] {
		units += utf16.RuneLen(c)
		if c == '\n' || units > p.Character {
			return start + i
		}
	}
	return len(text)
}

func positionOf(text string, offset int) position {
	p := position{Line: strings.Count(text[:offset], "\n")}
	for _, c := range text[lineStart(text, offset):offset] {
		p.Character += utf16.RuneLen(c)
	}
	return p
}

func lineStart(text string, offset int) int { return strings.LastIndexByte(text[:offset], '\n') + 1 }

func lineEnd(text string, offset int) int {
	if i := strings.IndexByte(text[offset:], '\n'); i >= 0 {
		return offset + i
	}
	return len(text)
}

// stretchOf returns the bytes of its file that a place covers. YAML ends a line at more characters than the protocol does.
func stretchOf(pos diag.Pos) stretch {
	text, start := pos.Source.Text, 0
	for range pos.Line - 1 {
		i := strings.IndexAny(text[start:], "\n\u0085\u2028\u2029")
		if i < 0 {
			break
		}
		start = afterCharacters(text, start+i, 1, len(text))
	}
	end := lineEnd(text, start)
	start = afterCharacters(text, start, pos.Column-1, end)
	return stretch{start, afterCharacters(text, start, max(pos.Width, 1), end)}
}

func afterCharacters(text string, from, n, limit int) int {
	for i := range text[from:limit] {
		if n <= 0 {
			return from + i
		}
		n--
	}
	return limit
}

// stretch is some bytes of a text.
type stretch struct{ start, end int }

func (s stretch) in(text string) span {
	return span{positionOf(text, s.start), positionOf(text, s.end)}
}

func spanOf(pos diag.Pos) span { return stretchOf(pos).in(pos.Source.Text) }
