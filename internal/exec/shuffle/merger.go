package shuffle

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/exec/key"
)

// Merger reads ranges of a sealed shuffle, for one worker.
type Merger struct {
	shuffle *Shuffle
	tree    tree
	taken   Chunk // records that have left the tree and wait for the end of their group
	chunk   Chunk // the part of taken that is handed out

	begun     bool
	group     []byte // of the last record taken
	groupRows int64
}

// NewMerger returns a merger for s.
func (s *Shuffle) NewMerger() *Merger { return &Merger{shuffle: s} }

// Start moves to a range, and returns how many records come before it.
func (m *Merger) Start(bounds Range) (int64, error) { return m.start(m.shuffle.runs, bounds) }

func (m *Merger) start(runs []*run, bounds Range) (rowsBefore int64, err error) {
	m.taken.drop(len(m.taken.Starts))
	m.begun, m.chunk.Open = false, false
	return m.tree.start(runs, bounds)
}

// Each calls visit with the records of the range, a chunk at a time.
func (m *Merger) Each(visit func(*Chunk) error) error {
	const bytes = 128 << 10
	rows := min(column.BatchRows, m.shuffle.options.RangeSize/16+1)
	for !m.tree.isEmpty() || len(m.taken.Starts) > 0 {
		if first := len(m.taken.Starts); !m.tree.isEmpty() {
			if err := m.tree.take(&m.taken, rows, bytes); err != nil {
				return err
			}
			m.markGroups(first)
			m.trim(first)
		}
		count, open := m.cut()
		chunk, taken := &m.chunk, &m.taken
		chunk.Data, chunk.Starts, chunk.Marks, chunk.Open = taken.Data[:taken.offset(count)], taken.Starts[:count], taken.Marks[:count], open
		if err := visit(chunk); err != nil {
			return err
		}
		taken.drop(count)
	}
	return nil
}

// markGroups finds the starts of groups among the records from first on, of which there is at least one.
func (m *Merger) markGroups(first int) {
	data, starts, group := m.taken.Data, m.taken.Starts[first:], m.group
	marks := m.taken.Marks[first:][:len(starts)]
	for i, start := range starts {
		// If the group is all or none of the key, it is enough to know whether the key differs.
		switch h := readHeader(data[start:]); h.groupEnd {
		case h.keyStart:
		case h.keyEnd:
			marks[i] *= column.NewKey
		default:
			next := data[start+h.keyStart : start+h.groupEnd]
			marks[i] += column.Mark(column.BoolInt(key.CommonPrefix(group, next) < len(next)))
			group = next
		}
	}
	if !m.begun {
		marks[0], m.begun = column.NewKey, true
	}
	m.group = append(withRoom(m.group[:0], len(group)), group...)
}

// trim removes, from first on, the records beyond what the shuffle keeps of each group.
func (m *Merger) trim(first int) {
	keep, c := m.shuffle.options.Keep, &m.taken
	if keep == 0 {
		return
	}
	size, count := c.Starts[first], first
	for i := first; i < len(c.Starts); i++ {
		m.groupRows++
		if c.Marks[i] == column.NewKey {
			m.groupRows = 1
		}
		if m.groupRows <= keep {
			record := firstRecord(c.Data[c.Starts[i]:])
			c.Starts[count], c.Marks[count] = size, c.Marks[i]
			size, count = size+uint32(copy(c.Data[size:], record)), count+1
		}
	}
	c.Data, c.Starts, c.Marks = c.Data[:size], c.Starts[:count], c.Marks[:count]
}

// cut returns how many of the taken records make the next chunk, and whether their last group may go on.
func (m *Merger) cut() (count int, open bool) {
	marks := m.taken.Marks
	switch {
	case m.chunk.Open:
		if next := slices.Index(marks, column.NewKey); next >= 0 {
			return next, false
		}
	case !m.tree.isEmpty():
		for last := len(marks) - 1; last > 0; last-- {
			if marks[last] == column.NewKey {
				return last, false
			}
		}
	}
	return len(marks), !m.tree.isEmpty()
}

// offset returns where a record starts, or the end of the data for one past the last.
func (c *Chunk) offset(record int) int {
	if record == len(c.Starts) {
		return len(c.Data)
	}
	return int(c.Starts[record])
}

// drop removes the first records.
func (c *Chunk) drop(count int) {
	size := c.offset(count)
	c.Data = c.Data[:copy(c.Data, c.Data[size:])]
	c.Starts, c.Marks = c.Starts[:copy(c.Starts, c.Starts[count:])], c.Marks[:copy(c.Marks, c.Marks[count:])]
	for i := range c.Starts {
		c.Starts[i] -= uint32(size)
	}
}
