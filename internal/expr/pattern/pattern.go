// Package pattern matches regular expressions with the results of package regexp, several times faster.
//
// It runs regexp's own program as a deterministic automaton, which is built as the texts need it.
// What does not fit the automaton's memory is left to regexp.
package pattern

import (
	"bytes"
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// Memory is an automaton's size in bytes that all but unusual patterns stay below.
	Memory = 1 << 20

	maxSlots = 64       // a link has a bit for each
	maxTrail = 64 << 10 // finding groups takes four bytes for each byte of text
)

// Pattern is a compiled regular expression, for one goroutine.
type Pattern struct {
	Regexp *regexp.Regexp

	prefix         []byte // every match starts with it
	tester, finder automaton
	trail          []int32 // the cell that the finder took at each byte
	found          []int
}

// Compile parses a pattern as regexp.Compile does. Each of its two automata grows to about memory bytes at most.
func Compile(text string, memory int) (*Pattern, error) {
	if strings.Contains(text, "\b") {
		return nil, errors.New(`in quotes, \b is a backspace; for the edge of a word, put the pattern in backticks, as in ` + "`\\bword\\b`" + `, and there write \x08 for a backspace`)
	}
	re, err := regexp.Compile(text)
	if err != nil {
		return nil, err
	}
	tree, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		return nil, err
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	prefix, _ := program.Prefix()
	letters, ok := newAlphabet(program, memory)
	if !ok {
		memory = 0
	}
	return &Pattern{
		Regexp: re, prefix: []byte(prefix),
		tester: newAutomaton(program, letters, memory, false), finder: newAutomaton(program, letters, memory, true),
	}, nil
}

// Slots returns how many offsets describe a match: the start and end of the whole, and then of each group.
func (p *Pattern) Slots() int { return 2 * (p.Regexp.NumSubexp() + 1) }

// skip returns the first place, from the given one on, at which a match may start, or -1.
func (p *Pattern) skip(text []byte, from int) int {
	if len(p.prefix) == 0 {
		return from
	}
	if at := bytes.Index(text[from:], p.prefix); at >= 0 {
		return from + at
	}
	return -1
}

// Match reports whether the pattern matches anywhere in text.
func (p *Pattern) Match(text []byte) bool {
	at := p.skip(text, 0)
	if at < 0 {
		return false
	}
	a := &p.tester
	state := a.start(text[:at])
	for state > 0 {
		next, classes := a.next, &a.ascii
		for ; at < len(text); at++ {
			to := next[state+classes[text[at]]]
			if to <= 0 {
				break
			}
			state = to
		}
		class, size := a.classAt(text, at)
		state, at = a.follow(state, class), at+size
	}
	return state == accepted || state == unknown && p.Regexp.Match(text)
}

// Find returns the slots of the first match, which are valid until the next call, or nil.
// Those of a group that took no part are -1.
func (p *Pattern) Find(text []byte) []int {
	if found := p.FindAll(text, 1); len(found) > 0 {
		return found
	}
	return nil
}

// FindAll returns the slots of the first matches, at most most, one after another. They are valid until the next call.
func (p *Pattern) FindAll(text []byte, most int) []int {
	if !p.findAll(text, most) {
		p.found = p.found[:0]
		for _, match := range p.Regexp.FindAllSubmatchIndex(text, most) {
			p.found = append(p.found, match...)
		}
	}
	return p.found
}

// findAll sets found, and reports whether the automaton was up to it.
func (p *Pattern) findAll(text []byte, most int) bool {
	slots := p.Slots()
	if slots > maxSlots || len(text) > maxTrail {
		return false
	}
	p.found, p.trail = p.found[:0], slices.Grow(p.trail[:0], len(text)+1)[:len(text)+1]
	for from, lastEnd := 0, -1; from <= len(text) && most > 0; {
		from = p.skip(text, from)
		if from < 0 {
			break
		}
		stop, ok := p.advance(text, from)
		if !ok {
			return false
		}
		count := len(p.found)
		match := slices.Grow(p.found, slots)[:count+slots]
		if !p.retrace(match[count:], from, stop) {
			break
		}
		end := match[count+1]
		if end != lastEnd { // an empty match right after another does not count
			p.found, most = match, most-1
		}
		lastEnd = end
		if end == from {
			_, size := utf8.DecodeRune(text[from:])
			end += max(size, 1)
		}
		from = end
	}
	return true
}

// advance runs the finder until no thread is left, and returns where it stopped. The trail shows its way.
func (p *Pattern) advance(text []byte, at int) (stop int, ok bool) {
	a, trail := &p.finder, p.trail[:len(text)+1]
	state := a.start(text[:at])
	for state > 0 {
		next, classes := a.next, &a.ascii
		for ; at < len(text); at++ {
			cell := state + classes[text[at]]
			to := next[cell]
			if to <= 0 {
				break
			}
			state, trail[at] = to, cell
		}
		class, size := a.classAt(text, at)
		stop, trail[at] = at, state+class
		for at++; at < stop+size; at++ {
			trail[at] = insideCharacter
		}
		state = a.follow(state, class)
	}
	return stop, state != unknown
}

// insideCharacter is a cell of no state, so it has no links.
const insideCharacter = 0

// retrace follows the last thread that matched back along the trail, and notes where it last set each slot.
// It reports whether there is such a thread.
func (p *Pattern) retrace(match []int, from, stop int) bool {
	trail, firstLink, links := p.trail[from:stop+1], p.finder.firstLink, p.finder.links
	at := len(trail) - 1
	for at >= 0 && links[firstLink[trail[at]]].thread == noThread {
		at--
	}
	if at < 0 {
		return false
	}
	for i := range match {
		match[i] = -1
	}
	match[1] = from + at
	for thread := int32(matchThread); match[0] < 0; at-- {
		if cell := trail[at]; cell != insideCharacter {
			l := &links[firstLink[cell]+thread]
			thread = l.thread
			if l.slots != 0 {
				l.note(match, from+at)
			}
		}
	}
	return true
}
