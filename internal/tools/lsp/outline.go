package lsp

import (
	"slices"
	"strings"
)

// node is an entry of a mapping, an item of a list, or a word that is neither yet.
// A YAML parser gives up on a half-written file, so this outline goes by indents and brackets alone, and never fails.
type node struct {
	kind     nodeKind
	name     string  // of an entry, without quotes
	key      stretch // empty unless it is an entry
	scalar   stretch // empty unless its value is one; with any quotes or block header
	parent   *node
	children []*node
	indent   int
}

type nodeKind uint8

const (
	entry nodeKind = iota
	item
	word
)

func (n *node) add(kind nodeKind) *node {
	child := &node{kind: kind, parent: n}
	n.children = append(n.children, child)
	return child
}

// child returns nil if there is no such entry, or no n.
func (n *node) child(name string) *node {
	if n == nil {
		return nil
	}
	if i := slices.IndexFunc(n.children, func(c *node) bool { return c.kind == entry && c.name == name }); i >= 0 {
		return n.children[i]
	}
	return nil
}

// holding returns the node in whose key or scalar a byte lies, or nil.
func (n *node) holding(offset int) *node {
	if n.key.start <= offset && offset < n.key.end || n.scalar.start <= offset && offset < n.scalar.end {
		return n
	}
	for _, child := range n.children {
		if found := child.holding(offset); found != nil {
			return found
		}
	}
	return nil
}

// entries returns the entries on the way from the top to n.
func (n *node) entries() (path []*node) {
	for ; n.parent != nil; n = n.parent {
		if n.kind == entry {
			path = append(path, n)
		}
	}
	slices.Reverse(path)
	return path
}

type outline struct {
	text     string
	root     *node
	unclosed []insertion // the brackets that are missing, in order
	at       int
}

type insertion struct {
	at   int
	text string
}

func newOutline(text string) *outline {
	o := &outline{text: text, root: &node{indent: -1}}
	for open := o.root; o.at < len(text); o.at = lineEnd(text, o.at) + 1 {
		open = o.line(open)
	}
	return o
}

// value returns the text of a scalar, or "" for no node.
func (o *outline) value(n *node) string {
	if n == nil {
		return ""
	}
	return unquoted(o.text[n.scalar.start:n.scalar.end])
}

func unquoted(text string) string {
	if text != "" && (text[0] == '"' || text[0] == '\'') {
		return strings.TrimSuffix(text[1:], text[:1])
	}
	return text
}

func (o *outline) peek(ahead int) byte {
	if o.at+ahead < len(o.text) {
		return o.text[o.at+ahead]
	}
	return '\n'
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }

// more skips spaces, and reports whether the line goes on with anything but a comment.
func (o *outline) more() bool {
	for o.peek(0) == ' ' || o.peek(0) == '\t' {
		o.at++
	}
	return o.peek(0) != '\n' && o.peek(0) != '#'
}

// line reads a line under the open nodes, and returns the innermost that is open after it.
func (o *outline) line(open *node) *node {
	for start := o.at; o.more(); {
		indent, isItem := o.at-start, o.peek(0) == '-' && isBlank(o.peek(1))
		for open.indent > indent || open.indent == indent && (!isItem || open.kind == item) {
			open = open.parent
		}
		if isItem {
			open = open.add(item)
			open.indent = indent
			o.at++
			continue
		}
		if end := o.keyEnd(); end > 0 {
			open = open.add(entry)
			open.indent, open.key, open.name = indent, stretch{o.at, end}, unquoted(strings.TrimSpace(o.text[o.at:end]))
			o.at = end + 1
			o.blockValue(open, indent)
		} else if open.kind == item && len(open.children) == 0 || o.peek(0) == '{' || o.peek(0) == '[' {
			o.blockValue(open, open.indent)
		} else {
			o.blockValue(open.add(word), indent)
		}
		break
	}
	return open
}

// keyEnd returns the place of the colon if a key starts here, or else 0.
func (o *outline) keyEnd() int {
	end, from := lineEnd(o.text, o.at), o.at
	switch o.peek(0) {
	case '{', '[':
		return 0
	case '"', '\'':
		from = o.quoteEnd(end)
	}
	for i := from; i < end && !strings.HasPrefix(o.text[i:], " #"); i++ {
		if o.text[i] == ':' && (i+1 == end || isBlank(o.text[i+1])) {
			return i
		}
	}
	return 0
}

