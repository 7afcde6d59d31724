//go:build unix

package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

func tryLock(fd uintptr) (bool, error) {
	err := syscall.Flock(int(fd), syscall.LOCK_EX|syscall.LOCK_NB)
	switch {
	case errors.Is(err, syscall.EWOULDBLOCK):
		return false, nil
	case errors.Is(err, syscall.ENOLCK):
		return false, errors.ErrUnsupported
	}
	return err == nil, err
}

func syncPath(path string) error {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrPermission) { // a folder that may be written but not listed
		return nil
	}
	if err != nil {
		return err
	}
	defer f.Close()
	if err := f.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil // the file system has no such thing
}

func patiently(operation func() error) func() error { return operation }

// IsBrokenPipe reports whether a write failed because nothing reads any more.
func IsBrokenPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }

func status(info fs.FileInfo) *syscall.Stat_t { return info.Sys().(*syscall.Stat_t) }

func inheritOwner(path string, info, old fs.FileInfo) {
	is, was := status(info), status(old)
	if (is.Uid != was.Uid || is.Gid != was.Gid) && os.Chown(path, int(was.Uid), int(was.Gid)) != nil {
		_ = os.Chown(path, -1, int(was.Gid)) // only root can give a file away, and only a member to a group
	}
}

// Owned reports whether the file belongs to this process's user.
func Owned(info fs.FileInfo) bool { return int(status(info).Uid) == os.Geteuid() }

// SameDevice reports whether two folders may be on one file system.
func SameDevice(a, b fs.FileInfo) bool { return status(a).Dev == status(b).Dev }

// Identity returns the same text for all the paths that lead to one file, by symbolic or hard links.
func Identity(path string, info fs.FileInfo) string {
	if s := status(info); s.Ino != 0 {
		return fmt.Sprintf("%d:%d", s.Dev, s.Ino)
	}
	return path // the file system does not number its files
}
