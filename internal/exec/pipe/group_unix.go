//go:build unix

package pipe

import (
	"os"
	"syscall"
)

// killGroup ends a program and the processes that it has started.
func killGroup(leader *os.Process) error { return syscall.Kill(-leader.Pid, syscall.SIGKILL) }
