package shuffle

import (
	"bytes"
	"slices"
	"sort"

	"mrspec/internal/exec/spill"
)

// run is sorted records in blocks, with an index of where each block starts.
type run struct {
	task    int
	store   *spill.Store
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
	*w = runWriter{shuffle: s, run: &run{store: s.store}, pending: w.pending[:0], ends: w.ends[:0]}
}

// add takes the records in data that the entries point to.
func (w *runWriter) add(data []byte, entries []uint64) error {
	for group := range slices.Chunk(entries, 64) {
		fetch(group, data)
		size := 0
		for _, e := range group {
			size += len(firstRecord(data[e&offsetMask:]))
		}
		for w.pending = withRoom(w.pending, size); len(group) > 0; {
			if len(w.pending) >= w.blockFull {
				if err := w.startBlock(data[group[0]&offsetMask:]); err != nil {
					return err
				}
			}
			group = group[w.fillBlock(data, group):]
		}
	}
	return nil
}

// fillBlock returns how many of the entries it took.
func (w *runWriter) fillBlock(data []byte, entries []uint64) (taken int) {
	out, size := w.pending[:cap(w.pending)], len(w.pending)
	for ; taken < len(entries) && size < w.blockFull; taken++ {
		record := firstRecord(data[entries[taken]&offsetMask:])
		put(out[size:], record)
		size += len(record)
	}
	w.pending, w.rows = out[:size], w.rows+int64(taken)
	return taken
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
