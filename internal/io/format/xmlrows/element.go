package xmlrows

import (
	"bytes"
	"errors"
	"strings"

	"mrspec/internal/expr/jsonscan"
	"mrspec/internal/io/read/textfile"
)

// part is an element of a row, or an attribute. Those of an element follow it, attributes first.
type part struct {
	name, content []byte
	isAttribute   bool
	next          int // the place after all that it holds
}

// tree is one row. Its first part is the row's own element.
type tree struct {
	mostParts    int
	parts        []part
	open         []openPart
	found, spare []int
	passedOver   []int // by the last step of the last find, for a part whose name fits better
}

type openPart struct{ place, contentStart int }

var errAttribute = errors.New(`this is not XML: an attribute is written name="value", with &lt; for a <`)

var errManyParts = errors.New("the row has too many parts")

// newTree returns a tree whose parts take no more memory than the text of a row may.
func newTree(t *textfile.Text) tree {
	const partSize = 64
	return tree{mostParts: t.Limit / partSize}
}

// parse takes a row whose tags have been matched.
func (t *tree) parse(row []byte) error {
	t.parts, t.open = t.parts[:0], t.open[:0]
	for at := 0; at < len(row); {
		token := nextToken(row, at)
		if token.kind == startTag || token.kind == emptyTag {
			t.open, t.parts = append(t.open, openPart{len(t.parts), token.end}), append(t.parts, part{name: token.name})
			if !t.addAttributes(row[at+1+len(token.name) : token.end-1]) {
				return errAttribute
			}
			if len(t.parts) > t.mostParts {
				return errManyParts
			}
		}
		if token.kind == endTag || token.kind == emptyTag {
			last := t.open[len(t.open)-1]
			element := &t.parts[last.place]
			element.content, element.next, t.open = row[min(last.contentStart, at):at], len(t.parts), t.open[:len(t.open)-1]
		}
		at = token.end
	}
	return nil
}

// addAttributes takes what follows the name in a tag, whose quotes are paired.
func (t *tree) addAttributes(rest []byte) bool {
	skipSpace := func(at int) int {
		for at < len(rest) && isSpace(rest[at]) {
			at++
		}
		return at
	}
	for at := skipSpace(0); at < len(rest) && string(rest[at:]) != "/" && len(t.parts) <= t.mostParts; {
		end := nameEnd(rest, at)
		equals := skipSpace(end)
		quote := skipSpace(equals + 1)
		if end == at || quote >= len(rest) || rest[equals] != '=' || rest[quote] != '"' && rest[quote] != '\'' {
			return false
		}
		value := rest[quote+1:]
		value = value[:bytes.IndexByte(value, rest[quote])]
		if bytes.IndexByte(value, '<') >= 0 {
			return false
		}
		t.parts = append(t.parts, part{rest[at:end], value, true, len(t.parts) + 1})
		at = skipSpace(quote + len(value) + 2)
	}
	return true
}

// step leads from an element to some of its parts.
type step struct {
	name                 []byte
	elements, attributes bool
	exact                bool // which a colon in the name asks for
	index                int  // among those of one element, from 0; or -1 for all
}

const onlyInsideRow = "a field reads only inside its row, so make the outer element the row with the input's at, and read the inner ones as lists"

// parsePath reads head.title, item[0].@id or $. A slash, which no name holds, does for a dot.
func parsePath(text string) ([]step, error) {
	if strings.HasPrefix(text, "..") {
		return nil, errors.New(onlyInsideRow)
	}
	path, err := jsonscan.ParsePath(strings.ReplaceAll(strings.TrimLeft(text, "/"), "/", "."))
	var steps []step
	for i, s := range path {
		name, isAttribute := strings.CutPrefix(s.Key, "@")
		switch {
		case s.InArray && (i == 0 || path[i-1].InArray):
			return nil, errors.New("an index follows the name of an element, as in tag[0]")
		case s.InArray:
			steps[len(steps)-1].index = s.Index
		case isAttribute && i < len(path)-1:
			return nil, errors.New("an attribute holds nothing, so it ends the path")
		case strings.Contains(name, "@"):
			return nil, errors.New("a dot comes before an attribute, as in item.@id")
		default:
			steps = append(steps, step{[]byte(strings.TrimPrefix(name, ":")), !isAttribute, isAttribute, strings.Contains(name, ":"), -1})
		}
	}
	return steps, err
}

// find returns the places of the parts that a path leads to. They last until the next call.
func (t *tree) find(path []step) []int {
	t.found = append(t.found[:0], 0)
	for i := range path {
		t.found, t.spare, t.passedOver = t.spare[:0], t.found, t.passedOver[:0]
		for _, parent := range t.spare {
			t.addMatches(parent, &path[i])
		}
	}
	return t.found
}

// addMatches prefers the exact name to one with a prefix or in other letter case, and an element to an attribute.
func (t *tree) addMatches(parent int, s *step) {
	first, best := len(t.found), 0
	for place := parent + 1; place < t.parts[parent].next; place = t.parts[place].next {
		p := &t.parts[place]
		prefix := len(p.name) - len(s.name)
		if prefix < 0 || prefix > 0 && p.name[prefix-1] != ':' || p.isAttribute && !s.attributes || !p.isAttribute && !s.elements {
			continue
		}
		fit := 4
		if !bytes.Equal(p.name, s.name) {
			fit = 2
		}
		if fit == 2 && (s.exact || !bytes.EqualFold(p.name[prefix:], s.name) || bytes.HasPrefix(p.name, []byte("xmlns:"))) {
			continue
		}
		if p.isAttribute {
			fit--
		}
		if fit > best {
			t.passedOver = append(t.passedOver, t.found[first:]...)
			t.found, best = t.found[:first], fit
		}
		if fit == best {
			t.found = append(t.found, place)
		} else {
			t.passedOver = append(t.passedOver, place)
		}
	}
	if s.index >= len(t.found)-first {
		t.found = t.found[:first]
	} else if s.index >= 0 {
		t.found = append(t.found[:first], t.found[first+s.index])
	}
}

// appendText appends an attribute's value, or all the text in an element.
func (p *part) appendText(dst []byte) (_ []byte, err error) {
	if p.isAttribute {
		return appendUnescaped(dst, p.content, true)
	}
	for at := 0; at < len(p.content) && err == nil; {
		t := nextToken(p.content, at)
		switch t.kind {
		case text:
			dst, err = appendUnescaped(dst, p.content[at:t.end], false)
		case cdata:
			dst = appendLines(dst, p.content[at+len(cdataStart):t.end-len(cdataEnd)])
		}
		at = t.end
	}
	return dst, err
}

// spelling is the part's name as a path has it.
func (p *part) spelling() string {
	if p.isAttribute {
		return "@" + string(p.name)
	}
	return string(p.name)
}

// joinsTexts reports whether tags stand between two pieces of an element's text, as in <a><b>12</b><c>50</c></a>.
func (p *part) joinsTexts() bool {
	hasText, isClosed := false, false
	for at := 0; at < len(p.content); {
		t := nextToken(p.content, at)
		switch {
		case t.kind == startTag || t.kind == endTag || t.kind == emptyTag:
			isClosed = hasText
		case t.kind == ignored || len(trimSpace(p.content[at:t.end])) == 0:
		case isClosed:
			return true
		default:
			hasText = true
		}
		at = t.end
	}
	return false
}
