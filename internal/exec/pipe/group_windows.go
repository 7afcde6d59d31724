package pipe

import (
	"os"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr { return nil }

// killGroup ends the program alone. The processes that it has started find their input closed.
func killGroup(leader *os.Process) error { return leader.Kill() }
