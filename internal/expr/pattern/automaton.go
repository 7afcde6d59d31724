package pattern

import (
	"encoding/binary"
	"math/bits"
	"regexp/syntax"
)

// A state is the offset of its row in automaton.next, or one of these.
const (
	unknown  = 0 // not worked out yet, or there was no room to
	dead     = -1
	accepted = -2
)

// automaton is a table with a row for each state, and in that a cell for each class of characters.
//
// A state stands for the threads that a backtracking matcher would try, in that order. An automaton that
// traces records how each thread came about, so that the winner's groups can be read off backwards.
type automaton struct {
	*alphabet
	program *syntax.Prog
	traces  bool // if not, it stops at the first match
	room    int  // in bytes

	next      []int32 // the state that each cell leads to
	firstLink []int32 // where each cell's links start
	links     []link

	starts [kinds]int32
	states []threads // by row
	known  map[string]int32
	seen   []bool // by instruction
}

// threads is what a state stands for.
type threads struct {
	before kind
	at     []uint32 // the instruction of each
}

// seed is the instruction of the thread that starts a new attempt at each character.
const seed = ^uint32(0)

// link says how a thread came about in one step. A cell has one for the thread that matched
// before its character, and then one for each thread of the next state, numbered from 1.
type link struct {
	thread int32  // in the state before
	slots  uint64 // a bit for each slot that it set
}

const (
	noThread    = -1
	matchThread = 0
)

// note puts a place into those of the link's slots that no later step has set.
func (l *link) note(match []int, at int) {
	for slots := l.slots; slots != 0; slots &= slots - 1 {
		if slot := bits.TrailingZeros64(slots); match[slot] < 0 {
			match[slot] = at
		}
	}
}

func newAutomaton(program *syntax.Prog, letters *alphabet, memory int, traces bool) automaton {
	// The first row and the first link belong to no state.
	return automaton{
		alphabet: letters, program: program, traces: traces, room: memory,
		next: make([]int32, len(letters.members)), firstLink: make([]int32, len(letters.members)),
		links: []link{{thread: noThread}}, states: []threads{{}}, known: map[string]int32{}, seen: make([]bool, len(program.Inst)),
	}
}

// start returns the state in which to search what follows a text.
func (a *automaton) start(before []byte) int32 {
	k := nothing
	if len(before) > 0 {
		k = kindOf(rune(before[len(before)-1]))
	}
	if a.starts[k] == unknown && a.room > 0 {
		a.starts[k] = a.stateOf(threads{k, []uint32{seed}})
	}
	return a.starts[k]
}

func (a *automaton) stateOf(t threads) int32 {
	name := []byte{byte(t.before)}
	for _, at := range t.at {
		name = binary.LittleEndian.AppendUint32(name, at)
	}
	state, ok := a.known[string(name)]
	if !ok {
		const overhead = 96
		row := make([]int32, len(a.members))
		state = int32(len(a.next))
		a.next, a.firstLink = append(a.next, row...), append(a.firstLink, row...)
		a.known[string(name)], a.states = state, append(a.states, t)
		a.room -= overhead + 2*len(name) + 8*len(row)
	}
	return state
}

// follow returns the state after a character of a class.
func (a *automaton) follow(state, class int32) int32 {
	if a.next[state+class] == unknown && a.room > 0 {
		a.fill(state, class)
	}
	return a.next[state+class]
}

func (a *automaton) fill(state, class int32) {
	from, character := a.states[int(state)/len(a.members)], a.members[class]
	s := step{
		automaton: a, character: character, context: syntax.EmptyOpContext(kindMembers[from.before], character),
		origins: []link{matchThread: {thread: noThread}},
	}
	clear(a.seen)
	for i, at := range from.at {
		if origin := (link{thread: int32(i + 1)}); at == seed {
			s.begin(origin)
		} else {
			s.visit(at, origin)
		}
	}
	to := int32(dead)
	if s.matched() && !a.traces {
		to = accepted
	} else if len(s.survivors) > 0 {
		to = a.stateOf(threads{kindOf(character), s.survivors})
	}
	a.next[state+class] = to
	if a.traces {
		a.firstLink[state+class], a.links = int32(len(a.links)), append(a.links, s.origins...)
		a.room -= 16 * len(s.origins)
	}
}

// step moves the threads of a state over one character.
type step struct {
	*automaton
	character rune // -1 at the end of the text
	context   syntax.EmptyOp
	survivors []uint32
	origins   []link
}

func (s *step) matched() bool { return s.origins[matchThread].thread != noThread }

// begin starts an attempt, and keeps the seed if a later one may be needed.
func (s *step) begin(origin link) {
	s.visit(uint32(s.program.Start), link{origin.thread, 1})
	if !s.matched() && s.character >= 0 && s.program.StartCond()&syntax.EmptyBeginText == 0 {
		s.survivors, s.origins = append(s.survivors, seed), append(s.origins, origin)
	}
}

// visit runs a thread up to the character. A match ends all threads that would be tried after it.
func (s *step) visit(at uint32, origin link) {
	if s.seen[at] || s.matched() {
		return
	}
	s.seen[at] = true
	switch inst := &s.program.Inst[at]; inst.Op {
	case syntax.InstFail:
	case syntax.InstMatch:
		s.origins[matchThread] = origin
	case syntax.InstAlt, syntax.InstAltMatch:
		s.visit(inst.Out, origin)
		s.visit(inst.Arg, origin)
	case syntax.InstNop:
		s.visit(inst.Out, origin)
	case syntax.InstCapture:
		s.visit(inst.Out, link{origin.thread, origin.slots | 1<<inst.Arg})
	case syntax.InstEmptyWidth:
		if syntax.EmptyOp(inst.Arg)&^s.context == 0 {
			s.visit(inst.Out, origin)
		}
	default:
		if s.character >= 0 && inst.MatchRune(s.character) {
			s.survivors, s.origins = append(s.survivors, inst.Out), append(s.origins, origin)
		}
	}
}
