package hashtable

import "mrspec/internal/base/memory"

// slots is an open-addressing index. A slot holds a key's hash above its number plus one, or 0 if it is free.
type slots []uint64

func slotOf(hash, id uint32) uint64 { return uint64(hash)<<32 | uint64(id+1) }

// withRoom returns slots that can take this many keys in all.
func (s slots) withRoom(keys int) slots {
	// A sparse table has few collisions to mispredict, which pays while it fits the cache.
	const cached = 1 << 15
	need := max(min(8*keys, cached), 2*keys, 2)
	if len(s) >= need {
		return s
	}
	size := max(len(s), 1)
	for size < need {
		size *= 2
	}
	grown, mask := slots(memory.Make[uint64](size)), uint32(size-1)
	for _, slot := range s {
		if slot == 0 {
			continue
		}
		at := uint32(slot>>32) & mask
		for grown[at] != 0 {
			at = (at + 1) & mask
		}
		grown[at] = slot
	}
	return grown
}
