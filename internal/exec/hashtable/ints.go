package hashtable

import (
	"mrspec/internal/base/column"
	"mrspec/internal/base/memory"
)

// intTable indexes an array by the key while the keys lie close together, as ids and dates do, and hashes after that.
type intTable struct {
	keys   []int64 // by number
	nullID uint32

	direct    []uint32 // the number plus one of key base+i
	base      int64
	maxDirect int

	slots []intSlot // nil while direct serves
}

// intSlot holds its key, so that finding one waits for memory only once.
type intSlot struct {
	key int64
	id  uint32 // plus one; 0 if the slot is free
}

func newIntTable(spare int) *intTable {
	return &intTable{nullID: Missing, maxDirect: min(spare/4, 1<<24)}
}

func (t *intTable) size() int { return 8*len(t.keys) + 4*len(t.direct) + 16*len(t.slots) }

func (t *intTable) reset() {
	clear(t.direct)
	clear(t.slots)
	t.keys, t.nullID = t.keys[:0], Missing
}

// home returns the first slot that x may be in: its hash, scaled to the number of slots.
func (t *intTable) home(x int64) uint32 {
	hash := uint32(mix(mix(uint64(x)^seeds[0], seeds[2]|1), oddConstant))
	return uint32(uint64(hash) * uint64(len(t.slots)) >> 32)
}

// reserve makes room for all of v. The array may then take as much memory as the slots would.
func (t *intTable) reserve(v *column.Vector) {
	if len(v.Ints) == 0 {
		return
	}
	t.keys = memory.Make[int64](len(v.Ints) + column.BatchRows)[:0]
	low, high := v.Ints[0], v.Ints[0] // what stands under a null only widens the range
	for _, x := range v.Ints {
		low, high = min(low, x), max(high, x)
	}
	if span := uint64(high - low); span < max(6*uint64(len(v.Ints)), 1<<18) {
		t.direct, t.base = memory.Make[uint32](int(span)+1), low
	} else {
		t.rehash(len(v.Ints))
	}
}

// rehash gives up the array, if it is still there, for slots that can take so many keys.
func (t *intTable) rehash(keys int) {
	// A sparse table has few collisions to mispredict, which pays while it fits the cache.
	const cached = 1 << 14
	t.direct, t.slots = nil, memory.Make[intSlot](max(min(4*keys, cached), keys*8/5)+2)
	for id, known := range t.keys {
		if uint32(id) != t.nullID {
			*t.slot(known, t.home(known)) = intSlot{known, uint32(id + 1)}
		}
	}
}

func (t *intTable) insert(v *column.Vector, ids []uint32, scratch *Scratch) {
	t.keys = memory.Grow(t.keys, len(ids))
	values := v.Ints[:len(ids)]
	t.guess(values, ids, scratch)
	t.numberNulls(v, ids, true)
	for row, id := range ids {
		if id != Missing {
			continue
		}
		x := values[row]
		at := uint64(x - t.base)
		if at >= uint64(len(t.direct)) {
			ids[row] = t.add(x)
			continue
		}
		if t.direct[at] == 0 {
			t.direct[at] = t.number(x) + 1
		}
		ids[row] = t.direct[at] - 1
	}
}

// numberNulls gives the null rows their number. Numbers follow the order of first sight, so the new keys
// in the rows before the first null ever are added before it.
func (t *intTable) numberNulls(v *column.Vector, ids []uint32, insert bool) {
	for row, isNull := range v.Nulls[:min(len(v.Nulls), len(ids))] {
		switch {
		case isNull && insert && t.nullID == Missing:
			t.nullID = t.number(0)
			ids[row] = t.nullID
		case isNull:
			ids[row] = t.nullID
		case insert && t.nullID == Missing && ids[row] == Missing:
			ids[row] = t.add(v.Ints[row])
		}
	}
}

// guess numbers the values that are in the array, or in their first slot, and sets the others to Missing.
// No branch depends on what it loads, so the cache misses overlap.
func (t *intTable) guess(values []int64, ids []uint32, scratch *Scratch) {
	ids = ids[:len(values)]
	if t.slots == nil {
		direct, base := t.direct, t.base
		for row, x := range values {
			ids[row] = Missing
			if at := uint64(x - base); at < uint64(len(direct)) {
				ids[row] = direct[at] - 1
			}
		}
		return
	}
	scratch.hashes = column.Sized(scratch.hashes, len(values))
	slots, homes := t.slots, scratch.hashes[:len(values)]
	for row, x := range values {
		homes[row] = t.home(x)
	}
	for row, home := range homes {
		slot := &slots[home]
		ids[row] = (slot.id - 1) | -uint32(column.BoolInt(slot.key != values[row])) // all ones is Missing
	}
}

func (t *intTable) number(x int64) uint32 {
	t.keys = append(t.keys, x)
	return uint32(len(t.keys) - 1)
}

func (t *intTable) add(x int64) uint32 {
	if t.slots == nil && uint64(x-t.base) >= uint64(len(t.direct)) {
		t.widen(x)
	}
	if t.slots == nil {
		entry := &t.direct[x-t.base]
		if *entry == 0 {
			*entry = t.number(x) + 1
		}
		return *entry - 1
	}
	slot := t.slot(x, t.home(x))
	if slot.id != 0 {
		return slot.id - 1
	}
	id := t.number(x)
	*slot = intSlot{x, id + 1}
	if 3*len(t.keys) > 2*len(t.slots) {
		t.rehash(2 * len(t.keys))
	}
	return id
}

// slot returns the slot that holds x, or the free one where it belongs.
func (t *intTable) slot(x int64, at uint32) *intSlot {
	for t.slots[at].id != 0 && t.slots[at].key != x {
		at++
		if int(at) == len(t.slots) {
			at = 0
		}
	}
	return &t.slots[at]
}

// widen makes room for x in the array, or gives the array up.
func (t *intTable) widen(x int64) {
	low, high := x, x
	for id, known := range t.keys {
		if uint32(id) != t.nullID {
			low, high = min(low, known), max(high, known)
		}
	}
	span := uint64(high - low)
	if span >= uint64(t.maxDirect/2) {
		t.rehash(2*len(t.keys) + 2)
		return
	}
	size := 2*int(span) + 256
	t.direct, t.base = memory.Make[uint32](size), low-int64(size/4) // wrapping around is harmless
	for id, known := range t.keys {
		if uint32(id) != t.nullID {
			t.direct[known-t.base] = uint32(id + 1)
		}
	}
}

func (t *intTable) find(v *column.Vector, ids []uint32, scratch *Scratch) {
	t.guess(v.Ints[:len(ids)], ids, scratch)
	for row := 0; row < len(ids) && t.slots != nil; row++ {
		if ids[row] == Missing {
			ids[row] = t.slot(v.Ints[row], scratch.hashes[row]).id - 1
		}
	}
	t.numberNulls(v, ids, false)
}

func (t *intTable) copyKeys(from, to int, out *column.Vector) {
	out.Resize(to - from)
	copy(out.Ints, t.keys[from:to])
	if id := int64(t.nullID); id >= int64(from) && id < int64(to) {
		out.SetNull(int(id) - from)
	}
}
