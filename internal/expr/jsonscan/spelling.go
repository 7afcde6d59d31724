package jsonscan

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"mrspec/internal/base/diag"
)

// These bound what a scanner remembers of keys, which may be data.
const (
	maxRespelled   = 4096
	maxKnownKeys   = 4096 // of one node
	maxKnownLength = 256
)

// learn returns the node for a key that n has not met, or nil if it leads nowhere.
func (s *Scanner) learn(n *node, key string) *node {
	folded := s.fold(key)
	for i, child := range n.place.children {
		if !child.InArray && child.folded == folded {
			inner := newNode(child, key)
			n.keys[key], n.spellings[i] = inner, append(n.spellings[i], inner)
			s.respelled++
			return inner
		}
	}
	for _, child := range n.place.children {
		if !child.InArray && !child.seen && (child.near == "" || key < child.near) && nearlySpells(child.folded, folded) {
			child.near = key
		}
	}
	if len(n.keys) < maxKnownKeys && len(key) <= maxKnownLength {
		n.keys[key] = nil
	}
	return nil
}

// Respelled reports whether the last Scan may have met a key in another spelling. If not, Value finds all that Find does.
func (s *Scanner) Respelled() bool { return s.respelled > 0 }

// Find returns what the last Scan found at one of the paths, in any spelling. It fails if two fit equally well.
func (s *Scanner) Find(path int) (Value, error) {
	n := s.root
	for _, child := range s.routes[path] {
		spellings := n.spellings[child]
		n = spellings[0]
		if n.document == s.document {
			continue
		}
		for _, other := range spellings[1:] {
			if other.document != s.document {
				continue
			}
			if n.document == s.document {
				return Value{}, fmt.Errorf("both %s and %s could be the key %s; give the field an at that is spelled exactly",
					diag.Quote(min(n.key, other.key)), diag.Quote(max(n.key, other.key)), diag.Quote(n.place.Key))
			}
			n = other
		}
		if n.document != s.document {
			return Value{}, nil
		}
	}
	return n.value, nil
}

// nearlySpells reports whether a folded name is more likely a slip for a folded key than a name of its own.
// So netammount and net_amount are near netamount, but line2 is not near line1, nor min near max.
func nearlySpells(name, key string) bool {
	if len(key) > 2*len(name)+2 && !strings.HasPrefix(key, name+".") {
		return false
	}
	if strings.HasPrefix(name, key+".") || strings.HasPrefix(key, name+".") { // a path was taken for a key, or the reverse
		return true
	}
	if only(name, unicode.IsDigit) != only(key, unicode.IsDigit) {
		return false
	}
	name, key = only(name, unicode.IsLetter), only(key, unicode.IsLetter)
	const lettersPerSlip, mostSlips = 5, 2
	slips := min(max(utf8.RuneCountInString(name), utf8.RuneCountInString(key))/lettersPerSlip, mostSlips)
	return name != "" && (levenshtein.ComputeDistance(name, key) <= slips || swapsTwoLetters(name, key))
}

func only(text string, keep func(rune) bool) string {
	return strings.Map(func(c rune) rune {
		if keep(c) {
			return c
		}
		return -1
	}, text)
}

func swapsTwoLetters(a, b string) bool {
	i := 0
	for i < len(a) && i < len(b) && a[i] == b[i] {
		i++
	}
	return len(a) > 2 && len(a) == len(b) && i+1 < len(a) && a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
}

// sighting is what all documents so far have shown of a place.
type sighting struct {
	seen                bool
	near                string // while it is not seen: the least of the keys beside it that it nearly spells
	heldArray, heldText bool   // in place of an object; the text is that of one
}

func (p *place) noteNoObject(v Value, data []byte) {
	p.heldArray = p.heldArray || v.Kind == Array
	p.heldText = p.heldText || v.Kind == String && bytes.HasPrefix(data[v.Start:v.End], []byte(`{\"`))
}

// Reach says how far a path has led in any document, and what stood where it ended.
type Reach struct {
	Steps int    // all of the path's, if a document had it
	Near  string // a key that the next step nearly spells
	// The next step is a key, but met an array, or a string that holds an object.
	InArray, InText bool
}

// Reach returns how far one of the paths has led in all documents so far.
func (s *Scanner) Reach(path int) Reach {
	p := s.root.place
	for steps, child := range s.routes[path] {
		next := p.children[child]
		if next.seen {
			p = next
			continue
		}
		if next.InArray {
			return Reach{Steps: steps}
		}
		r := Reach{Steps: steps, Near: next.near, InArray: p.heldArray, InText: p.heldText}
		for _, twin := range p.children { // another path took the key in its spelling
			if twin.seen && !twin.InArray && twin.folded == next.folded {
				r = r.Join(Reach{Steps: steps, Near: twin.Key})
			}
		}
		return r
	}
	return Reach{Steps: len(s.routes[path])}
}

// Join returns the reach of a path in the documents of both. Their order makes no difference.
func (r Reach) Join(other Reach) Reach {
	switch {
	case r.Steps > other.Steps:
		return r
	case r.Steps < other.Steps:
		return other
	}
	if r.Near == "" || other.Near != "" && other.Near < r.Near {
		r.Near = other.Near
	}
	r.InArray, r.InText = r.InArray || other.InArray, r.InText || other.InText
	return r
}
