package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

func tryLock(fd uintptr) (bool, error) {
	// A locked range cannot be read, so this one lies far beyond the content.
	beyond := windows.Overlapped{OffsetHigh: 1}
	err := windows.LockFileEx(windows.Handle(fd), windows.LOCKFILE_EXCLUSIVE_LOCK|windows.LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &beyond)
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return false, nil
	}
	return err == nil, err
}

func syncPath(path string) error {
	if info, err := os.Stat(path); err != nil || info.IsDir() { // folders cannot be synced
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	return f.Sync()
}

func inheritOwner(string, fs.FileInfo, fs.FileInfo) {}

// Owned reports whether the file belongs to this process's user.
func Owned(fs.FileInfo) bool { return true }

// SameDevice reports whether two folders may be on one file system.
func SameDevice(_, _ fs.FileInfo) bool { return true }

// Identity returns the same text for all the paths that lead to one file by symbolic links.
func Identity(path string, _ fs.FileInfo) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
