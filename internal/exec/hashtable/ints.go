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
	slots     slots // nil while direct serves
}

func newIntTable(spare int) *intTable {
	return &intTable{nullID: Missing, maxDirect: min(spare/4, 1<<24)}
}

func (t *intTable) size() int { return 8*len(t.keys) + 4*len(t.direct) + 8*len(t.slots) }

func (t *intTable) reset() {
	clear(t.direct)
	clear(t.slots)
	t.keys, t.nullID = t.keys[:0], Missing
}

func hashInt(x int64) uint32 { return uint32(mix(mix(uint64(x)^seeds[0], seeds[2]|1), oddConstant)) }

func (t *intTable) insert(v *column.Vector, ids []uint32) {
	t.keys = memory.Grow(t.keys, len(ids))
	values := v.Ints[:len(ids)]
	if len(v.Nulls) == 0 && t.slots == nil {
		// Reading first lets the cache misses overlap; the rows that are left are new or out of range.
		direct, base := t.direct, t.base
		for row, x := range values {
			ids[row] = Missing
			if at := uint64(x - base); at < uint64(len(direct)) {
				ids[row] = direct[at] - 1
			}
		}
		for row, id := range ids {
			if id == Missing {
				ids[row] = t.add(values[row])
			}
		}
		return
	}
	for row, x := range values {
		if !v.IsNull(row) {
			ids[row] = t.add(x)
			continue
		}
		if t.nullID == Missing {
			t.nullID = t.number(0)
		}
		ids[row] = t.nullID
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
	hash := hashInt(x)
	slot := t.slot(x, hash)
	if *slot != 0 {
		return uint32(*slot) - 1
	}
	id := t.number(x)
	*slot = slotOf(hash, id)
	t.slots = t.slots.withRoom(len(t.keys))
	return id
}

// slot returns the slot that holds x, or the free one where it belongs.
func (t *intTable) slot(x int64, hash uint32) *uint64 {
	mask := uint32(len(t.slots) - 1)
	for at := hash & mask; ; at = (at + 1) & mask {
		if slot := t.slots[at]; slot == 0 || uint32(slot>>32) == hash && t.keys[uint32(slot)-1] == x {
			return &t.slots[at]
		}
	}
}

// widen makes room for x in the array, or gives the array up.
func (t *intTable) widen(x int64) {
	low, high := x, x
	for id, known := range t.keys {
		if uint32(id) != t.nullID {
			low, high = min(low, known), max(high, known)
		}
	}
	if span := uint64(high - low); span < uint64(t.maxDirect/2) {
		size := 2*int(span) + 256
		t.direct, t.base = memory.Make[uint32](size), low-int64(size/4) // wrapping around is harmless
	} else {
		t.direct, t.slots = nil, t.slots.withRoom(len(t.keys)+1)
	}
	for id, known := range t.keys {
		switch {
		case uint32(id) == t.nullID:
		case t.slots == nil:
			t.direct[known-t.base] = uint32(id + 1)
		default:
			hash := hashInt(known)
			*t.slot(known, hash) = slotOf(hash, uint32(id))
		}
	}
}

func (t *intTable) find(v *column.Vector, ids []uint32) {
	for row, x := range v.Ints[:len(ids)] {
		switch at := uint64(x - t.base); {
		case v.IsNull(row):
			ids[row] = t.nullID
		case at < uint64(len(t.direct)):
			ids[row] = t.direct[at] - 1
		case t.slots != nil:
			ids[row] = uint32(*t.slot(x, hashInt(x))) - 1
		default:
			ids[row] = Missing
		}
	}
}

func (t *intTable) copyKeys(from, to int, out *column.Vector) {
	out.Resize(to - from)
	copy(out.Ints, t.keys[from:to])
	if id := int64(t.nullID); id >= int64(from) && id < int64(to) {
		out.SetNull(int(id) - from)
	}
}
