package shuffle

import (
	"encoding/binary"
	"runtime"
	"slices"

	"mrspec/internal/exec/key"
)

// An entry is five bytes of a record's key above the record's offset, so entries compare stably as numbers.
const (
	offsetBits = 24
	offsetMask = 1<<offsetBits - 1
	entryBytes = 5
)

// keyBytes returns the eight bytes of k from depth on as a number, padded with zeros.
func keyBytes(k []byte, depth int) uint64 {
	word := binary.BigEndian.Uint64(k[depth : depth+8])
	return word &^ (^uint64(0) >> (8 * uint(len(k)-depth)))
}

// sortEntries orders entries whose keys agree before depth. scratch is at least as long as entries.
func sortEntries(entries, scratch []uint64, data []byte, depth int) {
	first := keyOf(data[entries[0]&offsetMask:])
	shared := first[min(depth, len(first)):]
	for _, e := range entries[1:] {
		if len(shared) == 0 {
			break
		}
		shared = shared[:key.CommonPrefix(shared, keyOf(data[e&offsetMask:])[depth:])]
	}
	depth += len(shared)
	if depth >= len(first) {
		return // no key is a prefix of another, so all are equal
	}
	longest := 0
	for i, e := range entries {
		k := keyOf(data[e&offsetMask:])
		entries[i] = keyBytes(k, depth)&^offsetMask | e&offsetMask
		longest = max(longest, len(k))
	}
	sortNumbers(entries, scratch)
	depth += entryBytes
	if longest <= depth {
		return
	}
	for start, fetched := 0, 0; start < len(entries); {
		end := start + 1
		for end < len(entries) && entries[end]^entries[start] <= offsetMask {
			end++
		}
		if end-start > 1 {
			if end > fetched && len(entries) > cachedEntries {
				fetched = min(max(end, start+64), len(entries))
				fetch(entries[start:fetched], data)
			}
			sortEntries(entries[start:end], scratch, data, depth)
		}
		start = end
	}
}

// Up to this many entries, their records are taken to be in the cache still.
const cachedEntries = 4096

// fetch brings records into the cache together, where the work on each would wait for them one by one.
func fetch(entries []uint64, data []byte) {
	var sum byte
	for _, e := range entries {
		sum += data[e&offsetMask] + data[:cap(data)][e&offsetMask+key.Slack-1]
	}
	runtime.KeepAlive(sum)
}

// sortNumbers sorts entries that are in order of their offsets, from the lowest digit of the key up.
// Wider digits save a pass, but their counts cost more to set up.
func sortNumbers(entries, scratch []uint64) {
	switch {
	case len(entries) < 96:
		slices.Sort(entries)
	case len(entries) < 8192:
		var counts [5][256]uint32
		for _, e := range entries {
			counts[0][byte(e>>24)]++
			counts[1][byte(e>>32)]++
			counts[2][byte(e>>40)]++
			counts[3][byte(e>>48)]++
			counts[4][byte(e>>56)]++
		}
		sortDigits(entries, scratch, counts[0][:], counts[1][:], counts[2][:], counts[3][:], counts[4][:])
	default:
		var counts [4][1024]uint32
		for _, e := range entries {
			counts[0][e>>24%1024]++
			counts[1][e>>34%1024]++
			counts[2][e>>44%1024]++
			counts[3][e>>54]++
		}
		sortDigits(entries, scratch, counts[0][:], counts[1][:], counts[2][:], counts[3][:])
	}
}

// sortDigits takes, for each digit, how many entries have each of its values.
func sortDigits(entries, scratch []uint64, counts ...[]uint32) {
	from, to := entries, scratch[:len(entries)]
	for digit, next := range counts {
		shift := uint(offsetBits + digit*8*entryBytes/len(counts))
		if int(next[from[0]>>shift&uint64(len(next)-1)]) == len(from) {
			continue
		}
		total := uint32(0)
		for value, count := range next {
			next[value], total = total, total+count
		}
		scatter(to, from, next, shift)
		from, to = to, from
	}
	if &from[0] != &entries[0] {
		copy(entries, from)
	}
}

// scatter has a frame of its own, which keeps its loop in registers.
//
//go:noinline
func scatter(to, from []uint64, next []uint32, shift uint) {
	mask := uint64(len(next) - 1)
	_ = next[mask]
	for _, e := range from {
		place := &next[e>>(shift&63)&mask]
		at := *place
		*place, to[at] = at+1, e
	}
}
