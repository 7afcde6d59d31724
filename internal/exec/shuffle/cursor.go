package shuffle

import (
	"bytes"

	"mrspec/internal/exec/key"
	"mrspec/internal/exec/spill"
)

// lookahead is how many records a cursor codes at a time. Coding them ahead keeps that work,
// and the wait for memory, out of the merge's chain from one winner to the next.
const lookahead = 64

// cursor reads the records of one run that lie in a range.
type cursor struct {
	// The current record is data[starts[at]:starts[at+1]], and codes[at] codes it against the one before.
	data      []byte
	at, count uint32
	codes     [lookahead]uint64
	starts    [2 * lookahead]uint32 // one more than count are used

	store     *spill.Store
	run       *run
	next, end int // blocks
	below     []byte
	// Two buffers take turns, so that the record before the current one stays readable.
	buffers [2][]byte
}

func (c *cursor) record() []byte {
	at := c.at % lookahead
	return c.data[c.starts[at]:c.starts[at+1]]
}

// seek moves to the first record in the range, and returns how many the run has before it.
func (c *cursor) seek(r *run, bounds Range) (int64, error) {
	c.store, c.run, c.data, c.below = r.store, r, nil, bounds.Below
	c.next, c.end = max(r.blocksBefore(bounds.From)-1, 0), len(r.blocks)
	if bounds.Below != nil {
		c.end = r.blocksBefore(bounds.Below)
	}
	before := r.fences[c.next].rowsBefore
	if err := c.load(); err != nil {
		return 0, err
	}
	size, rows := recordsBelow(c.data, bounds.From)
	c.count, c.starts[0] = 0, uint32(size)
	return before + rows, c.refill(nil)
}

// refill codes the next records, which follow the key previous. At the end of the range it leaves none.
func (c *cursor) refill(previous []byte) error {
	c.data = c.data[c.starts[c.count]:]
	if len(c.data) == 0 {
		if err := c.load(); err != nil {
			return err
		}
	}
	data, start, count := c.data, uint32(0), uint32(0)
	c.codes[0], c.starts[0] = exhausted, 0
	for ; count < lookahead && int(start) < len(data); count++ {
		record := data[start:]
		h := readHeader(record)
		k := record[h.keyStart:h.keyEnd]
		if len(k) <= wordBytes && count > 0 {
			c.codes[count] = shortCode(k, previous)
		} else {
			c.codes[count] = code(k, key.CommonPrefix(previous, k))
		}
		previous, start = k, start+h.size
		c.starts[count+1] = start
	}
	c.at, c.count = 0, count
	return nil
}

// load reads the next block, if the range has one.
func (c *cursor) load() (err error) {
	if c.next >= c.end {
		return nil
	}
	c.data, err = c.store.Get(c.run.blocks[c.next], &c.buffers[c.next&1])
	c.next++
	if c.next == c.end && c.below != nil {
		size, _ := recordsBelow(c.data, c.below)
		c.data = c.data[:size]
	}
	return err
}

// recordsBelow measures the records at the start of data whose keys are below bound.
func recordsBelow(data, bound []byte) (size int, rows int64) {
	// Stepping over records is cheaper than comparing them, so it first compares one in every stride.
	for _, stride := range [...]int64{32, 1} {
		for {
			last, end, count := size, size, int64(0)
			for ; count < stride && end < len(data); count++ {
				last, end = end, end+len(firstRecord(data[end:]))
			}
			if count == 0 || bytes.Compare(keyOf(data[last:]), bound) >= 0 {
				break
			}
			size, rows = end, rows+count
		}
	}
	return size, rows
}