// quoteEnd returns the place after the quoted text that starts here, or the limit if it is not closed.
func (o *outline) quoteEnd(limit int) int {
	quote := o.peek(0)
	for i := o.at + 1; i < limit; i++ {
		switch c := o.text[i]; {
		case c == '\\' && quote == '"', c == '\'' && quote == '\'' && strings.HasPrefix(o.text[i:], "''"):
			i++
		case c == quote:
			return i + 1
		}
	}
	return limit
}

// blockEnd returns the end of this line and of those after it that are indented further, or that close a bracket.
func (o *outline) blockEnd(indent int) int {
	end := lineEnd(o.text, o.at)
	for next := end; next < len(o.text); {
		start := next + 1
		next = lineEnd(o.text, start)
		content := strings.TrimLeft(o.text[start:next], " \t")
		if content == "" || content[0] == '#' {
			continue
		}
		if next-start-len(content) <= indent && content[0] != '}' && content[0] != ']' {
			break
		}
		end = next
	}
	return end
}

func (o *outline) skipAnchor() {
	for anchored := o.more() && o.peek(0) == '&'; anchored && !isBlank(o.peek(0)); {
		o.at++
	}
}

func (o *outline) blockValue(n *node, indent int) {
	o.skipAnchor()
	if !o.more() {
		return
	}
	start, end := o.at, o.blockEnd(indent)
	switch o.peek(0) {
	case '{', '[':
		o.flow(n, end, 0)
		return
	case '"', '\'':
		end = o.quoteEnd(end)
	case '|', '>':
	default:
		if n.kind == word { // a key without its colon does not take in what stands under it
			end = lineEnd(o.text, start)
		}
		if comment := strings.Index(o.text[start:end], " #"); comment >= 0 {
			end = start + comment
		}
	}
	n.scalar, o.at = stretch{start, start + len(strings.TrimRight(o.text[start:end], " \t"))}, end
}

// flow reads what stands in { } or [ ], up to the limit at most.
func (o *outline) flow(n *node, limit, depth int) {
	const deepest = 100
	closer, last := "]", o.at+1
	if o.peek(0) == '{' {
		closer = "}"
	}
	for o.at++; o.at < limit && depth < deepest; {
		switch {
		case !o.more():
			o.at = min(lineEnd(o.text, o.at)+1, limit)
		case o.peek(0) == closer[0]:
			o.at++
			return
		case o.peek(0) == '}' || o.peek(0) == ']': // of an outer bracket
			limit = o.at
		case o.peek(0) == ',':
			o.at++
			last = o.at
		default:
			o.flowElement(n, closer == "]", limit, depth)
			last = o.at
		}
	}
	if len(o.unclosed) > 0 {
		last = max(last, o.unclosed[len(o.unclosed)-1].at)
	}
	o.at = min(last, len(o.text))
	o.unclosed = append(o.unclosed, insertion{o.at, closer})
}

func (o *outline) flowElement(parent *node, inList bool, limit, depth int) {
	n := parent.add(word)
	if inList {
		n.kind = item
	}
	o.flowValue(n, limit, depth)
	if end := o.at; !o.more() || o.peek(0) != ':' {
		o.at = end
		return
	}
	if inList { // [a: b] holds a mapping
		pair := n.add(word)
		pair.scalar, n.scalar, n = n.scalar, stretch{}, pair
	}
	n.kind, n.name, n.key, n.scalar = entry, o.value(n), n.scalar, stretch{}
	o.at++
	o.flowValue(n, limit, depth)
}

// flowValue takes an expression's own brackets and commas for a part of it, as its writer does.
func (o *outline) flowValue(n *node, limit, depth int) {
	o.skipAnchor()
	if !o.more() || o.at >= limit {
		return
	}
	start := o.at
	switch o.peek(0) {
	case '{', '[':
		o.flow(n, limit, depth+1)
		return
	case '"', '\'':
		o.at = o.quoteEnd(limit)
	default:
		o.skipPlain()
	}
	n.scalar = stretch{start, start + len(strings.TrimRight(o.text[start:o.at], " \t"))}
}

func (o *outline) skipPlain() {
	var parentheses, brackets int
	for ; ; o.at++ {
		switch c := o.peek(0); {
		case c == '\n', c == '}', c == ' ' && o.peek(1) == '#', c == ']' && brackets == 0:
			return
		case parentheses+brackets <= 0 && (c == ',' || c == ':' && (isBlank(o.peek(1)) || o.peek(1) == '}')):
			return
		case c == '(':
			parentheses++
		case c == ')':
			parentheses--
		case c == '[':
			brackets++
		case c == ']':
			brackets--
		}
	}
}
