// Package disk has the file operations that differ between systems, and lets tests make any operation fail.
package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
)

// A Hook runs before each operation, on any goroutine. If it returns an error, the operation fails with that.
type Hook func(operation, path string) error

var hook atomic.Pointer[Hook]

// SetHook installs h for the whole process, until restore is called. It is for tests.
func SetHook(h Hook) (restore func()) {
	before := hook.Swap(&h)
	return func() { hook.Store(before) }
}

func do(operation, path string, f func() error) error {
	if h := hook.Load(); h != nil {
		if err := (*h)(operation, path); err != nil {
			return noteFull(path, &fs.PathError{Op: operation, Path: path, Err: err})
		}
	}
	return noteFull(path, f())
}

// Mkdir is os.Mkdir.
func Mkdir(path string, mode fs.FileMode) error {
	return do("mkdir", path, patiently(func() error { return os.Mkdir(path, mode) }))
}

// MkdirAll makes path and its missing parents. It returns those that it made, outermost first, even if it fails.
func MkdirAll(path string, mode fs.FileMode) (made []string, err error) {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
		return nil, err
	}
	made, err = MkdirAll(filepath.Dir(path), mode)
	if err != nil {
		return made, err
	}
	err = Mkdir(path, mode)
	if err == nil {
		return append(made, path), nil
	}
	if _, statErr := os.Stat(path); statErr == nil { // someone else was quicker
		err = nil
	}
	return made, err
}

// Rename is os.Rename.
func Rename(from, to string) error {
	return do("rename", to, patiently(func() error { return os.Rename(from, to) }))
}

// Exchange swaps two files or folders in one step. Where that cannot be done, its error is errors.ErrUnsupported.
func Exchange(a, b string) error {
	return do("exchange", b, func() error { return exchange(a, b) })
}

// Link is os.Link.
func Link(from, to string) error {
	return do("link", to, func() error { return os.Link(from, to) })
}

// Remove is os.Remove.
func Remove(path string) error {
	return do("remove", path, func() error { return os.Remove(path) })
}

// RemoveAll is os.RemoveAll, but is not stopped by read-only folders.
func RemoveAll(path string) error {
	return do("remove", path, func() error {
		if err := os.RemoveAll(path); !errors.Is(err, fs.ErrPermission) {
			return err
		}
		_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				_ = os.Chmod(path, 0o700) // the second attempt reports what is still in the way
			}
			return nil
		})
		return os.RemoveAll(path)
	})
}

// Exists reports whether something is at path, if only a broken link.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// SameFile is os.SameFile, which on Windows takes all pipes and devices for one.
func SameFile(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && (runtime.GOOS != "windows" || a.Mode().IsRegular() || a.IsDir())
}

// Inherit gives path the permissions of old, and its owner and group as far as the user may.
func Inherit(path string, old fs.FileInfo) error {
	return do("chmod", path, func() error {
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		inheritOwner(path, info, old)
		if info.Mode() == old.Mode() { // some file systems have one mode for all, and refuse chmod
			return nil
		}
		return os.Chmod(path, old.Mode())
	})
}

// Sync returns once a file's content, or a folder's list of names, is on the disk.
func Sync(path string) error {
	return do("sync", path, func() error { return syncPath(path) })
}
