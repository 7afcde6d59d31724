package lsp

import (
	"slices"
	"strings"
	"unicode"

	"mrspec/internal/expr/env"
	"mrspec/internal/lang/compile"
)

// mark is written at the cursor before a document is outlined, so that even an empty place lies in some node.
const mark = compile.CursorName

// cursor is a place in a document, and what stands around it.
type cursor struct {
	*outline // of the text with the mark
	document *document
	offset   int
	node     *node
	onKey    bool
	path     []*node  // the entries above the place; its own too, if that is a value
	keywords []string // of those
}

// newCursor returns nil within a comment.
func newCursor(d *document, at position) *cursor {
	offset := offsetOf(d.text, at)
	c := &cursor{outline: newOutline(d.text[:offset] + mark + d.text[offset:]), document: d, offset: offset}
	c.node = c.root.holding(offset)
	if c.node == nil {
		return nil
	}
	c.path, c.onKey = c.node.entries(), offset < c.node.key.end
	if c.onKey {
		c.path = c.path[:len(c.path)-1]
	}
	for _, n := range c.path {
		c.keywords = append(c.keywords, keyword(n))
	}
	return c
}

// under reports whether the entry so many levels up, from 1, is one of these keywords.
func (c *cursor) under(levels int, keywords ...string) bool {
	return len(c.keywords) >= levels && slices.Contains(keywords, c.keywords[len(c.keywords)-levels])
}

func (c *cursor) within(section string) bool { return len(c.keywords) > 0 && c.keywords[0] == section }

// unmarked turns a stretch of the outline into one of the document.
func (c *cursor) unmarked(s stretch) stretch {
	move := func(offset int) int {
		if offset > c.offset {
			return offset - len(mark)
		}
		return offset
	}
	return stretch{move(s.start), move(s.end)}
}

// whole returns the key or the scalar at the cursor, without its quotes.
func (c *cursor) whole() stretch {
	s := c.node.scalar
	if c.onKey {
		s = c.node.key
	}
	if text := c.text[s.start:s.end]; unquoted(text) != text {
		s = stretch{s.start + 1, s.start + 1 + len(unquoted(text))}
	}
	s = c.unmarked(s)
	return stretch{min(s.start, c.offset), max(s.end, c.offset)}
}

func (c *cursor) textOf(s stretch) string { return c.document.text[s.start:s.end] }

// quote returns YAML's quote around the scalar, or 0.
func (c *cursor) quote() byte {
	if first := c.text[c.node.scalar.start]; !c.onKey && (first == '"' || first == '\'') {
		return first
	}
	return 0
}

func (c *cursor) inExpression() bool {
	named := c.under(1, "") && c.under(2, "let", "explode", "key", "value", "select", "aggregate", "window", "replace")
	whole := c.under(1, "where", "match", "order", "sort", "is") || c.under(1, "assert") && c.node.kind != word || c.under(1, "limit", "keep")
	return !c.onKey && (named || whole) && !c.within("tests") && !c.within("inputs")
}

func inName(c rune) bool { return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) }

func isName(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(c rune) bool { return !inName(c) }) && !unicode.IsDigit([]rune(text)[0])
}

// nameAround returns the letters and digits on both sides of an offset.
func (c *cursor) nameAround(offset int) stretch {
	whole, text := c.whole(), c.document.text
	return stretch{
		whole.start + len(strings.TrimRightFunc(text[whole.start:offset], inName)),
		whole.end - len(strings.TrimLeftFunc(text[offset:whole.end], inName)),
	}
}

// reference is the name at the cursor, in an expression.
type reference struct {
	stretch
	qualifier   string
	quoted      bool // as in $env["unit price"]
	isText      bool // it lies in a string, and names nothing
	isCall      bool
	inAggregate bool
}

func (c *cursor) reference() reference {
	whole, text := c.whole(), c.document.text
	r := reference{stretch: c.nameAround(c.offset)}
	var calls []string
	quote, opened := "", 0
	for i := whole.start; i < c.offset; i++ {
		switch token := c.tokenAt(i); {
		case quote == "" && strings.ContainsAny(token, "\"'`"):
			quote, opened = token, i+len(token)
			i = opened - 1
		case token == quote:
			quote, i = "", i+len(token)-1
		case quote != "" && token == `\`:
			i++
		case quote != "":
		case token == "(":
			calls = append(calls, c.textOf(c.nameAround(i)))
		case token == ")" && len(calls) > 0:
			calls = calls[:len(calls)-1]
		}
	}
	r.inAggregate = slices.ContainsFunc(calls, func(name string) bool {
		f, builtIn := env.Standard().Find(name)
		return f.Aggregate != nil || !builtIn && name != "" // a job's function may hold one
	})
	switch {
	case quote != "" && opened <= c.offset && strings.HasSuffix(text[:opened], "$env["+quote):
		rest, _, closed := strings.Cut(text[c.offset:whole.end], quote)
		r.stretch, r.quoted = stretch{opened, c.offset}, true
		if closed {
			r.end += len(rest)
		}
	case quote != "":
		r.isText = true
	case r.start > whole.start && text[r.start-1] == '.':
		r.qualifier = c.textOf(c.nameAround(r.start - 1))
	}
	r.isCall = strings.HasPrefix(text[r.end:whole.end], "(")
	return r
}

// tokenAt returns a byte of the scalar, or the two with which YAML spells a quote within quotes.
func (c *cursor) tokenAt(offset int) string {
	escape := map[byte]string{'\'': "''", '"': `\"`}[c.quote()]
	if escape != "" && strings.HasPrefix(c.document.text[offset:], escape) {
		return escape
	}
	return c.document.text[offset : offset+1]
}

// replacing returns the document with its missing brackets, and with other text for the key or the scalar at the cursor.
// Every other line keeps its number, and the rest of this one its columns, if the text fits.
func (c *cursor) replacing(with string) string {
	old := c.node.scalar
	if c.onKey {
		old = c.node.key
	}
	if with == "" {
		with = strings.Replace(c.text[old.start:old.end], mark, "", 1)
	} else {
		removed := c.textOf(c.unmarked(old))
		with += strings.Repeat(" ", max(len([]rune(removed))-len([]rune(with)), 0)) + strings.Repeat("\n", strings.Count(removed, "\n"))
	}
	edits := append(slices.Clone(c.unclosed), insertion{old.start, with})
	slices.SortStableFunc(edits, func(a, b insertion) int { return a.at - b.at })
	var text strings.Builder
	done := 0
	for _, edit := range edits {
		text.WriteString(c.text[done:max(edit.at, done)] + edit.text)
		done = max(done, edit.at)
		if done == old.start && edit.text == with {
			done = old.end
		}
	}
	return text.String() + c.text[done:]
}
