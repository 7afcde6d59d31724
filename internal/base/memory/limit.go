package memory

import (
	"context"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Default returns half of what the machine, or the process's cgroup, allows.
func Default() int64 { return halfOfAllowed() }

var halfOfAllowed = sync.OnceValue(func() int64 {
	const unknown = 4 << 30
	allowed, err := memlimit.FromSystem()
	if err != nil {
		allowed = unknown
	}
	if limit, err := memlimit.FromCgroup(); err == nil {
		allowed = min(allowed, limit)
	}
	return int64(allowed / 2)
})

// programText is the part of a process that the garbage collector does not count.
const programText = 28 << 20

// Under a roomy limit, a small heap may grow by so many percent between collections, and a tiny job needs none.
const roomy, roomyPercent = 1 << 30, 400

// HoldProcess holds the whole process to a limit.
func HoldProcess(limit int64) {
	debug.SetMemoryLimit(limit - programText)
	held.Store(true)
	if limit >= roomy {
		debug.SetGCPercent(roomyPercent)
	}
}

var held atomic.Bool

type limitKey struct{}

// WithLimit returns the context for work that may hold this many bytes. Each run in a process has its own.
func WithLimit(ctx context.Context, limit int64) context.Context {
	return context.WithValue(ctx, limitKey{}, limit)
}

// Limit returns the limit of WithLimit, or else that of the process, which is huge if there is none.
// It serves for refusing what cannot spill.
func Limit(ctx context.Context) int64 {
	if limit, ok := ctx.Value(limitKey{}).(int64); ok {
		return limit
	}
	return Process()
}

// Process returns the limit of HoldProcess.
func Process() int64 { return min(debug.SetMemoryLimit(-1), math.MaxInt64-programText) + programText }

// ExpectInput suits a process that HoldProcess holds to a run over so many bytes. A Go program's heap is left alone.
func ExpectInput(bytes int64) {
	const worthPreparing = 4 << 20
	if held.Load() && bytes >= worthPreparing {
		prepareHeap()
	}
}

// prepareHeap maps a stretch of the heap for huge pages and frees it again, which spares most page faults.
var prepareHeap = sync.OnceFunc(func() {
	const stretch = 256 << 20
	if Process() < roomy {
		return
	}
	var untouched strings.Builder // make might clear the memory, and so use it all
	untouched.Grow(stretch)
	untouched.WriteByte(0)
	adviseHugePages(unsafe.Slice(unsafe.StringData(untouched.String()), stretch))
	runtime.GC()
	paceCollections()
})

// paceCollections sets, after each collection, how far the heap may grow before the next. A large heap is
// mostly arrays without pointers, so collecting it costs less than faulting in the pages of a larger one.
func paceCollections() {
	const room, leastPercent = 200 << 20, 50
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(min(max(int(100*room/max(live[0].Value.Uint64(), 1)), leastPercent), roomyPercent))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollections() }, struct{}{})
}
