package local

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"mrspec/internal/base/column"
	"mrspec/internal/exec/flow"
	"mrspec/internal/io/storage/cache"
)

var _ flow.Keeper[readerMaker] = (*engine)(nil)

// A block in a cache is frames: each is its kind, and then a packed batch. Rows have their file and lines between the two.
const (
	rowsFrame = iota
	rejectFrame
	statesFrame // of an aggregate's first stream; the others follow
)

// allowance stops the keeping of some work once that takes more bytes than the work is worth.
// The rates at which work earns bytes assume that loading one takes half a nanosecond, and writing it a whole one.
type allowance struct {
	shelf    *cache.Shelf
	perMicro int64 // bytes that each microsecond of work earns
	left     atomic.Int64
	spent    atomic.Bool // left has run out
	refused  atomic.Bool // the cache has failed to take a block
}

func newAllowance(shelf *cache.Shelf, free, perMicro int64) *allowance {
	a := &allowance{shelf: shelf, perMicro: perMicro}
	a.left.Store(free)
	return a
}

func (a *allowance) earn(d time.Duration) { a.left.Add(d.Nanoseconds() * a.perMicro / 1000) }

func (a *allowance) stopped() bool { return a.spent.Load() || a.refused.Load() }

func (a *allowance) write(data []byte) (cache.Block, bool) {
	if a.left.Add(-int64(len(data))) < 0 {
		a.spent.Store(true)
	}
	if a.stopped() {
		return cache.Block{}, false
	}
	block, written := a.shelf.Write(data)
	if !written {
		a.refused.Store(true)
	}
	return block, written
}

// whyStopped returns the reason for people, or nothing.
func (a *allowance) whyStopped() string {
	switch {
	case a.refused.Load():
		return "the cache could not take it"
	case a.spent.Load():
		return flow.DoesNotPay
	default:
		return ""
	}
}

// draft is an entry that workers are still writing.
type draft struct {
	pending atomic.Int64 // the parts that are not written yet; after a failure it never returns to 0, and the entry is dropped

	mu     sync.Mutex
	blocks []placedBlock
}

type placedBlock struct {
	cache.Block
	task int
}

// inOrder returns the blocks in row order, once all workers have stopped.
func (d *draft) inOrder() []cache.Block {
	slices.SortStableFunc(d.blocks, func(a, b placedBlock) int { return cmp.Compare(a.task, b.task) })
	blocks := make([]cache.Block, len(d.blocks))
	for i, b := range d.blocks {
		blocks[i] = b.Block
	}
	return blocks
}

// recorder gathers one worker's frames into blocks, and times the work that they come from.
type recorder struct {
	*allowance
	draft *draft
	task  int
	block []byte
	since time.Time // when the worker last came back to that work
}

func (r *recorder) start(d *draft, task int) {
	r.draft, r.task, r.block, r.since = d, task, r.block[:0], time.Now()
}

// handOn calls emit, whose time is not that of the work that is kept.
func (r *recorder) handOn(emit func() error) error {
	r.earn(time.Since(r.since))
	err := emit()
	r.since = time.Now()
	return err
}

func (r *recorder) add(kind int, b *column.Batch) {
	if r.stopped() {
		r.draft.pending.Add(1)
		return
	}
	_ = r.handOn(func() error {
		const blockSize = 256 << 10
		r.block = binary.AppendUvarint(r.block, uint64(kind))
		if kind == rowsFrame {
			r.block = appendPlaces(r.block, b)
		}
		r.block = column.Pack(r.block, b)
		if len(r.block) >= blockSize {
			r.write()
		}
		return nil
	})
}

// end writes the frames that are left.
func (r *recorder) end() {
	r.earn(time.Since(r.since))
	r.write()
}

func (r *recorder) write() {
	if len(r.block) == 0 {
		return
	}
	block, written := r.allowance.write(r.block)
	r.block = r.block[:0]
	if !written {
		r.draft.pending.Add(1)
		return
	}
	r.draft.mu.Lock()
	defer r.draft.mu.Unlock()
	r.draft.blocks = append(r.draft.blocks, placedBlock{block, r.task})
}

// recording returns an emit that records rows before it passes them on.
func (r *recorder) recording(emit column.Emit) column.Emit {
	return func(b *column.Batch) error {
		if b.Len == 0 {
			return nil
		}
		r.add(rowsFrame, b)
		return r.handOn(func() error { return emit(b) })
	}
}

// appendPlaces keeps where rows stand in their input, which a later failure names.
func appendPlaces(dst []byte, b *column.Batch) []byte {
	dst = cache.AppendNumber(cache.AppendBytes(dst, []byte(b.File)), int64(len(b.Lines)))
	last := int64(0)
	for _, line := range b.Lines {
		dst, last = cache.AppendNumber(dst, line-last), line
	}
	return dst
}

// player reads blocks back, for one worker.
type player struct {
	batches []*column.Batch // for each kind of frame
	buffer  []byte
}

func (p *player) play(entry *cache.Entry, block int, take func(kind int, b *column.Batch) error) error {
	data, err := entry.Read(entry.Blocks[block], &p.buffer)
	if err != nil {
		return fmt.Errorf("the cache was whole when this run began, but now cannot be read: %w; run the job again", err)
	}
	for err == nil && len(data) > 0 {
		fields := cache.Fields{Rest: data}
		kind := int(fields.Number())
		b := p.batches[kind]
		if kind == rowsFrame {
			b.File = string(fields.Bytes())
			b.Lines = column.Sized(b.Lines, int(fields.Number()))
			line := int64(0)
			for i := range b.Lines {
				line += fields.Number()
				b.Lines[i] = line
			}
		}
		data = column.Unpack(b, fields.Rest)
		err = take(kind, b)
	}
	return err
}
