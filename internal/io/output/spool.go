package output

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/io/storage/disk"
)

// spoolBudget is how many bytes of rows a spool keeps in memory.
const spoolBudget = 8 << 20

// spool holds any number of queues of bytes: in memory while they are small, and then in one temporary file.
type spool struct {
	dir    string
	budget int

	waiting []*queue // those with bytes in memory
	held    int
	file    *disk.File
	size    int64
	buffer  []byte
}

// queue is bytes in a spool. In the file, each of its stretches starts with the place of the one before,
// so that memory does not grow with the file.
type queue struct {
	last   stretch
	recent []byte
}

// stretch is a part of the spool's file. The zero stretch is none.
type stretch struct{ offset, length int64 }

const linkBytes = 16

func (s *spool) add(q *queue, data []byte) error {
	if len(q.recent) == 0 {
		s.waiting = append(s.waiting, q)
	}
	q.recent = append(q.recent, data...)
	s.held += len(data)
	if s.held < s.budget {
		return nil
	}
	return spoolFailure(s.spill())
}

func (s *spool) spill() (err error) {
	if s.file == nil {
		s.file, err = disk.CreateNameless(s.dir)
		if err != nil {
			return err
		}
	}
	w := bufio.NewWriterSize(s.file, 256<<10) // keeps its first error for Flush
	for _, q := range s.waiting {
		link := binary.LittleEndian.AppendUint64(w.AvailableBuffer(), uint64(q.last.offset))
		_, _ = w.Write(binary.LittleEndian.AppendUint64(link, uint64(q.last.length)))
		_, _ = w.Write(q.recent)
		q.last, q.recent = stretch{s.size, int64(linkBytes + len(q.recent))}, nil
		s.size += q.last.length
	}
	s.waiting, s.held = s.waiting[:0], 0
	return w.Flush()
}

// drain hands over the bytes of q in order, cut only between two adds.
func (s *spool) drain(q *queue, take func([]byte) error) error {
	var stretches []stretch
	for at := q.last; at.length > 0; {
		stretches = append(stretches, at)
		if err := s.read(stretch{at.offset, linkBytes}); err != nil {
			return err
		}
		at = stretch{int64(binary.LittleEndian.Uint64(s.buffer)), int64(binary.LittleEndian.Uint64(s.buffer[8:]))}
	}
	for _, at := range slices.Backward(stretches) {
		if err := s.read(at); err != nil {
			return err
		}
		if err := take(s.buffer[linkBytes:]); err != nil {
			return err
		}
	}
	return take(q.recent)
}

func (s *spool) read(at stretch) error {
	s.buffer = column.Sized(s.buffer, int(at.length))
	_, err := s.file.ReadAt(s.buffer, at.offset)
	return spoolFailure(err)
}

func (s *spool) close() {
	if s.file != nil {
		s.file.Close()
		s.file = nil
	}
}

func spoolFailure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot set rows aside for their partitions, pivot or table: %w; choose another place with --temp-dir", err)
}
