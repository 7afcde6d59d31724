package shuffle

import (
	"math"

	"mrspec/internal/column"
	"mrspec/internal/key"
)

// The merger is a tree of losers with offset-value coding. A node is one number that says where a key first
// differs from the last key that beat it, what its six bytes there are, and which run it is from. Nodes then
// compare as their keys do, and a shared prefix is never read twice.
const (
	maxFanIn  = 256
	runBits   = 8
	runMask   = 1<<runBits - 1
	wordBytes = 6
	lastWord  = 253 // differences further in than this share one code
	duplicate = 0
	exhausted = math.MaxUint64 &^ runMask
)

// code describes a key that agrees with a smaller one in its first shared bytes.
func code(k []byte, shared int) uint64 {
	if shared == len(k) {
		return duplicate
	}
	word := uint(shared) / wordBytes
	if word >= lastWord {
		return 1 << 56
	}
	return uint64(lastWord+1-word)<<56 | keyBytes(k, int(word)*wordBytes)>>16<<runBits
}

// Merger reads ranges of a sealed shuffle, for one worker.
type Merger struct {
	shuffle *Shuffle
	cursors []cursor
	tree    []uint64 // the winner, and then the losers as a heap
	chunk   Chunk

	previous  []byte // the key last taken from the tree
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
		if len(m.cursors[active].data) > 0 {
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
		c := &m.cursors[leaf]
		c.head = readHeader(c.data)
		return code(c.key(), 0) | uint64(leaf)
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

func (c *cursor) key() []byte { return c.data[c.head.keyStart:c.head.keyEnd] }

// settle decides between two nodes with the same code, and codes the loser against the winner.
func (m *Merger) settle(a, b uint64) (winner, loser uint64) {
	winner, loser = min(a, b), max(a, b)
	if a < 1<<runBits || a >= exhausted {
		return winner, loser
	}
	first, second := m.cursors[winner&runMask].key(), m.cursors[loser&runMask].key()
	shared := int(lastWord+1-a>>56) * wordBytes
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
	chunk, keep := &m.chunk, m.shuffle.options.Keep
	data := column.Sized(chunk.Data, key.Slack)[:0]
	starts, marks := chunk.Starts[:0], chunk.Marks[:0]
	continues, open := chunk.Open, false
	for winner := m.tree[0]; winner < exhausted; winner = m.tree[0] {
		c := &m.cursors[winner&runMask]
		k, mark := c.key(), m.markOf(winner, c)
		if mark == NewGroup {
			if continues || len(starts) >= column.BatchRows || len(data) >= usualBytes {
				break
			}
			m.groupRows = 0
		} else if len(starts) >= 2*column.BatchRows || len(data) >= 2*usualBytes {
			open = true
			break
		}
		if m.groupRows++; keep == 0 || m.groupRows <= keep {
			starts, marks = append(starts, uint32(len(data))), append(marks, mark)
			data = appendRecord(data, c.data[:c.head.size])
		}
		m.previous = k

		if c.data = c.data[c.head.size:]; len(c.data) == 0 {
			if err := c.load(m.shuffle.store); err != nil {
				return err
			}
		}
		next := uint64(exhausted)
		if len(c.data) > 0 {
			c.head = readHeader(c.data)
			following := c.key()
			next = code(following, key.CommonPrefix(k, following))
		}
		m.replay(next | winner&runMask)
	}
	chunk.Data, chunk.Starts, chunk.Marks, chunk.Open = data, starts, marks, open
	return nil
}

func (m *Merger) markOf(winner uint64, c *cursor) Mark {
	switch {
	case m.previous == nil:
		return NewGroup
	case winner < 1<<runBits:
		return Tie
	case c.head.groupEnd == c.head.keyStart:
		return NewOrder
	case c.head.groupEnd == c.head.keyEnd:
		return NewGroup
	}
	group := c.data[c.head.keyStart:c.head.groupEnd]
	if key.CommonPrefix(group, m.previous) < len(group) {
		return NewGroup
	}
	return NewOrder
}

// replay lets the next record of the last winner's run climb the tree.
func (m *Merger) replay(node uint64) {
	tree := m.tree
	if node >= 1<<runBits { // a duplicate is from the earliest run that has its key, and so wins outright
		for i := (uint(len(tree)) + uint(node&runMask)) >> 1; i > 0; i >>= 1 {
			other := tree[i]
			if other^node <= runMask {
				node, tree[i] = m.settle(node, other)
				continue
			}
			node, tree[i] = min(node, other), max(node, other)
		}
	}
	tree[0] = node
}
