package hashtable

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"

	"mrspec/internal/base/column"
	"mrspec/internal/base/memory"
)

// entry is a short string, padded with zeros, with its length in the last byte: comparing it takes no loop.
// For a long string it is the start and the end in the table's arena, and longMark.
type entry struct{ a, b, c uint64 }

const (
	entrySize = 24
	longMark  = 0xff << 56
	nullMark  = 0xfe << 56
)

// entryMasks[n] keeps the first n bytes.
var entryMasks = func() (masks [entrySize]entry) {
	for n := range masks {
		keep := func(word int) uint64 { return 1<<(8*max(n-8*word, 0)) - 1 }
		masks[n] = entry{keep(0), keep(1), keep(2)}
	}
	return masks
}()

var longSeed = maphash.MakeSeed()

type stringTable struct {
	slots   slots
	entries []entry // by number
	arena   []byte
}

func newStringTable() *stringTable { return &stringTable{slots: slots{}.withRoom(0)} }

func (t *stringTable) size() int { return 8*len(t.slots) + entrySize*len(t.entries) + len(t.arena) }

func (t *stringTable) reset() {
	clear(t.slots)
	t.entries, t.arena = t.entries[:0], t.arena[:0]
}

func hashStrings(v *column.Vector, entries []entry, hashes []uint32) {
	data, le := v.Data, binary.LittleEndian
	entries = entries[:len(hashes)]
	var padded [entrySize]byte
	for row, span := range v.Spans[:len(hashes)] {
		size := span.End - span.Start
		if size >= entrySize {
			entries[row], hashes[row] = entry{c: longMark}, uint32(maphash.Bytes(longSeed, data[span.Start:span.End]))
			continue
		}
		text := &padded
		if rest := data[span.Start:]; len(rest) >= entrySize {
			text = (*[entrySize]byte)(rest)
		} else {
			copy(padded[:], rest)
		}
		mask := &entryMasks[size]
		e := entry{le.Uint64(text[:]) & mask.a, le.Uint64(text[8:]) & mask.b, le.Uint64(text[16:])&mask.c | uint64(size)<<56}
		entries[row], hashes[row] = e, uint32(mix(mix(e.a^seeds[0], e.b^seeds[1])^e.c, oddConstant))
	}
	for row, isNull := range v.Nulls[:min(len(v.Nulls), len(hashes))] {
		if isNull {
			entries[row], hashes[row] = entry{c: nullMark}, 0
		}
	}
}

func (t *stringTable) lookUp(v *column.Vector, ids []uint32, scratch *Scratch, insert bool) {
	scratch.entries, scratch.hashes = column.Sized(scratch.entries, len(ids)), column.Sized(scratch.hashes, len(ids))
	wanted, hashes := scratch.entries[:len(ids)], scratch.hashes[:len(ids)]
	hashStrings(v, wanted, hashes)
	scratch.misses = column.Sized(scratch.misses, len(ids))
	for _, row := range scratch.misses[:t.guess(wanted, hashes, ids, scratch.misses)] {
		ids[row] = t.probe(v, int(row), wanted[row], hashes[row], insert)
	}
}

// guess settles the rows that are a short key in its first slot, as most are, and lists the others.
// No branch depends on what it loads, so the cache misses overlap.
func (t *stringTable) guess(wanted []entry, hashes, ids []uint32, misses []int32) (missed int) {
	slots, entries := t.slots, t.entries
	if len(entries) == 0 {
		entries = []entry{{a: 1, c: longMark}} // equal to no wanted entry
	}
	ids, wanted = ids[:len(hashes)], wanted[:len(hashes)]
	mask, last := uint32(len(slots)-1), uint32(len(entries)-1)
	for row, hash := range hashes {
		ids[row] = min(uint32(slots[hash&mask])-1, last)
	}
	for row, id := range ids {
		have, want := &entries[id], &wanted[row]
		misses[missed] = int32(row)
		missed += int(column.BoolInt((have.a^want.a)|(have.b^want.b)|(have.c^want.c) != 0))
	}
	return missed
}

func (t *stringTable) probe(v *column.Vector, row int, want entry, hash uint32, insert bool) uint32 {
	mask := uint32(len(t.slots) - 1)
	at := hash & mask
	for ; t.slots[at] != 0; at = (at + 1) & mask {
		if uint32(t.slots[at]>>32) != hash {
			continue
		}
		id := uint32(t.slots[at]) - 1
		have := t.entries[id]
		if have == want || have.c == longMark && want.c == longMark && bytes.Equal(t.arena[have.a:have.b], v.Bytes(row)) {
			if insert { // a key that comes often soon sits in its first slot
				t.slots[at], t.slots[hash&mask] = t.slots[hash&mask], t.slots[at]
			}
			return id
		}
	}
	if !insert {
		return Missing
	}
	if want.c == longMark {
		want.a = uint64(len(t.arena))
		t.arena = append(memory.Grow(t.arena, v.Spans[row].Len()), v.Bytes(row)...)
		want.b = uint64(len(t.arena))
	}
	id := uint32(len(t.entries))
	t.entries = append(memory.Grow(t.entries, 1), want)
	t.slots[at] = slotOf(hash, id)
	t.slots = t.slots.withRoom(len(t.entries))
	return id
}

func (t *stringTable) copyKeys(from, to int, out *column.Vector) {
	out.Reset()
	for _, e := range t.entries[from:to] {
		switch e.c {
		case nullMark:
			out.AppendNull()
		case longMark:
			out.AppendBytes(t.arena[e.a:e.b])
		default:
			le, start := binary.LittleEndian, len(out.Data)
			end := start + int(e.c>>56)
			out.Data = le.AppendUint64(le.AppendUint64(le.AppendUint64(out.Data, e.a), e.b), e.c)[:end]
			out.AppendSpan(start, end)
		}
	}
}
