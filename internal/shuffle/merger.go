package shuffle

import (
	"encoding/binary"
	"math"

	"mrspec/internal/column"
	"mrspec/internal/key"
)

// The merger is a tree of losers with offset-value coding. A node is one number that says, from its high bits down,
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

// code describes a key that agrees with a smaller one in its first shared bytes.
func code(k []byte, shared int) uint64 {
	word := min(uint(shared)/wordBytes, lastWord)
	start := int(word) * wordBytes
	node := uint64(lastWord+1-word)<<wordShift | keyBytes(k, start)>>16<<valueShift | uint64(start+wordBytes-len(k))>>63*goesOn
	if word == lastWord {
		node = 1<<wordShift | goesOn
	}
	return node & uint64((shared-len(k))>>63) // a duplicate, which shares all, is 0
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

// Merger reads ranges of a sealed shuffle, for one worker.
type Merger struct {
	shuffle *Shuffle
	cursors []cursor
	tree    []uint64 // the winner, and then the losers as a heap
	chunk   Chunk

	previous  []byte // the record last taken from the tree
	groupRows int64
}

// NewMerger returns a merger for s.
func (s *Shuffle) NewMerger() *Merger { return &Merger{shuffle: s} }

// Start moves to a range, and returns how many records come before it.
func (m *Merger) Start(bounds Range) (int64, error) { return m.start(m.shuffle.runs, bounds) }

func (m *Merger) start(runs []*run, bounds Range) (rowsBefore int64, err error) {
	if len(m.cursors) < len(runs) {
		m.cursors = make([]cursor, len(runs))
	}
	active := 0
	for _, r := range runs {
		rows, err := m.cursors[active].seek(m.shuffle.store, r, bounds)
		if err != nil {
			return 0, err
		}
		rowsBefore += rows
		if m.cursors[active].count > 0 {
			active++
		}
	}
	m.tree, m.previous, m.chunk.Open = column.Sized(m.tree, max(active, 1)), nil, false
	m.tree[0] = exhausted
	if active > 0 {
		m.tree[0] = m.build(1)
	}
	return rowsBefore, nil
}

// build fills the tree under a node and returns the winner there.
func (m *Merger) build(node int) uint64 {
	if leaf := node - len(m.tree); leaf >= 0 {
		return m.cursors[leaf].codes[0] | uint64(leaf)
	}
	a, b := m.build(2*node), m.build(2*node+1)
	if a^b <= runMask {
		a, b = m.settle(a, b)
		m.tree[node] = b
		return a
	}
	m.tree[node] = max(a, b)
	return min(a, b)
}

// settle decides between two nodes with the same code, and codes the loser against the winner.
func (m *Merger) settle(a, b uint64) (winner, loser uint64) {
	winner, loser = min(a, b), max(a, b)
	if a&goesOn == 0 {
		return winner, loser & runMask
	}
	if a >= exhausted {
		return winner, loser
	}
	first, second := keyOf(m.cursors[winner&runMask].record()), keyOf(m.cursors[loser&runMask].record())
	shared := int(lastWord+1-a>>wordShift) * wordBytes
	shared += key.CommonPrefix(first[shared:], second[shared:])
	if shared < len(first) && second[shared] < first[shared] {
		winner, loser, second = loser, winner, first
	}
	return winner, code(second, shared) | loser&runMask
}

// Each calls visit with the records of the range, a chunk at a time.
func (m *Merger) Each(visit func(*Chunk) error) error {
	for m.tree[0] < exhausted {
		if err := m.fill(); err != nil {
			return err
		}
		if err := visit(&m.chunk); err != nil {
			return err
		}
	}
	return nil
}

func (m *Merger) fill() error {
	const usualBytes = 128 << 10
	usualRows := min(column.BatchRows, m.shuffle.options.RangeSize/16+1)
	chunk, tree, keep := &m.chunk, m.tree, m.shuffle.options.Keep
	if keep == 0 {
		keep = math.MaxInt64
	}
	data, size, count := chunk.Data[:cap(chunk.Data)], 0, 0
	starts, marks := column.Sized(chunk.Starts, 2*usualRows), column.Sized(chunk.Marks, 2*usualRows)
	enough := usualRows // from this many rows on, the end of a group ends the chunk
	if chunk.Open {
		enough = 0
	}
	chunk.Open = false
	winner, previous, groupRows := tree[0], m.previous, m.groupRows
	for winner < exhausted {
		run := winner & runMask
		c := &m.cursors[run]
		record := c.record()
		mark := markOf(winner, record, previous)
		if count >= enough || size >= usualBytes {
			if mark == NewGroup {
				break
			}
			if chunk.Open = count == len(starts) || size >= 2*usualBytes; chunk.Open {
				break
			}
		}
		if mark == NewGroup {
			groupRows = 0
		}
		if groupRows++; groupRows <= keep {
			if len(data)-size < len(record)+key.Slack {
				data = withRoom(data[:size], len(record))
				data = data[:cap(data)]
			}
			put(data[size:], record)
			starts[count], marks[count] = uint32(size), mark
			size, count = size+len(record), count+1
		}
		previous = record

		if c.at++; c.at == c.count {
			if err := c.refill(keyOf(record)); err != nil {
				return err
			}
		}
		// A duplicate is from the earliest run that has its key, and so wins outright.
		if winner = c.codes[c.at%lookahead] | run; winner > runMask {
			winner = m.replay(winner)
		}
	}
	tree[0], m.previous, m.groupRows = winner, previous, groupRows
	chunk.Data, chunk.Starts, chunk.Marks = data[:size], starts[:count], marks[:count]
	return nil
}

func markOf(winner uint64, record, previous []byte) Mark {
	h := readHeader(record)
	differs := Mark(column.BoolInt(winner > runMask))
	switch {
	case previous == nil:
		return NewGroup
	case h.groupEnd == h.keyStart:
		return differs * NewOrder
	case h.groupEnd == h.keyEnd:
		return differs * NewGroup
	}
	group := record[h.keyStart:h.groupEnd]
	return differs + Mark(column.BoolInt(key.CommonPrefix(group, keyOf(previous)) < len(group)))
}

// replay lets the next record of the last winner's run climb the tree, and returns the new winner.
func (m *Merger) replay(node uint64) uint64 {
	tree := m.tree
	for i := (uint(len(tree)) + uint(node&runMask)) >> 1; i > 0; i >>= 1 {
		other := tree[i]
		differ := (other ^ node) &^ runMask
		if differ|^node&goesOn == 0 {
			node, tree[i] = m.settle(node, other)
			continue
		}
		loser := max(node, other)
		if differ == 0 {
			loser &= runMask
		}
		node, tree[i] = min(node, other), loser
	}
	return node
}
