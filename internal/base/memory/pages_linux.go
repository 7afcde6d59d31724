package memory

import "golang.org/x/sys/unix"

// Large allocations start on a page boundary, as madvise needs. It is only advice, so a refusal does not matter.
func adviseHugePages(region []byte) { _ = unix.Madvise(region, unix.MADV_HUGEPAGE) }
