package shuffle

import (
	"bytes"

	"mrspec/internal/base/column"
	"mrspec/internal/base/memory"
	"mrspec/internal/exec/key"
)

// Sorter turns the rows of one worker into runs.
type Sorter struct {
	shuffle *Shuffle
	task    int

	data             []byte
	entries, scratch []uint64
	encoder          encoder
	writer           runWriter
	// When only the first rows of all are kept, no key from cutoff on can be among them.
	cutoff []byte
}

// NewSorter returns a sorter that adds its runs to s.
func (s *Shuffle) NewSorter() *Sorter { return &Sorter{shuffle: s} }

// StartTask says whose rows follow. Equal keys come out in order of their tasks, if each ends with Flush.
func (s *Sorter) StartTask(task int) { s.task = task }

// Add takes a copy of the first rows of the columns.
func (s *Sorter) Add(l *Layout, columns []*column.Vector, rows int) error {
	// A longer run would leave the cache, and its offsets would not fit an entry.
	const bytesPerEntry, longestRun = 16, 12 << 20
	for row := 0; row < rows; {
		row = s.encoder.encode(l, columns, row, rows)
		size := len(s.data) + len(s.encoder.rows.Data)
		if size+bytesPerEntry*len(s.entries) > min(s.shuffle.options.SortMemory, longestRun) {
			if err := s.Flush(); err != nil {
				return err
			}
		}
		s.take(&s.encoder.rows)
	}
	if keep := s.shuffle.options.Keep; keep > 0 && len(l.Group) == 0 && int64(len(s.entries))/8 > max(keep, column.BatchRows) {
		return s.Flush() // to lower the cutoff
	}
	return nil
}

func (s *Sorter) take(rows *key.Rows) {
	size, data := len(s.data), withRoom(s.data, len(rows.Data))
	data, entries := data[:cap(data)], memory.Grow(s.entries, len(rows.Starts))
	for i, start := range rows.Starts {
		record := rows.Data[start:rows.Ends[i]]
		if s.cutoff == nil || bytes.Compare(keyOf(record), s.cutoff) < 0 {
			put(data[size:], record)
			entries, size = append(entries, uint64(size)), size+len(record)
		}
	}
	s.data, s.entries = data[:size], entries
}

// Flush sorts what has been added into a run.
func (s *Sorter) Flush() error {
	if len(s.entries) == 0 {
		return nil
	}
	s.scratch = memory.Grow(s.scratch[:0], len(s.entries))
	sortEntries(s.entries, s.scratch[:len(s.entries)], s.data, 0)
	if keep := s.shuffle.options.Keep; keep > 0 {
		s.trim(keep)
	}
	s.writer.start(s.shuffle)
	if err := s.writer.add(s.data, s.entries); err != nil {
		return err
	}
	s.data, s.entries = s.data[:0], s.entries[:0]
	run, err := s.writer.finish()
	if err == nil {
		s.shuffle.add(run, s.task)
	}
	return err
}

// trim drops the sorted entries past the first keep of each group.
func (s *Sorter) trim(keep int64) {
	kept, rows := s.entries[:0], int64(0)
	var group []byte
	for _, e := range s.entries {
		record := s.data[e&offsetMask:]
		if next := groupOf(record); key.CommonPrefix(group, next) < len(next) {
			group, rows = next, 0
		}
		rows++
		if rows <= keep {
			kept = append(kept, e)
		}
		if rows == keep && len(group) == 0 {
			s.cutoff = bytes.Clone(keyOf(record))
		}
	}
	s.entries = kept
}

// Task returns the number given to StartTask.
func (s *Sorter) Task() int { return s.task }
