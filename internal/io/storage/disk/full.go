package disk

import (
	"errors"
	"runtime"
	"syscall"
)

// FullError is the failure of an operation for lack of room. Its text leaves the path out, as messages name files in the job's words.
type FullError struct {
	Path string
	Err  syscall.Errno
}

func (e *FullError) Error() string { return e.Err.Error() }
func (e *FullError) Unwrap() error { return e.Err }

func noteFull(path string, err error) error {
	const windowsDiskFull = 112
	number, _ := errors.AsType[syscall.Errno](err)
	if number == syscall.ENOSPC || number == syscall.EDQUOT || runtime.GOOS == "windows" && number == windowsDiskFull {
		return &FullError{path, number}
	}
	return err
}
