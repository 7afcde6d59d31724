package shuffle

import (
	"bytes"
	"slices"

	"mrspec/internal/column"
	"mrspec/internal/key"
	"mrspec/internal/memory"
)

// Sorter turns the rows of one worker into runs.
type Sorter struct {
	shuffle *Shuffle
	task    int

	data             []byte
	entries, scratch []uint64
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
	const bytesPerEntry = 16
	s.entries = memory.Grow(s.entries, rows)
	for row := range rows {
		start := len(s.data)
		if start > offsetMask || start+bytesPerEntry*len(s.entries) > s.shuffle.options.SortMemory {
			if err := s.Flush(); err != nil {
				return err
			}
			start = 0
		}
		if cap(s.data)-start < 1024 {
			s.data = memory.Grow(s.data, 1024)
		}
		s.data = l.append(s.data, columns, row)
		if s.cutoff != nil && bytes.Compare(keyOf(s.data[start:]), s.cutoff) >= 0 {
			s.data = s.data[:start]
			continue
		}
		s.entries = append(s.entries, uint64(start))
	}
	if keep := s.shuffle.options.Keep; keep > 0 && len(l.Group) == 0 && int64(len(s.entries))/8 > max(keep, column.BatchRows) {
		return s.Flush() // to lower the cutoff
	}
	return nil
}

// Flush sorts what has been added into a run.
func (s *Sorter) Flush() error {
	if len(s.entries) == 0 {
		return nil
	}
	s.data = slices.Grow(s.data, key.Slack)
	s.scratch = memory.Grow(s.scratch[:0], len(s.entries))
	sortEntries(s.entries, s.scratch[:len(s.entries)], s.data, 0)
	if keep := s.shuffle.options.Keep; keep > 0 {
		s.trim(keep)
	}
	s.writer.start(s.shuffle)
	for _, e := range s.entries {
		record := s.data[e&offsetMask:]
		if err := s.writer.add(record[:readHeader(record).size]); err != nil {
			return err
		}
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
		if rows++; rows <= keep {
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
