package flow

import (
	"mrspec/internal/plan"
	"mrspec/internal/plan/physical"
)

// table is stored rows that are freed when their last reader has finished.
type table[S any] struct {
	Stored[S]
	rows, size int64
	readers    int
}

// fill returns the table of a store. Only the first call runs its pipeline.
func (r *Run[S]) fill(store *physical.Store) (*table[S], error) {
	if t := r.tables[store]; t != nil {
		return t, nil
	}
	s, err := r.open(store.Rows)
	if err != nil {
		return nil, err
	}
	t, err := r.store(s, store.Columns, store.Limit)
	if err != nil {
		return nil, err
	}
	r.tables[store], t.readers = t, store.Readers
	return t, nil
}

// store keeps the first limit rows of a stream for one reader.
func (r *Run[S]) store(s *Stream[S], columns plan.Columns, limit int64) (*table[S], error) {
	if limit == 0 && s.MayStop() {
		s.Segments = nil
	}
	stored, err := r.engine.Store(s, columns, limit)
	if err != nil {
		return nil, err
	}
	rows, size := stored.Count()
	return &table[S]{stored, rows, size, 1}, nil
}

func (t *table[S]) release() {
	t.readers--
	if t.readers == 0 {
		t.Free()
	}
}

func (t *table[S]) stream() *Stream[S] { return NewStream(t.size, t.release, t.Sources()...) }
