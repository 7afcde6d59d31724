package jsonscan

import (
	"fmt"

	"mrspec/internal/base/diag"
)

// Scanner finds the same paths in one document after another. It is for one goroutine.
type Scanner struct {
	syntax
	root     *node
	targets  []*node // where each path ends
	document uint64  // counts documents, so that nothing needs clearing between them
	name     []byte
}

// node is a place that some path passes through.
type node struct {
	value    Value
	document uint64 // the last one that had this place
	key      string
	keys     map[string]*node
	indexes  map[int]*node
	guesses  []guess // by the member's position in the object
}

// NewScanner returns a scanner for these paths.
func NewScanner(paths []Path) *Scanner {
	s := &Scanner{root: &node{}}
	for _, path := range paths {
		n := s.root
		for _, step := range path {
			if step.InArray {
				n = childOf(&n.indexes, step.Index)
			} else {
				n = childOf(&n.keys, step.Key)
				n.key = step.Key
			}
		}
		s.targets = append(s.targets, n)
	}
	return s
}

func childOf[K comparable](children *map[K]*node, key K) *node {
	if *children == nil {
		*children = map[K]*node{}
	}
	if (*children)[key] == nil {
		(*children)[key] = &node{}
	}
	return (*children)[key]
}

// Scan checks the document data[start:end], but not its UTF-8, and says what kind of value it is.
// A key that a path passes through must not be repeated. The error is an *Error.
func (s *Scanner) Scan(data []byte, start, end int) (Kind, error) {
	// Seeing a little past the end keeps the last key and value on the word-at-a-time paths.
	i := s.scan(data[:min(end+windowBytes, len(data))], start)
	if i != end {
		if i == failed || i > end {
			i = s.scan(data[:end], start)
		}
		if i == failed {
			return Null, s.err
		}
		i = skipSpace(data[:end], i)
		if i < end {
			return Null, unexpected(data[:end], i, "nothing after the value")
		}
	}
	return s.root.value.Kind, nil
}

func (s *Scanner) scan(data []byte, start int) int {
	s.document++
	return s.visit(data, skipSpace(data, start), s.root, 0)
}

// Value returns what the last Scan found at one of the paths.
func (s *Scanner) Value(path int) Value {
	if n := s.targets[path]; n.document == s.document {
		return n.value
	}
	return Value{}
}

// Text returns the text of the first path's value in doc: see At.
func (s *Scanner) Text(doc []byte) (text []byte, found bool, err error) {
	if _, err := s.Scan(doc, 0, len(doc)); err != nil {
		return nil, false, err
	}
	v := s.Value(0)
	if v.Verbatim() {
		return doc[v.Start:v.End], v.Kind != Null, nil
	}
	s.name, err = v.AppendText(s.name[:0], doc)
	return s.name, err == nil, err
}

// At returns the value at a path: a string unquoted, anything else as JSON text. Null is not found.
// For many documents, keep a Scanner and call Text, whose result lasts until the next call.
func At(doc []byte, path Path) (text []byte, found bool, err error) {
	return NewScanner([]Path{path}).Text(doc)
}

// visit passes the value at n, and records it and whatever the paths want inside it.
func (s *Scanner) visit(data []byte, i int, n *node, depth int) int {
	if n.document == s.document {
		s.err = &Error{i, fmt.Sprintf("the key %s stands twice in one object, so it has two readings", diag.Quote(n.key))}
		return failed
	}
	n.document, s.escaped = s.document, false
	var end int
	switch c := peek(data, i); {
	case c == '"':
		end = s.string(data, i)
	case isDigit(c):
		end = s.number(data, i)
	case c == '{' && n.keys != nil && depth < MaxDepth:
		end = s.object(data, i, n, depth+1)
	case c == '[' && n.indexes != nil && depth < MaxDepth:
		end = s.array(data, i, n, depth+1)
	default:
		end = s.value(data, i, depth)
	}
	if end != failed {
		n.value = s.found(data, i, end)
	}
	return end
}

func (s *Scanner) array(data []byte, i int, n *node, depth int) int {
	for index := 0; i != failed; index++ {
		var more bool
		i, more = s.next(data, i, index == 0, ']')
		if !more {
			break
		}
		if child := n.indexes[index]; child != nil {
			i = s.visit(data, i, child, depth)
		} else {
			i = s.value(data, i, depth)
		}
	}
	return i
}

func (s *Scanner) object(data []byte, i int, n *node, depth int) int {
	for member := 0; i != failed; member++ {
		var child *node
		var guessed bool
		i, member, guessed = s.followGuesses(data, i, n.guesses, member)
		if guessed {
			i, child = skipSpace(data, i), n.guesses[member].child
		} else {
			if peek(data, i) == '}' {
				return i + 1
			}
			start := i
			var more bool
			i, more = s.next(data, i, member == 0, '}')
			if !more {
				break
			}
			i, child = s.member(data, i, n)
			if i == failed {
				break
			}
			n.remember(member, data[start:i], child)
		}
		if child != nil {
			i = s.visit(data, i, child, depth)
		} else {
			i = s.value(data, i, depth)
		}
	}
	return i
}

// member passes a key, and returns its node if a path wants it.
func (s *Scanner) member(data []byte, i int, n *node) (int, *node) {
	s.escaped = false
	end, quote := s.key(data, i)
	if end == failed {
		return failed, nil
	}
	name := data[i+1 : quote]
	if s.escaped {
		var err error
		s.name, err = unescape(s.name[:0], name)
		if err != nil {
			return end, nil // no path can spell this key
		}
		name = s.name
	}
	return end, n.keys[string(name)]
}
