// Package workspace gives a run folders of its own, and removes those of runs that were killed.
//
// All that mrspec keeps in a folder of the user's is in one hidden subfolder, the home, which exists only
// while it holds something. A workspace in it is alive as long as a process holds the workspace's lock.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/storage/disk"
)

const (
	homePrefix = ".mrspec-"
	// homeLock is what runs lock to take turns in a home. It also keeps the home out of git's sight.
	homeLock     = ".gitignore"
	ignoreAll    = "*\n"
	maxLockPause = 50 * time.Millisecond
	// tidyPatience is how long cleaning waits for a busy home, which can as well be cleaned later.
	tidyPatience = 200 * time.Millisecond
)

// Home returns the path of the user's home in dir. Each user has one, because it is private.
func Home(dir string) string {
	return filepath.Join(dir, homePrefix+strconv.Itoa(max(os.Geteuid(), 0)))
}

// IsHome reports whether a folder of this name is some user's home.
func IsHome(name string) bool {
	user, ok := strings.CutPrefix(name, homePrefix)
	return ok && user != "" && strings.Trim(user, "0123456789") == ""
}

// Lock waits until no other run of this user is changing dir or its home, and keeps them out until unlock.
func Lock(ctx context.Context, dir string) (unlock func(), err error) {
	home := Home(dir)
	for pause := time.Millisecond; ; pause = min(2*pause, maxLockPause) {
		lock, err := tryLockHome(home)
		if err != nil {
			return nil, err
		}
		if lock != nil {
			return func() { release(home, lock) }, nil
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
		}
	}
}

// Tidy calls clean under the lock of dir, unless dir has no home or stays busy.
func Tidy(dir string, clean func()) {
	if !disk.Exists(Home(dir)) {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), tidyPatience)
	defer cancel()
	if unlock, err := Lock(ctx, dir); err == nil {
		defer unlock()
		clean()
	}
}

// Settle makes the home in dir, with an empty file of this name that keeps it there.
func Settle(dir, marker string) error {
	home := Home(dir)
	path := filepath.Join(home, marker)
	if ignored, err := os.Stat(filepath.Join(home, homeLock)); err == nil && ignored.Size() > 0 && disk.Exists(path) {
		return trust(home)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*tidyPatience)
	defer cancel()
	unlock, err := Lock(ctx, dir)
	if err != nil {
		return err
	}
	defer unlock()
	return disk.WriteFile(path, "")
}

// tryLockHome returns nil if another run has the lock, or has just removed the home.
func tryLockHome(home string) (*disk.File, error) {
	if err := disk.Mkdir(home, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	lock, err := openHomeLock(home)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	held, err := hold(lock, filepath.Join(home, homeLock))
	switch {
	case !held:
		lock.Close()
	case err != nil:
		release(home, lock)
	default:
		return lock, nil
	}
	return nil, err
}

func openHomeLock(home string) (*disk.File, error) {
	if err := trust(home); err != nil {
		return nil, err
	}
	return disk.Open(filepath.Join(home, homeLock), os.O_RDWR|os.O_CREATE)
}

// trust fails if home is not a folder, or if someone else has made it in a public place such as /tmp.
// Elsewhere the owner says little, because network file systems map users.
func trust(home string) error {
	info, err := os.Lstat(home)
	if err != nil {
		return err
	}
	parent, err := os.Stat(filepath.Dir(home))
	if err != nil {
		return err
	}
	if !info.IsDir() || parent.Mode()&fs.ModeSticky != 0 && !disk.Owned(info) {
		return fmt.Errorf("%s is not a folder of yours; remove it, or use another place", diag.Escape(home))
	}
	return nil
}

// hold takes the lock, and makes sure that its last holder did not remove it from path.
func hold(lock *disk.File, path string) (bool, error) {
	if locked, err := lock.TryLock(); !locked && !errors.Is(err, errors.ErrUnsupported) {
		return false, err
	}
	held, err := lock.Stat()
	if err != nil {
		return false, err
	}
	if current, _ := os.Stat(path); !os.SameFile(held, current) {
		return false, nil
	}
	if held.Size() == 0 {
		_, err = lock.Write([]byte(ignoreAll))
	}
	return true, err
}

func release(home string, lock *disk.File) {
	if runtime.GOOS == "windows" { // which removes no open file, and so none that another run has locked
		lock.Close()
	} else {
		defer lock.Close()
	}
	dir, err := os.Open(home)
	if err != nil {
		return
	}
	names, _ := dir.Readdirnames(2)
	dir.Close()
	if len(names) == 1 && names[0] == homeLock {
		_ = disk.Remove(filepath.Join(home, homeLock))
		_ = disk.Remove(home) // fails if another run has come in since
	}
}
