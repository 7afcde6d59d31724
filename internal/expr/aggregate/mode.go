package aggregate

import (
	"container/heap"

	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

func voting() computation {
	return computation{
		counter: func(call *plan.AggregateCall) Counter {
			return &sortedMode{winners: winners{slots: newSlots(call.Args[0].Type)}, current: column.NewVector(call.Args[0].Type)}
		},
		accumulator: func(call *plan.AggregateCall) Accumulator {
			return &mode{winners: winners{slots: newSlots(call.Args[0].Type)}, seen: newValueSet(call.Args[0].Type)}
		},
		slider: func(call *plan.AggregateCall, f frames) Slider {
			return f.metered(&modeSlider{frame: column.NewBacklog(call.Args[0].Type), seen: newValueSet(call.Args[0].Type)})
		},
	}
}

// winners is the commonest value of each group so far.
type winners struct {
	slots *slots
	votes []int64
}

func (w *winners) Reset() {
	w.slots.reset()
	w.votes = w.votes[:0]
}

func (w *winners) Grow(groups int) {
	w.slots.grow(groups)
	w.votes = grown(w.votes, groups)
}

// offer notes that a value has so many rows in a group. Of a tie, the least wins.
func (w *winners) offer(g uint32, values *column.Vector, row int, votes int64) {
	if votes > w.votes[g] || votes == w.votes[g] && column.Compare(values, row, w.slots.Vector, int(g)) < 0 {
		w.votes[g] = votes
		w.slots.set(g, values, row)
		w.slots.tidy()
	}
}

func (w *winners) Result(out *column.Vector) *column.RowError {
	w.slots.copyTo(out, 0, len(w.votes))
	return nil
}

// mode is mode over values in any order.
type mode struct {
	winners
	seen   *valueSet
	counts []int64 // for each value of seen
}

func (m *mode) Reset() {
	m.winners.Reset()
	m.seen.reset()
	m.counts = m.counts[:0]
}

func (m *mode) Size() int { return m.slots.Size() + m.seen.size() + 8*(cap(m.counts)+cap(m.votes)) }

func (m *mode) Add(groups []uint32, args []*column.Vector, _ int64) {
	for row, g := range groups {
		if !args[0].IsNull(row) {
			i := m.seen.index(g, args[0], row)
			m.counts = grown(m.counts, i+1)
			m.counts[i]++
			m.offer(g, args[0], row, m.counts[i])
		}
	}
}

// sortedMode is mode over values in order.
type sortedMode struct {
	winners
	current *column.Vector // the value that ended the call before
	run     int64          // its rows so far
}

func (m *sortedMode) Add(groups []uint32, values *column.Vector, counts, _ []int64) {
	for row, g := range groups {
		before, at := values, row-1
		if row == 0 {
			before, at = m.current, 0
		}
		if m.votes[g] == 0 || !equal(before, at, values, row) {
			m.run = 0
		}
		m.run += counts[row]
		m.offer(g, values, row, m.run)
	}
	if len(groups) > 0 {
		m.current.Reset()
		m.current.AppendRow(values, len(groups)-1)
	}
}

// modeSlider keeps a heap with an entry for each count that a value has had. One that no longer holds is dropped once it is on top.
type modeSlider struct {
	frame  *column.Backlog
	start  int64
	seen   *valueSet
	counts []int64 // for each value of seen
	tops   []standing
}

type standing struct {
	value int
	count int64
}

func (s *modeSlider) Slide(args []*column.Vector, starts []int64, out *column.Vector) *column.RowError {
	s.frame.Forget(s.start)
	next := s.frame.Next()
	s.frame.AppendRows(args[0], 0, len(starts))
	out.Reset()
	for _, start := range starts {
		for ; s.start < start; s.start++ {
			s.count(s.start, -1)
		}
		if int64(max(len(s.tops), len(s.counts))) > 4*(next-start)+leastTable { // what has left the frame must not pile up
			s.seen.reset()
			s.counts, s.tops = s.counts[:0], s.tops[:0]
			for number := start; number < next; number++ {
				s.count(number, 1)
			}
		}
		s.count(next, 1)
		next++
		for len(s.tops) > 0 && s.counts[s.tops[0].value] != s.tops[0].count {
			heap.Pop(s)
		}
		if len(s.tops) == 0 {
			out.AppendNull()
		} else {
			out.AppendRow(s.seen.values, s.tops[0].value)
		}
	}
	return nil
}

// count has a row enter the frame, or leave it.
func (s *modeSlider) count(number, change int64) {
	row := s.frame.Index(number)
	if s.frame.IsNull(row) {
		return
	}
	value := s.seen.index(0, s.frame.Vector, row)
	s.counts = grown(s.counts, value+1)
	s.counts[value] += change
	if s.counts[value] > 0 {
		heap.Push(s, standing{value, s.counts[value]})
	}
}

func (s *modeSlider) Len() int      { return len(s.tops) }
func (s *modeSlider) Swap(i, j int) { s.tops[i], s.tops[j] = s.tops[j], s.tops[i] }
func (s *modeSlider) Push(top any)  { s.tops = append(s.tops, top.(standing)) }

func (s *modeSlider) Pop() any {
	s.tops = s.tops[:len(s.tops)-1]
	return nil
}

func (s *modeSlider) Less(i, j int) bool {
	a, b := s.tops[i], s.tops[j]
	return a.count > b.count || a.count == b.count && column.Compare(s.seen.values, a.value, s.seen.values, b.value) < 0
}
