package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"mrspec/internal/base/diag"
)

// IsPassing reports whether err is a fault of a network, a server or a machine, which another try may not meet.
func IsPassing(err error) bool {
	var marked interface{ Passing() bool }
	errno, _ := errors.AsType[syscall.Errno](err)
	return errors.As(err, &marked) && marked.Passing() || slices.Contains([]syscall.Errno{
		syscall.EIO, syscall.ENOSPC, syscall.EDQUOT, syscall.EROFS, syscall.ESTALE, syscall.EMFILE, syscall.ENFILE, syscall.ENOMEM, syscall.EAGAIN,
		syscall.ETIMEDOUT, syscall.ECONNRESET, syscall.ECONNREFUSED, syscall.ENOTCONN, syscall.EHOSTDOWN, syscall.EHOSTUNREACH, syscall.ENETUNREACH,
	}, errno)
}

// Failure words err for a user, who knows the file by the path in the job.
// The paths that the system put into err are left out.
func Failure(verb, path string, err error) error {
	switch e := err.(type) { //nolint:errorlint // what wraps one of these has more to say
	case *fs.PathError:
		err = e.Err
	case *os.LinkError:
		err = e.Err
	}
	return fmt.Errorf("cannot %s %s: %w", verb, diag.Escape(path), err)
}
