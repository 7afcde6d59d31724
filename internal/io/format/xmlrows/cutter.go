package xmlrows

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/read/textfile"
)

// maxDepth is how deeply elements may nest, and maxName how long their names may be.
const maxDepth, maxName = 1000, 1000

const byteOrderMark = "\uFEFF"

// span is where a row is in a stretch.
type span struct {
	start, end int
	line       int64
}

// stretch is text that holds some whole rows, and what one worker reads them with.
type stretch struct {
	data []byte
	rows []span // in the order of their starts; one may lie in another

	reader *rowReader
}

// cutter finds the rows of a document in order, and checks that its tags match.
type cutter struct {
	text *textfile.Text
	at   []string // the names of a row and of the elements right above it

	rest    []byte // from the row or the token that is not finished
	line    int64  // of counted
	counted int    // how far the lines of the stretch at hand are

	open      []openElement
	names     []byte // of the open elements
	found     bool
	inventory inventory // until a row is found

	outside map[string]bool // if not nil, gets the names of elements and attributes that are in no row, in lower case
}

type openElement struct {
	nameStart int
	row       int // its place among the stretch's rows, or -1
}

func (c *cutter) name(depth int) []byte {
	if depth+1 < len(c.open) {
		return c.names[c.open[depth].nameStart:c.open[depth+1].nameStart]
	}
	return c.names[c.open[depth].nameStart:]
}

// isRow reports whether the element that has just been opened is one.
func (c *cutter) isRow() bool {
	above := len(c.open) - len(c.at)
	for i := len(c.at) - 1; i >= 0; i-- {
		if above < 0 || !hasName(c.name(above+i), c.at[i]) {
			return false
		}
	}
	return len(c.at) > 0
}

// hasName ignores a prefix that wanted does not spell.
func hasName(name []byte, wanted string) bool {
	prefix := len(name) - len(wanted)
	return prefix >= 0 && string(name[prefix:]) == wanted && (prefix == 0 || name[prefix-1] == ':')
}

func (c *cutter) cut(s *stretch) (err error) {
	s.data = append(s.data[:0], c.rest...)
	done := 0
	// A long row stays in one buffer, since each worker would keep its own.
	for done == 0 && err == nil {
		done, err = c.readOn(s)
	}
	if err == nil {
		c.rest = append(c.rest[:0], s.data[done:]...)
	}
	return err
}

// readOn lengthens the stretch and finds its rows. It returns how much of it is done with.
func (c *cutter) readOn(s *stretch) (int, error) {
	var readErr error
	s.data, readErr = c.text.AppendMore(s.data)
	s.rows, c.counted = s.rows[:0], 0
	done, err := c.scan(s)
	stop, openAtStop := done, len(c.open)
	// A row that is not finished is gone over again, with those in it.
	if outermost := slices.IndexFunc(c.open, func(e openElement) bool { return e.row >= 0 }); outermost >= 0 {
		row := s.rows[c.open[outermost].row]
		if err == nil && errors.Is(readErr, io.EOF) {
			err = c.cutOff(s.data)
		}
		s.rows, c.names, c.open = s.rows[:c.open[outermost].row], c.names[:c.open[outermost].nameStart], c.open[:outermost]
		done, c.counted, c.line = row.start, row.start, row.line
	}
	line := c.lineAt(s.data, done)
	switch {
	case err != nil:
		return done, err
	case len(s.data)-done > c.text.Limit:
		return done, c.text.TooLong(line, false)
	case !errors.Is(readErr, io.EOF):
		return done, readErr
	case stop < len(s.data) || openAtStop > 0:
		return done, c.cutOff(s.data)
	default:
		return done, c.atEnd()
	}
}

func (c *cutter) lineAt(data []byte, offset int) int64 {
	c.line, c.counted = c.line+int64(bytes.Count(data[c.counted:offset], []byte{'\n'})), offset
	return c.line
}

