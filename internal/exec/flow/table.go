package flow

import (
	"cmp"

	"mrspec/internal/plan"
	"mrspec/internal/plan/physical"
)

// table is stored rows that are freed when their last reader has finished.
type table[S any] struct {
	Stored[S]
	rows, size int64
	readers    int
	pinned     *pinned // nil unless a loop holds it for its rounds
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
	if store.Assertion != nil {
		return t, r.verify(store.Assertion, t)
	}
	return t, nil
}

// store keeps the first limit rows of a stream for one reader. If the stream fails, the table has the rows before that.
func (r *Run[S]) store(s *Stream[S], columns plan.Columns, limit int64) (*table[S], error) {
	if s.pinned != nil && limit == physical.Unlimited {
		return s.pinned, nil
	}
	if limit == 0 && s.MayStop() {
		s.Segments, s.failure = nil, nil
	}
	stored, err := r.engine.Store(s, columns, limit)
	rows, size := stored.Count()
	if rows < limit || !s.MayStop() {
		err = cmp.Or(err, s.failure)
	}
	return &table[S]{Stored: stored, rows: rows, size: size, readers: 1}, err
}

// freed returns the memory that the next release gives back.
func (t *table[S]) freed() int64 {
	if readable, isLocal := t.Stored.(Readable); isLocal && t.readers == 1 && t.pinned == nil {
		return readable.InMemory()
	}
	return 0
}

func (t *table[S]) release() {
	t.readers--
	if t.readers == 0 && t.pinned == nil {
		t.Free()
	}
}

func (t *table[S]) stream() *Stream[S] {
	s := NewStream(t.size, t.release, t.Sources()...)
	if t.pinned != nil {
		s.pinned = t
	}
	return s
}
