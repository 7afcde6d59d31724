package operator

import (
	"mrspec/internal/base/column"
	"mrspec/internal/exec/hashtable"
	"mrspec/internal/exec/shuffle"
	"mrspec/internal/expr/aggregate"
)

// aggregateMapper evaluates keys and arguments, and hands them to a combiner for each stream.
type aggregateMapper struct {
	*aggregation
	sorter    *shuffle.Sorter // nil in a Folder
	task      func() int
	options   Options
	evaluate  column.Emit
	combiners []*combiner
	position  int64

	rawPlaces []int
	raw       []*column.Vector
	// The rows in which a counted value is not null.
	presentRows []int32
	present     []*column.Vector
}

func (a *aggregation) NewMapper(_ int, sorter *shuffle.Sorter, options Options) Mapper {
	m := a.newMapper(sorter.Task, options, func(s *stream, columns []*column.Vector, rows int) error {
		return sorter.Add(&s.layout, columns, rows)
	})
	m.sorter = sorter
	return m
}

// takeStates is where the partial states of a stream go.
type takeStates func(s *stream, columns []*column.Vector, rows int) error

func (a *aggregation) newMapper(task func() int, options Options, take takeStates) *aggregateMapper {
	m := &aggregateMapper{aggregation: a, task: task, options: options}
	m.evaluate = evaluating(a.node, a.exprs, m.combine)
	for _, s := range a.streams {
		if !s.raw {
			m.combiners = append(m.combiners, newCombiner(s, take, options.Memory/max(len(a.streams)-1, 1), options.Combine))
			continue
		}
		m.rawPlaces = append(m.rawPlaces, s.keys...)
		for _, args := range s.args {
			m.rawPlaces = append(m.rawPlaces, args...)
		}
	}
	for _, e := range a.exprs {
		m.present = append(m.present, column.NewVector(e.Type))
	}
	return m
}

func (m *aggregateMapper) Add(b *column.Batch) error { return m.evaluate(b) }

func (m *aggregateMapper) combine(b *column.Batch, vectors []*column.Vector) error {
	if first := m.streams[0]; first.raw {
		m.raw = pick(m.raw, vectors, m.rawPlaces)
		if err := m.sorter.Add(&first.layout, m.raw, b.Len); err != nil {
			return err
		}
	}
	m.position = max(m.position, firstPosition(m.task()))
	for _, c := range m.combiners {
		columns, rows := vectors, b.Len
		if len(c.counted) > 0 {
			columns, rows = m.withoutNulls(c.stream, vectors, b.Len)
		}
		if err := c.add(columns, rows, m.position); err != nil {
			return err
		}
	}
	m.position += int64(b.Len)
	return nil
}

func (m *aggregateMapper) withoutNulls(s *stream, vectors []*column.Vector, rows int) ([]*column.Vector, int) {
	nulls := vectors[s.keys[len(s.keys)-1]].Nulls
	if len(nulls) == 0 {
		return vectors, rows
	}
	m.presentRows = m.presentRows[:0]
	for row, isNull := range nulls {
		if !isNull {
			m.presentRows = append(m.presentRows, int32(row))
		}
	}
	for _, place := range s.keys {
		m.present[place].Gather(vectors[place], m.presentRows)
	}
	return m.present, len(m.presentRows)
}

// EndTask only matters to whole rows: partial states merge in any order.
func (m *aggregateMapper) EndTask() error {
	if m.streams[0].raw {
		return m.sorter.Flush()
	}
	return nil
}

func (m *aggregateMapper) Finish() error {
	if err := m.flush(); err != nil {
		return err
	}
	return m.sorter.Flush()
}

func (m *aggregateMapper) flush() error {
	for _, c := range m.combiners {
		if err := c.flush(); err != nil {
			return err
		}
	}
	return nil
}

// combiner folds the rows of equal keys into partial states for as long as memory lasts.
type combiner struct {
	*stream
	take   takeStates
	memory int
	limit  int // for the size until the next flush
	mode   Combine

	table  *hashtable.Table // nil without a key
	states []aggregate.Combiner
	groups int

	rows               int // since the last flush
	lastRows, lastSize int // rows and groups at the last check
	bypassRows         int // still to be sent on uncombined

	ids             []uint32
	keyed, arg, out []*column.Vector
	flushed         *column.Batch
	stateColumns    [][]*column.Vector // each state's part of flushed
}

