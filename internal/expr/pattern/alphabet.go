package pattern

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// Two classes hold no character.
const (
	undecoded = iota // a byte beyond ASCII. No state has a transition for it, which ends the fast loops
	endOfText
)

// alphabet sorts the characters into classes whose members a program cannot tell apart.
type alphabet struct {
	ascii   [256]int32 // the class of each byte
	starts  []rune     // of stretches of characters, ascending
	classes []int32    // of each stretch
	members []rune     // one of each class
}

// newAlphabet gives up if sorting the characters would take much more than memory bytes.
func newAlphabet(program *syntax.Prog, memory int) (*alphabet, bool) {
	a := &alphabet{members: []rune{undecoded: -1, endOfText: -1}}
	a.starts = []rune{0, '\n', '\n' + 1, '0', '9' + 1, 'A', 'Z' + 1, '_', '_' + 1, 'a', 'z' + 1}
	var tests []*syntax.Inst
	for i := range program.Inst {
		inst := &program.Inst[i]
		if len(inst.Rune) > 0 {
			tests, a.starts = append(tests, inst), appendBounds(a.starts, inst)
		}
		// regexp takes a lone surrogate for U+FFFD in some places only.
		if len(a.starts) > memory/4 || len(inst.Rune) == 1 && !utf8.ValidRune(inst.Rune[0]) {
			return &alphabet{}, false
		}
	}
	slices.Sort(a.starts)
	a.starts = slices.Clone(slices.Compact(a.starts))
	if len(a.starts)*len(tests) > memory {
		return &alphabet{}, false
	}
	known := map[string]int32{}
	var traits []byte
	for _, r := range a.starts {
		traits = append(traits[:0], byte(kindOf(r)))
		for _, inst := range tests {
			traits = append(traits, 0)
			if inst.MatchRune(r) {
				traits[len(traits)-1] = 1
			}
		}
		class, ok := known[string(traits)]
		if !ok {
			class, a.members = int32(len(a.members)), append(a.members, r)
			known[string(traits)] = class
		}
		a.classes = append(a.classes, class)
	}
	for r := range rune(utf8.RuneSelf) {
		a.ascii[r] = a.classOf(r)
	}
	return a, true
}

// appendBounds appends the characters at which an instruction's answer changes.
func appendBounds(bounds []rune, inst *syntax.Inst) []rune {
	if len(inst.Rune) > 1 {
		for r := range slices.Chunk(inst.Rune, 2) {
			bounds = append(bounds, r[0], r[1]+1)
		}
		return bounds
	}
	for r := inst.Rune[0]; ; {
		bounds = append(bounds, r, r+1)
		r = unicode.SimpleFold(r)
		if r == inst.Rune[0] || syntax.Flags(inst.Arg)&syntax.FoldCase == 0 {
			return bounds
		}
	}
}

func (a *alphabet) classOf(r rune) int32 {
	after, _ := slices.BinarySearch(a.starts, r+1)
	return a.classes[after-1]
}

// classAt returns the class and the size of the character at a place in text, or of its end.
func (a *alphabet) classAt(text []byte, at int) (class int32, size int) {
	switch {
	case at == len(text):
		return endOfText, 0
	case text[at] < utf8.RuneSelf:
		return a.ascii[text[at]], 1
	default:
		r, size := utf8.DecodeRune(text[at:])
		return a.classOf(r), size
	}
}

// kind is all that ^, $ and \b see of a character.
type kind uint8

const (
	nothing kind = iota
	lineFeed
	wordCharacter
	otherCharacter
	kinds
)

var kindMembers = [kinds]rune{-1, '\n', 'a', ' '}

func kindOf(r rune) kind {
	switch {
	case r < 0:
		return nothing
	case r == '\n':
		return lineFeed
	case syntax.IsWordChar(r):
		return wordCharacter
	default:
		return otherCharacter
	}
}
