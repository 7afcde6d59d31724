package workspace

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mrspec/internal/io/storage/disk"
)

const (
	lockName    = "lock"
	scratchKind = "scratch-"
)

// Workspace is a folder that belongs to one run. The name "lock" in it is taken.
type Workspace struct {
	Dir string

	parent string // of the home
	lock   *disk.File
	made   []string
}

// NewScratch returns a workspace for temporary files under dir, by default the system's folder for those.
func NewScratch(ctx context.Context, dir string) (*Workspace, error) {
	SweepScratch(dir)
	return New(ctx, orTempDir(dir), scratchKind)
}

// SweepScratch removes what killed runs left of their NewScratch in dir. It is one system call if there is nothing.
func SweepScratch(dir string) {
	Sweep(orTempDir(dir), scratchKind, func(path string) { _ = disk.RemoveAll(path) })
}

func orTempDir(dir string) string {
	if dir == "" {
		return os.TempDir()
	}
	return dir
}

// New makes a workspace, whose name starts with kind, on the file system of dir. It makes dir too if need be.
func New(ctx context.Context, dir, kind string) (*Workspace, error) {
	w := &Workspace{Dir: filepath.Join(Home(dir), kind+rand.Text()), parent: dir}
	err := w.create(ctx)
	if errors.Is(err, fs.ErrNotExist) { // a failing run took back the folders that it had made
		err = w.create(ctx)
	}
	if err != nil {
		w.Remove()
		return nil, err
	}
	return w, nil
}

func (w *Workspace) create(ctx context.Context) error {
	made, err := disk.MkdirAll(w.parent, 0o777)
	w.made = append(w.made, made...)
	if err != nil {
		return err
	}
	// A sweep holds this lock too, so it never sees a workspace that has yet to be locked.
	unlock, err := Lock(ctx, w.parent)
	if err != nil {
		return err
	}
	defer unlock()
	if err := disk.Mkdir(w.Dir, 0o700); err != nil {
		return err
	}
	w.lock, err = disk.Open(filepath.Join(w.Dir, lockName), os.O_RDWR|os.O_CREATE)
	if err != nil {
		return err
	}
	if _, err := w.lock.TryLock(); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// Made returns the folders that New made on the way to the workspace, outermost first.
func (w *Workspace) Made() []string { return w.made }

// Abandon leaves the workspace to the next sweep.
func (w *Workspace) Abandon() {
	if w.lock != nil {
		w.lock.Close()
		w.lock = nil
	}
}

// Remove deletes the workspace, and the folders that were made for it if they are empty.
// What it cannot delete is left to the next sweep.
func (w *Workspace) Remove() {
	w.Abandon()
	_ = disk.RemoveAll(w.Dir)
	Tidy(w.parent, func() {}) // unlocking removes an empty home
	for _, dir := range slices.Backward(w.made) {
		_ = disk.Remove(dir)
	}
}

// Sweep calls dispose, under the lock of dir, for each workspace of this kind whose run has ended.
func Sweep(dir, kind string, dispose func(path string)) {
	Tidy(dir, func() {
		for _, path := range Abandoned(dir, kind) {
			dispose(path)
		}
	})
}

// Abandoned returns the workspaces of this kind whose runs have ended. The caller holds the lock of dir.
func Abandoned(dir, kind string) []string {
	return slices.DeleteFunc(Find(dir, kind), func(path string) bool { return !abandoned(path) })
}

// Find returns the paths in dir's home whose names start with kind.
func Find(dir, kind string) []string {
	home := Home(dir)
	if trust(home) != nil {
		return nil
	}
	entries, _ := os.ReadDir(home)
	var paths []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), kind) {
			paths = append(paths, filepath.Join(home, entry.Name()))
		}
	}
	return paths
}

// abandoned is false when in doubt, as on a file system without locks.
func abandoned(path string) bool {
	lock, err := disk.Open(filepath.Join(path, lockName), os.O_RDWR)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	defer lock.Close()
	locked, _ := lock.TryLock()
	return locked
}