func newCombiner(s *stream, take takeStates, memory int, mode Combine) *combiner {
	c := &combiner{stream: s, take: take, memory: memory, mode: mode, flushed: column.NewBatch(s.types)}
	if len(s.keys) > 0 {
		c.table = hashtable.New(s.types[:len(s.keys)], memory/2)
	}
	columns := c.flushed.Columns[len(s.keys):]
	for _, call := range s.calls {
		state := aggregate.NewCombiner(call)
		width := len(state.StateTypes())
		c.states, c.stateColumns, columns = append(c.states, state), append(c.stateColumns, columns[:width]), columns[width:]
	}
	return c
}

func (c *combiner) add(vectors []*column.Vector, rows int, position int64) error {
	c.keyed = pick(c.keyed, vectors, c.keys)
	return c.fold(c.keyed, rows, func(i int, state aggregate.Combiner) {
		c.arg = pick(c.arg, vectors, c.args[i])
		state.Add(c.ids, c.arg, position)
	})
}

// fold puts the group of each key in c.ids, and has feed give each call's state the rows.
func (c *combiner) fold(keys []*column.Vector, rows int, feed func(call int, state aggregate.Combiner)) error {
	c.ids = column.Sized(c.ids, rows)
	bypass := c.bypassRows > 0 || c.mode == CombineNever
	switch {
	case rows == 0:
		return nil
	case bypass:
		for row := range c.ids {
			c.ids[row] = uint32(row)
		}
		c.groups = rows
	case c.table == nil:
		clear(c.ids)
		c.groups = 1
	default:
		c.table.Insert(keys, c.ids)
		c.groups = c.table.Len()
	}
	size := 0
	for i, state := range c.states {
		state.Grow(c.groups)
		feed(i, state)
		size += state.Size()
	}
	if bypass {
		c.bypassRows -= rows
		defer c.reset()
		return c.send(keys, 0, rows)
	}
	c.rows += rows
	if c.table == nil {
		return nil
	}
	size += c.table.Size()
	if c.rows == rows { // what was kept from before the last flush must not cause the next
		c.limit = min(max(c.memory, size+c.memory/8), 2*c.memory)
	}
	full := size > c.limit
	if futile := c.isFutile(full); futile {
		c.bypassRows = 16 * c.rows
	} else if !full {
		return nil
	}
	return c.flush()
}

// isFutile reports whether so few rows meet their key again that sorting them all would be quicker.
func (c *combiner) isFutile(full bool) bool {
	const checkEvery = 1 << 15 // groups
	switch {
	case c.mode == CombineAlways:
		return false
	case full:
		return 2*c.groups > c.rows
	case c.groups-c.lastSize < checkEvery || c.table.IsDirect():
		return false
	}
	groups, rows := c.groups-c.lastSize, c.rows-c.lastRows
	c.lastSize, c.lastRows = c.groups, c.rows
	return c.groups >= 2*checkEvery && 10*groups > 9*rows
}

func (c *combiner) flush() error {
	keys := c.flushed.Columns[:len(c.keys)]
	for from := 0; from < c.groups; from += column.BatchRows {
		to := min(from+column.BatchRows, c.groups)
		if c.table != nil {
			c.table.Keys(from, to, keys)
		}
		if err := c.send(keys, from, to); err != nil {
			return err
		}
	}
	if c.table != nil {
		c.table.Reset()
	}
	c.reset()
	return nil
}

// send shuffles the states of the groups from up to to, which have these keys.
func (c *combiner) send(keys []*column.Vector, from, to int) error {
	for i, state := range c.states {
		state.State(from, to, c.stateColumns[i])
	}
	c.out = append(append(c.out[:0], keys...), c.flushed.Columns[len(keys):]...)
	return c.take(c.stream, c.out, to-from)
}

func (c *combiner) reset() {
	for _, state := range c.states {
		state.Reset()
	}
	c.groups, c.rows, c.lastRows, c.lastSize = 0, 0, 0, 0
}