func (c *cutter) cutOff(data []byte) error {
	inside := "a tag"
	if len(c.open) > 0 {
		inside = diag.Quote("<" + string(c.name(len(c.open)-1)) + ">")
	}
	return c.text.Src.ErrorAt(c.lineAt(data, len(data)), "the XML ends inside %s; if the file is cut off, fetch it again", inside)
}

// atEnd refuses a document that seems to have rows, but under another name.
func (c *cutter) atEnd() error {
	if c.found || len(c.at) == 0 {
		return io.EOF
	}
	if other := c.inventory.instead(c.at); other != "" {
		in := c.text.Src.Input
		return c.text.Src.Errorf("it has no element %s; if each %s is a row, give the input at: %[2]s", diag.Quote(in.At), diag.Quote(other))
	}
	return io.EOF
}

// scan adds the rows that start in the stretch, and returns where its whole tokens end.
func (c *cutter) scan(s *stretch) (at int, err error) {
	fail := func(format string, args ...any) (int, error) {
		return at, c.text.Src.ErrorAt(c.lineAt(s.data, at), format, args...)
	}
	for at < len(s.data) {
		t := nextToken(s.data, at)
		switch t.kind {
		case unfinished:
			return at, nil
		case malformed:
			return fail("this is not XML: a < starts no tag here; in text it is written &lt;")
		case text, cdata:
			if len(c.open) > 0 {
				break
			}
			if stray := bytes.TrimLeft(s.data[at:t.end], " \t\r\n\uFEFF"); len(stray) > 0 {
				if t.end == len(s.data) && len(stray) < len(byteOrderMark) && string(stray) == byteOrderMark[:len(stray)] {
					return at, nil // files that were joined have their marks between them
				}
				at = t.end - len(stray)
				return fail("this is not XML: it has text outside all elements")
			}
		case startTag, emptyTag:
			if len(c.open) == maxDepth || len(t.name) > maxName {
				return fail("elements nest more than %d deep, or a name is longer than %d bytes; those are the limits", maxDepth, maxName)
			}
			c.push(s, t, at)
		case endTag:
			if len(c.open) == 0 {
				return fail("this is not XML: %s closes nothing", diag.Quote("</"+string(t.name)+">"))
			}
			if last := c.name(len(c.open) - 1); !bytes.Equal(last, t.name) {
				return fail("this is not XML: %s stands where %s should", diag.Quote("</"+string(t.name)+">"), diag.Quote("</"+string(last)+">"))
			}
		}
		if t.kind == emptyTag || t.kind == endTag {
			last := c.open[len(c.open)-1]
			if last.row >= 0 && t.end-s.rows[last.row].start > c.text.Limit {
				return at, c.text.TooLong(s.rows[last.row].line, false)
			}
			if last.row >= 0 {
				s.rows[last.row].end = t.end
			}
			c.open, c.names = c.open[:len(c.open)-1], c.names[:last.nameStart]
		}
		at = t.end
	}
	return at, nil
}

func (c *cutter) push(s *stretch, t token, at int) {
	c.open, c.names = append(c.open, openElement{len(c.names), -1}), append(c.names, t.name...)
	if c.isRow() {
		c.open[len(c.open)-1].row, c.found = len(s.rows), true
		s.rows = append(s.rows, span{start: at, line: c.lineAt(s.data, at)})
	}
	if !c.found {
		c.inventory.add(t.name, len(c.open)-1, bytes.IndexByte(s.data[at:t.end], '=') >= 0)
	}
	if c.outside != nil && len(c.outside) < mostLeaves && !slices.ContainsFunc(c.open, func(e openElement) bool { return e.row >= 0 }) {
		tag := tree{parts: []part{{name: t.name}}, mostParts: mostLeaves}
		tag.addAttributes(s.data[at+1+len(t.name) : t.end-1])
		for _, p := range tag.parts {
			c.outside[strings.ToLower(localName(string(p.name)))] = true
		}
	}
}
