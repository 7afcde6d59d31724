package memory

import "github.com/KimMachineGun/automemlimit/memlimit"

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
