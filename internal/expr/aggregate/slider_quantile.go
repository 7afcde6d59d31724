package aggregate

import "mrspec/internal/base/column"

// quantileSlider keeps a frame's values in two heaps that meet at the quantile.
type quantileSlider struct {
	fraction float64
	// heaps[lower] holds the values up to the quantile, negated, so that both have the nearest on top.
	heaps  [2][]heapEntry
	places *column.Backlog // of each row: twice its index in a heap plus that heap, or absent
	start  int64
}

type heapEntry struct {
	value  float64
	number int64
}

const (
	lower, upper = 0, 1
	absent       = -1
)

func newQuantileSlider(fraction float64) *quantileSlider {
	return &quantileSlider{fraction: fraction, places: column.NewBacklog(column.IntType)}
}

func (s *quantileSlider) Slide(args []*column.Vector, starts []int64, out *column.Vector) *column.RowError {
	s.places.Forget(s.start)
	out.Resize(len(starts))
	for i, start := range starts {
		number := s.places.Next()
		if start == number {
			s.heaps[lower], s.heaps[upper], s.start = s.heaps[lower][:0], s.heaps[upper][:0], start
		}
		for ; s.start < start; s.start++ {
			if place := s.places.Ints[s.places.Index(s.start)]; place != absent {
				s.remove(int(place%2), int(place/2))
			}
		}
		s.places.AppendInt(absent)
		if !args[0].IsNull(i) {
			if x := floatAt(args[0], i); len(s.heaps[upper]) > 0 && x > s.heaps[upper][0].value {
				s.push(upper, heapEntry{x, number})
			} else {
				s.push(lower, heapEntry{-x, number})
			}
		}
		s.result(out, i)
	}
	return nil
}

func (s *quantileSlider) result(out *column.Vector, row int) {
	count := len(s.heaps[lower]) + len(s.heaps[upper])
	if count == 0 {
		out.Floats[row] = 0
		out.SetNull(row)
		return
	}
	index, part := locate(s.fraction, int64(count))
	for len(s.heaps[lower]) != int(index)+1 {
		from := int(column.BoolInt(len(s.heaps[lower]) <= int(index)))
		top := s.heaps[from][0]
		s.remove(from, 0)
		s.push(1-from, heapEntry{-top.value, top.number})
	}
	out.Floats[row] = -s.heaps[lower][0].value
	if part > 0 {
		out.Floats[row] = interpolate(out.Floats[row], s.heaps[upper][0].value, part)
	}
}

func (s *quantileSlider) push(side int, entry heapEntry) {
	s.heaps[side] = append(s.heaps[side], entry)
	s.settle(side, len(s.heaps[side])-1, entry)
}

func (s *quantileSlider) remove(side, at int) {
	last := len(s.heaps[side]) - 1
	entry := s.heaps[side][last]
	s.heaps[side] = s.heaps[side][:last]
	if at < last {
		s.settle(side, at, entry)
	}
}

// settle fills a hole in a heap with entry, moving the hole up or down first as far as the order asks.
func (s *quantileSlider) settle(side, hole int, entry heapEntry) {
	heap := s.heaps[side]
	fill := func(e heapEntry) {
		heap[hole] = e
		s.places.Ints[s.places.Index(e.number)] = int64(2*hole + side)
	}
	for ; hole > 0 && entry.value < heap[(hole-1)/2].value; hole = (hole - 1) / 2 {
		fill(heap[(hole-1)/2])
	}
	for child := 2*hole + 1; child < len(heap); hole, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].value < heap[child].value {
			child++
		}
		if entry.value <= heap[child].value {
			break
		}
		fill(heap[child])
	}
	fill(entry)
}
