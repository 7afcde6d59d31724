package jsonscan

import (
	"fmt"
	"slices"

	"mrspec/internal/base/diag"
)

// Scanner finds the same paths in one document after another. It is for one goroutine.
type Scanner struct {
	syntax
	root     *node
	targets  []*node // where each path ends, in its own spelling
	routes   [][]int // for each path, the child to take at each step
	document uint64  // counts documents, so that nothing needs clearing between them
	name     []byte

	fold      func(string) string // nil if keys match only exactly
	respelled int                 // how many other spellings of keys have nodes
}

// place is a value that some path ends at or passes through.
type place struct {
	Step     // that leads here
	children []*place
	read     bool // by a path whose value is wanted

	folded string // the key
	sighting
}

// node is a place under one spelling of the keys that lead to it.
type node struct {
	value     Value
	document  uint64 // the last one that had this node
	place     *place
	key       string
	keys      map[string]*node // nil for a key that is known to lead nowhere
	indexes   map[int]*node
	guesses   []guess   // by the member's position in the object
	spellings [][]*node // for each of the place's children, its nodes; the exact one is first
}

// NewScanner returns a scanner for these paths, whose keys match exactly.
func NewScanner(paths []Path) *Scanner { return NewLooseScanner(paths, nil, nil) }

// NewLooseScanner returns a scanner that takes a key which folds to the same, where an object lacks
// the exact one. It finds only the wanted ones of paths, or all if that is nil. The others keep their keys to themselves.
func NewLooseScanner(paths []Path, wanted []bool, fold func(string) string) *Scanner {
	s, top := &Scanner{fold: fold}, &place{}
	for i, path := range paths {
		var route []int
		p := top
		for _, step := range path {
			child := s.childOf(p, step)
			route, p = append(route, child), p.children[child]
			p.read = p.read || wanted == nil || wanted[i]
		}
		s.routes = append(s.routes, route)
	}
	s.plant(top)
	return s
}

// childOf returns which of a place's children a step leads to, and adds it if it is new.
func (s *Scanner) childOf(p *place, step Step) int {
	if i := slices.IndexFunc(p.children, func(c *place) bool { return c.Step == step }); i >= 0 {
		return i
	}
	child := &place{Step: step}
	if s.fold != nil {
		child.folded = s.fold(step.Key)
	}
	p.children = append(p.children, child)
	return len(p.children) - 1
}

// plant makes the nodes anew, with only the exact spellings.
func (s *Scanner) plant(top *place) {
	s.root, s.targets, s.respelled = newNode(top, ""), nil, 0
	for _, route := range s.routes {
		n := s.root
		for _, child := range route {
			n = n.spellings[child][0]
		}
		s.targets = append(s.targets, n)
	}
}

func newNode(p *place, key string) *node {
	n := &node{place: p, key: key}
	for _, child := range p.children {
		inner := newNode(child, child.Key)
		n.spellings = append(n.spellings, []*node{inner})
		switch {
		case child.InArray && n.indexes == nil:
			n.indexes = map[int]*node{child.Index: inner}
		case child.InArray:
			n.indexes[child.Index] = inner
		case n.keys == nil:
			n.keys = map[string]*node{child.Key: inner}
		default:
			n.keys[child.Key] = inner
		}
	}
	return n
}

// Scan checks the document data[start:end], but not its UTF-8, and says what kind of value it is.
// A key that a path passes through must not be repeated. The error is an *Error.
func (s *Scanner) Scan(data []byte, start, end int) (Kind, error) {
	if s.respelled > maxRespelled {
		s.plant(s.root.place)
	}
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

// Value returns what the last Scan found at one of the paths, in its exact spelling.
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
		if n.keys != nil && n.value.Kind != Object {
			n.place.noteNoObject(n.value, data)
		}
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
		if child := n.indexes[index]; child != nil && child.place.read {
			child.place.seen = true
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
	child, known := n.keys[string(name)]
	if !known && s.fold != nil {
		child = s.learn(n, string(name))
	}
	if child == nil {
		return end, nil
	}
	child.place.seen = true
	if !child.place.read {
		return end, nil
	}
	return end, child
}
