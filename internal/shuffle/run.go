package shuffle

import (
	"bytes"
	"sort"

	"mrspec/internal/spill"
)

// run is sorted records in blocks, with an index of where each block starts.
type run struct {
	task    int
	blocks  []spill.Block
	fences  []fence
	keys    []byte // of the fences
	size    int64
	largest int // block
}

// fence describes a block's first record.
type fence struct {
	keyStart, keyEnd, groupEnd uint32
	rowsBefore                 int64
}

func (r *run) firstKey(block int) []byte {
	return r.keys[r.fences[block].keyStart:r.fences[block].keyEnd]
}

// blocksBefore returns how many blocks start below bound.
func (r *run) blocksBefore(bound []byte) int {
	return sort.Search(len(r.blocks), func(i int) bool { return bytes.Compare(r.firstKey(i), bound) >= 0 })
}

// runWriter gathers records into blocks, and stores several blocks at a time.
type runWriter struct {
	shuffle   *Shuffle
	run       *run
	rows      int64
	pending   []byte
	ends      []int
	blockFull int // the length of pending from which a record starts a new block
}

func (w *runWriter) start(s *Shuffle) {
	*w = runWriter{shuffle: s, run: &run{}, pending: w.pending[:0], ends: w.ends[:0]}
}

func (w *runWriter) add(record []byte) error {
	if len(w.pending) >= w.blockFull {
		if err := w.startBlock(record); err != nil {
			return err
		}
	}
	w.pending = appendRecord(w.pending, record)
	w.rows++
	return nil
}

func (w *runWriter) startBlock(first []byte) error {
	const writeSize = 128 << 10
	if len(w.pending) > 0 {
		w.ends = append(w.ends, len(w.pending))
	}
	if len(w.pending) >= writeSize {
		if err := w.store(); err != nil {
			return err
		}
	}
	r, at := w.run, len(w.run.keys)
	r.keys = append(r.keys, keyOf(first)...)
	r.fences = append(r.fences, fence{uint32(at), uint32(len(r.keys)), uint32(at + len(groupOf(first))), w.rows})
	w.blockFull = len(w.pending) + w.shuffle.nextBlockSize(len(r.keys)-at)
	return nil
}

func (w *runWriter) store() (err error) {
	w.run.blocks, err = w.shuffle.store.PutAll(w.run.blocks, w.pending, w.ends)
	w.pending, w.ends = w.pending[:0], w.ends[:0]
	return err
}

// finish needs at least one record.
func (w *runWriter) finish() (*run, error) {
	w.ends = append(w.ends, len(w.pending))
	if err := w.store(); err != nil {
		return nil, err
	}
	for _, block := range w.run.blocks {
		w.run.size += int64(block.Size())
		w.run.largest = max(w.run.largest, block.Size())
	}
	return w.run, nil
}

// cursor reads the records of one run that lie in a range.
type cursor struct {
	data      []byte // what is left of the block
	head      header // of the record at the start of data
	run       *run
	next, end int // blocks
	below     []byte
	// Two buffers take turns, so that the record before the current one stays readable.
	buffers [2][]byte
}

// seek moves to the first record in the range, and returns how many the run has before it.
func (c *cursor) seek(store *spill.Store, r *run, bounds Range) (int64, error) {
	c.run, c.data, c.below = r, nil, bounds.Below
	c.next, c.end = max(r.blocksBefore(bounds.From)-1, 0), len(r.blocks)
	if bounds.Below != nil {
		c.end = r.blocksBefore(bounds.Below)
	}
	before := r.fences[c.next].rowsBefore
	if err := c.load(store); err != nil {
		return 0, err
	}
	size, rows := recordsBelow(c.data, bounds.From)
	if c.data = c.data[size:]; len(c.data) == 0 {
		return before + rows, c.load(store)
	}
	return before + rows, nil
}

// load reads the next block. It leaves data empty at the end of the range.
func (c *cursor) load(store *spill.Store) (err error) {
	if c.next >= c.end {
		return nil
	}
	c.data, err = store.Get(c.run.blocks[c.next], &c.buffers[c.next&1])
	if c.next++; c.next == c.end && c.below != nil {
		size, _ := recordsBelow(c.data, c.below)
		c.data = c.data[:size]
	}
	return err
}

func recordsBelow(data, bound []byte) (size int, rows int64) {
	for size < len(data) && bytes.Compare(keyOf(data[size:]), bound) < 0 {
		size += int(readHeader(data[size:]).size)
		rows++
	}
	return size, rows
}
