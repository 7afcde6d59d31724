package preview

import (
	"context"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// sample is some rows of an input, in input order.
type sample struct {
	// numbered reads the input with a last column that tells its rows apart. The same splits give the same numbers.
	numbered *plan.Node
	taken    rows
	more     bool // there are other rows, and they can be read
}

func (v *previewer) readHead(ctx context.Context, scan *plan.Node) *sample {
	numbered, _ := v.Number(scan)
	s := &sample{numbered: numbered, taken: v.collect(ctx, numbered, numbered.Columns, maxRows, maxBytes)}
	if !s.taken.whole && s.taken.failure == nil {
		files, err := storage.List(ctx, scan.Op.(*plan.Scan).Input.Paths)
		s.more = err == nil && !slices.ContainsFunc(files, func(f storage.File) bool { return f.Stream })
	}
	if s.more {
		s.taken.Batch = s.taken.Slice(0, min(s.taken.Len, headRows))
	}
	return s
}

// rows returns the sample without its numbers.
func (s *sample) rows() rows {
	r := s.taken
	r.Batch = &column.Batch{Len: r.Len, Columns: r.Columns[:len(r.Columns)-1]}
	return r
}

// add merges in rows that are in input order, and may repeat or be there already. It reports whether any was new.
func (s *sample) add(found *column.Batch) bool {
	numbers := func(b *column.Batch) []int64 { return b.Columns[len(b.Columns)-1].Ints }
	old, merged := s.taken.Batch, column.NewBatch(found.Types())
	copied := 0
	for row, number := range numbers(found) {
		place, known := slices.BinarySearch(numbers(old), number)
		if !known && (row == 0 || number != numbers(found)[row-1]) {
			merged.AppendRows(old, copied, place)
			merged.AppendRows(found, row, row+1)
			copied = place
		}
	}
	merged.AppendRows(old, copied, old.Len)
	s.taken.Batch = merged
	return merged.Len > old.Len
}
