package operator

import (
	"mrspec/internal/base/column"
	"mrspec/internal/expr/aggregate"
)

// Resumer is the Mapper of a combined aggregate. Besides rows, it takes partial states that were folded
// apart, in this run or another. Each batch of states belongs to one of the aggregate's numbered streams.
type Resumer interface {
	// NewFolder returns a Folder whose states go to emit.
	NewFolder(emit func(stream int, states *column.Batch) error) *Folder
	// NewStates returns an empty batch for each stream.
	NewStates() []*column.Batch
	// Merge takes states whose Folder's task 0 is this run's task. It changes them.
	Merge(stream int, states *column.Batch, task int) error
}

// Folder folds the rows of one file into partial states.
type Folder struct {
	mapper *aggregateMapper
	task   int
}

func (m *aggregateMapper) NewFolder(emit func(int, *column.Batch) error) *Folder {
	f, options := &Folder{}, m.options
	options.Memory /= 2
	f.mapper = m.newMapper(func() int { return f.task }, options, func(s *stream, columns []*column.Vector, rows int) error {
		return emit(s.layout.Tag, (&column.Batch{Columns: columns}).Slice(0, rows))
	})
	return f
}

// StartTask says whose rows follow. Tasks count from 0 in each file.
func (f *Folder) StartTask(task int) { f.task, f.mapper.position = task, 0 }

// Add takes rows.
func (f *Folder) Add(b *column.Batch) error { return f.mapper.Add(b) }

// Flush emits all states, and leaves none.
func (f *Folder) Flush() error { return f.mapper.flush() }

func (m *aggregateMapper) NewStates() []*column.Batch {
	batches := make([]*column.Batch, len(m.streams))
	for i, s := range m.streams {
		batches[i] = column.NewBatch(s.types)
	}
	return batches
}

func (m *aggregateMapper) Merge(stream int, states *column.Batch, task int) error {
	c := m.combiners[stream]
	rest := states.Columns[len(c.keys):]
	return c.fold(states.Columns[:len(c.keys)], states.Len, func(i int, state aggregate.Combiner) {
		width := len(c.stateColumns[i])
		if positioned, ok := state.(aggregate.Positioned); ok {
			positioned.Shift(rest[:width], firstPosition(task))
		}
		state.Merge(c.ids, rest[:width])
		rest = rest[width:]
	})
}
