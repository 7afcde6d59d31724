package aggregate

import (
	"cmp"

	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

// pickSlider is min, max, first, last, minBy and maxBy. It keeps the rows that may yet be the best of
// a frame: those that no later row beats. The first of them is the best now.
type pickSlider struct {
	choice
	moving bool

	rows, spare *column.Batch // the arguments; the last one is the key
	candidates  []candidate
	next        int64
	chosen      []int32
	gathered    []*column.Vector
}

type candidate struct {
	number int64
	index  int32 // in rows
}

func newPickSlider(call *plan.AggregateCall, c choice, moving bool) *pickSlider {
	var types []column.Type
	for _, arg := range call.Args {
		types = append(types, arg.Type)
	}
	return &pickSlider{
		choice: c, moving: moving,
		rows: column.NewBatch(types), spare: column.NewBatch(types), gathered: column.NewBatch(types).Columns,
	}
}

func (s *pickSlider) Slide(args []*column.Vector, starts []int64, out *column.Vector) *column.RowError {
	s.compact()
	before := s.rows.Len
	s.rows.AppendRows(&column.Batch{Columns: args}, 0, len(starts))
	keys, queue, head := s.rows.Columns[len(args)-1], s.candidates, 0
	s.chosen = column.Sized(s.chosen, len(starts))
	for i, start := range starts {
		for head < len(queue) && queue[head].number < start {
			head++
		}
		if row := before + i; !keys.IsNull(row) {
			for head < len(queue) && s.beats(keys, row, int(queue[len(queue)-1].index)) {
				queue = queue[:len(queue)-1]
			}
			if s.moving || head == len(queue) {
				queue = append(queue, candidate{s.next + int64(i), int32(row)})
			}
		}
		s.chosen[i] = -1
		if head < len(queue) {
			s.chosen[i] = queue[head].index
		}
	}
	s.candidates = queue[head:]
	if len(s.candidates) <= head {
		s.candidates = append(queue[:0], s.candidates...)
	}
	s.next += int64(len(starts))
	out.Gather(s.rows.Columns[0], s.chosen)
	return nil
}

func (s *pickSlider) beats(keys *column.Vector, later, earlier int) bool {
	var order int
	switch {
	case s.by == byPosition:
		order = 1
	case keys.Type.Kind == column.Int:
		order = cmp.Compare(keys.Ints[later], keys.Ints[earlier])
	default:
		order = column.Compare(keys, later, keys, earlier)
	}
	return order != 0 && order > 0 == s.greatest
}

// compact drops the rows that are no candidates, once they are the greater part.
func (s *pickSlider) compact() {
	if s.rows.Len <= 2*len(s.candidates) {
		return
	}
	s.chosen = column.Sized(s.chosen, len(s.candidates))
	for i := range s.candidates {
		s.chosen[i], s.candidates[i].index = s.candidates[i].index, int32(i)
	}
	for i, v := range s.gathered {
		v.Gather(s.rows.Columns[i], s.chosen)
	}
	s.spare.Reset()
	s.spare.AppendRows(&column.Batch{Columns: s.gathered}, 0, len(s.chosen))
	s.rows, s.spare = s.spare, s.rows
}
