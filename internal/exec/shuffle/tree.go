package shuffle

import (
	"encoding/binary"
	"math"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/exec/key"
)

// Runs merge in a tree of losers with offset-value coding. A node is one number that says, from its high bits down,
// where a key first differs from the last key that beat it, what its six bytes there are, whether it goes on
// after them, and which run it is from. Nodes then compare as their keys do, and a shared prefix is never read twice.
const (
	maxFanIn   = 256
	runMask    = maxFanIn - 1
	goesOn     = 1 << 8
	valueShift = 9
	wordShift  = 57
	wordBytes  = 6
	lastWord   = 125 // differences further in than this share one code
	exhausted  = math.MaxUint64 &^ runMask
)

// code describes a key that agrees with a smaller one in its first shared bytes. Keys count in words of six bytes.
//
// After "applesauce", "applesaw" shares 7 bytes, so it first differs in word 1. That holds "aw" and four zeros,
// and the key ends in it. "apricots" would differ in word 0, hold "aprico" and go on. An earlier word gives
// a higher code, so "applesaw" wins without a look at either key.
func code(k []byte, shared int) uint64 {
	word := min(uint(shared)/wordBytes, lastWord)
	start := int(word) * wordBytes
	// The signs of the two differences take the place of branches.
	isLonger := uint64(start+wordBytes-len(k)) >> 63   // 1 if the key goes on after the word
	unlessDuplicate := uint64((shared - len(k)) >> 63) // all ones, or 0 if it shares all its bytes
	node := uint64(lastWord+1-word)<<wordShift | keyBytes(k, start)>>16<<valueShift | isLonger*goesOn
	if word == lastWord {
		node = 1<<wordShift | goesOn
	}
	return node & unlessDuplicate
}

// shortCode is code for a key of one word, such as most ints, that follows previous.
func shortCode(k, previous []byte) uint64 {
	keep := ^(^uint64(0) >> (8 * len(k) & 63))
	word := binary.BigEndian.Uint64(k[:8]) & keep
	if word == binary.BigEndian.Uint64(previous[:8])&keep {
		return 0
	}
	return (lastWord+1)<<wordShift | word>>16<<valueShift
}

// tree gives the records of several runs in order.
type tree struct {
	nodes   [maxFanIn]uint64 // the winner, and then the losers as a heap
	cursors [maxFanIn]*cursor
	size    uint // the runs that have records in the range
}

// start moves to a range, and returns how many records come before it.
func (t *tree) start(runs []*run, bounds Range) (rowsBefore int64, err error) {
	t.size, t.nodes[0] = 0, exhausted
	for _, r := range runs {
		if t.cursors[t.size] == nil {
			t.cursors[t.size] = &cursor{}
		}
		rows, err := t.cursors[t.size].seek(r, bounds)
		if err != nil {
			return 0, err
		}
		rowsBefore += rows
		if t.cursors[t.size].count > 0 {
			t.size++
		}
	}
	if t.size > 0 {
		t.nodes[0] = t.build(1)
	}
	return rowsBefore, nil
}

func (t *tree) isEmpty() bool { return t.nodes[0] >= exhausted }

// build fills the tree under a node and returns the winner there.
func (t *tree) build(node int) uint64 {
	if leaf := node - int(t.size); leaf >= 0 {
		return t.cursors[leaf].codes[0] | uint64(leaf)
	}
	a, b := t.build(2*node), t.build(2*node+1)
	if a^b <= runMask {
		a, b = t.settle(a, b)
		t.nodes[node] = b
		return a
	}
	t.nodes[node] = max(a, b)
	return min(a, b)
}

// settle decides between two nodes with the same code, and codes the loser against the winner.
func (t *tree) settle(a, b uint64) (winner, loser uint64) {
	winner, loser = min(a, b), max(a, b)
	if a&goesOn == 0 {
		return winner, loser & runMask
	}
	if a >= exhausted {
		return winner, loser
	}
	first, second := keyOf(t.cursors[winner&runMask].record()), keyOf(t.cursors[loser&runMask].record())
	shared := int(lastWord+1-a>>wordShift) * wordBytes
	shared += key.CommonPrefix(first[shared:], second[shared:])
	if shared < len(first) && second[shared] < first[shared] {
		winner, loser, second = loser, winner, first
	}
	return winner, code(second, shared) | loser&runMask
}

// take appends up to rows records to c, or about that many bytes, each marked Tie or else NewOrder.
func (t *tree) take(c *Chunk, rows, bytes int) error {
	first, size := len(c.Starts), len(c.Data)
	c.Starts, c.Marks, c.Data = slices.Grow(c.Starts, rows), slices.Grow(c.Marks, rows), withRoom(c.Data, bytes+key.Slack) // a short record may end past bytes
	starts, marks := c.Starts[first:first+rows], c.Marks[first:first+rows]
	data, full, count := c.Data[:cap(c.Data)], size+bytes, 0
	for winner := t.nodes[0]; winner < exhausted && count < len(starts) && size < full; winner = t.nodes[0] {
		from := t.cursors[byte(winner)]
		record := from.record()
		if len(record) > key.Slack {
			data = withRoom(data[:size], len(record))
			data = data[:cap(data)]
		}
		put(data[size:], record)
		starts[count], marks[count] = uint32(size), column.Mark(column.BoolInt(winner > runMask))
		size, count = size+len(record), count+1
		from.at++
		if from.at == from.count {
			if err := from.refill(keyOf(record)); err != nil {
				return err
			}
		}
		// A duplicate is from the earliest run that has its key, and so wins outright.
		t.nodes[0] = from.codes[from.at%lookahead] | winner&runMask
		if t.nodes[0] > runMask {
			for at := t.climb((t.size + uint(byte(winner))) >> 1); at > 0; at = t.climb(at >> 1) {
				t.nodes[0], t.nodes[byte(at)] = t.settle(t.nodes[0], t.nodes[byte(at)])
			}
		}
	}
	c.Data, c.Starts, c.Marks = data[:size], c.Starts[:first+count], c.Marks[:first+count]
	return nil
}

// climb plays the winner against the losers from a node up. It returns 0, or the node at which
// the codes cannot decide: leaving that to the caller keeps calls out of this loop.
func (t *tree) climb(at uint) uint {
	winner := t.nodes[0]
	for ; at > 0; at >>= 1 {
		other := t.nodes[byte(at)]
		if other^winner > runMask {
			winner, t.nodes[byte(at)] = min(winner, other), max(winner, other)
			continue
		}
		if winner&goesOn != 0 {
			break
		}
		winner, t.nodes[byte(at)] = min(winner, other), max(winner, other)&runMask
	}
	t.nodes[0] = winner
	return at
}
