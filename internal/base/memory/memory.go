// Package memory shares out the bytes that a run may hold, and allocates its large arrays.
package memory

import (
	"sync/atomic"
	"unsafe"
)

// Budget is a number of bytes that goroutines take from and give back.
type Budget struct{ free atomic.Int64 }

// NewBudget returns a budget of that many bytes.
func NewBudget(bytes int64) *Budget {
	b := &Budget{}
	b.free.Store(bytes)
	return b
}

// Take takes the bytes if they are there.
func (b *Budget) Take(bytes int64) bool { return b.TakeAhead(bytes, 0) }

// TakeAhead is Take for a caller that is about to give some bytes back.
func (b *Budget) TakeAhead(bytes, givenBack int64) bool {
	if b.free.Add(-bytes) >= -givenBack {
		return true
	}
	b.Give(bytes)
	return false
}

// Give returns bytes that were taken.
func (b *Budget) Give(bytes int64) { b.free.Add(bytes) }

const hugePage = 2 << 20

// Make is make for arrays that may be large. Those get huge pages, which spares most page faults and TLB misses.
func Make[T any](n int) []T {
	values := make([]T, n)
	var one T
	if size := n * int(unsafe.Sizeof(one)); size >= 2*hugePage {
		adviseHugePages(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), size))
	}
	return values
}

// Grow returns s with room for n more elements, doubling its capacity if it has to move.
func Grow[T any](s []T, n int) []T {
	if cap(s)-len(s) >= n {
		return s
	}
	grown := Make[T](max(2*cap(s), len(s)+n))
	return grown[:copy(grown, s)]
}
