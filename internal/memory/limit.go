package memory

import (
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Default returns half of what the machine, or the process's cgroup, allows.
func Default() int64 {
	const unknown = 4 << 30
	allowed, err := memlimit.FromSystem()
	if err != nil {
		allowed = unknown
	}
	if limit, err := memlimit.FromCgroup(); err == nil {
		allowed = min(allowed, limit)
	}
	return int64(allowed / 2)
}

// Process returns the limit that the runtime is held to, by --memory or GOMEMLIMIT. Without one it is the largest int64.
// It serves for refusing what cannot spill, before a run and its budget exist.
func Process() int64 { return debug.SetMemoryLimit(-1) }
