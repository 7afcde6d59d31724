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

// reserve makes room for all of v. The array may then have a few entries for each key, as the slots would.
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
		t.slots = t.slots.withRoom(len(v.Ints))
	}
}

func (t *intTable) insert(v *column.Vector, ids []uint32, scratch *Scratch) {
	t.keys = memory.Grow(t.keys, len(ids))
	values := v.Ints[:len(ids)]
	t.guess(values, ids, scratch)
	if len(v.Nulls) == 0 {
		for row, id := range ids {
			if id != Missing {
				continue
			}
			// A new key in the array is too common for a call.
			x := values[row]
			if at := uint64(x - t.base); at >= uint64(len(t.direct)) {
				ids[row] = t.add(x)
			} else if t.direct[at] == 0 {
				ids[row] = t.number(x)
				t.direct[at] = ids[row] + 1
			} else {
				ids[row] = t.direct[at] - 1
			}
		}
		return
	}
	for row, x := range values {
		switch {
		case v.Nulls[row] && t.nullID == Missing:
			t.nullID = t.number(0)
			ids[row] = t.nullID
		case v.Nulls[row]:
			ids[row] = t.nullID
		case ids[row] == Missing:
			ids[row] = t.add(x)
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
	slots, mask, hashes := t.slots, uint32(len(t.slots)-1), scratch.hashes[:len(values)]
	for row, x := range values {
		hashes[row] = hashInt(x)
	}
	for row, hash := range hashes {
		slot := slots[hash&mask]
		ids[row] = (uint32(slot) - 1) | -uint32(column.BoolInt(uint32(slot>>32) != hash)) // all ones is Missing
	}
	keys := t.keys
	for row := 0; row < len(ids) && len(keys) > 0; row++ {
		ids[row] |= -uint32(column.BoolInt(keys[min(ids[row], uint32(len(keys)-1))] != values[row]))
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

func (t *intTable) find(v *column.Vector, ids []uint32, scratch *Scratch) {
	t.guess(v.Ints[:len(ids)], ids, scratch)
	for row := 0; row < len(ids) && t.slots != nil; row++ {
		if ids[row] == Missing {
			ids[row] = uint32(*t.slot(v.Ints[row], scratch.hashes[row])) - 1
		}
	}
	for row, isNull := range v.Nulls[:min(len(v.Nulls), len(ids))] {
		if isNull {
			ids[row] = t.nullID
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
