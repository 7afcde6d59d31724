package sieve

import (
	"sync/atomic"

	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

// Sifter runs sieves over batches that are decoded already. It serves one goroutine.
type Sifter struct {
	chain *Chain
	in    *column.Batch
	out   *column.Batch
	lines []int64
}

// NewSifter returns a sifter for batches of this layout.
func NewSifter(sieves []Sieve, layout plan.Columns) *Sifter {
	return &Sifter{chain: NewChain(sieves, layout), out: column.NewBatch(layout.Types())}
}

// sift returns the rows of b that pass, which may be none. They are valid while b is, and until the next call.
func (s *Sifter) sift(b *column.Batch) *column.Batch {
	s.in = b
	kept := s.chain.Run(s, b.Len)
	if kept == nil {
		return b
	}
	for place := range b.Columns {
		s.Take(place, kept)
	}
	s.out.Len, s.out.File, s.out.Lines = len(kept), b.File, nil
	if len(b.Lines) > 0 {
		s.lines = column.Sized(s.lines, len(kept))
		for i, row := range kept {
			s.lines[i] = b.Lines[row]
		}
		s.out.Lines = s.lines
	}
	return s.out
}

// Before returns a function that gives emit the rows that pass, and adds the others to dropped, unless that is nil.
func (s *Sifter) Before(emit column.Emit, dropped *atomic.Int64) column.Emit {
	return func(b *column.Batch) error {
		passed := s.sift(b)
		if dropped != nil {
			dropped.Add(int64(b.Len - passed.Len))
		}
		if passed.Len == 0 {
			return nil
		}
		return emit(passed)
	}
}

// Take implements Rows.
func (s *Sifter) Take(place int, rows []int32) *column.Vector {
	if rows == nil {
		return s.in.Columns[place]
	}
	s.out.Columns[place].Gather(s.in.Columns[place], rows)
	return s.out.Columns[place]
}

// Coded implements Rows.
func (s *Sifter) Coded(place int) ([]int32, *column.Vector) {
	return s.in.Columns[place].Codes()
}
