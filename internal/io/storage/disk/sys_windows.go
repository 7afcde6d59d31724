package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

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

// Windows says that access is denied also for a file that is open or being deleted.
var errInUse = fmt.Errorf("%w; if a program such as Excel has it, or a file in it, open, close that and run again", fs.ErrPermission)

// patiently repeats an operation for two seconds, to outlast other runs and the virus scanners that open each new file.
func patiently(operation func() error) func() error {
	return func() error {
		for pause := time.Millisecond; ; pause *= 2 {
			err := operation()
			if !errors.Is(err, windows.ERROR_ACCESS_DENIED) && !errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
				return err
			}
			if pause > time.Second {
				return errInUse
			}
			time.Sleep(pause)
		}
	}
}

// IsBrokenPipe reports whether a write failed because nothing reads any more.
func IsBrokenPipe(err error) bool {
	return errors.Is(err, windows.ERROR_BROKEN_PIPE) || errors.Is(err, windows.ERROR_NO_DATA) || errors.Is(err, windows.ERROR_PIPE_NOT_CONNECTED)
}

func inheritOwner(string, fs.FileInfo, fs.FileInfo) {}

// Owned reports whether the file belongs to this process's user.
func Owned(fs.FileInfo) bool { return true }

// SameDevice reports whether two folders may be on one file system.
func SameDevice(_, _ fs.FileInfo) bool { return true }

// Identity returns the same text for all the paths that lead to one file, by symbolic or hard links.
// Some file systems give several files one number, so that counts only where they tell of hard links.
func Identity(path string, _ fs.FileInfo) string {
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		var info windows.ByHandleFileInformation
		if windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &info) == nil && info.NumberOfLinks > 1 {
			return fmt.Sprintf("%d:%d:%d", info.VolumeSerialNumber, info.FileIndexHigh, info.FileIndexLow)
		}
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
