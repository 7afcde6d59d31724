// Package disktest builds and reads small trees of files, and makes file operations fail.
package disktest

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"mrspec/internal/io/storage/disk"
	"mrspec/internal/io/storage/workspace"
)

// Tree maps relative paths to contents. The content "-> target" stands for a symbolic link.
type Tree = map[string]string

// New returns a temporary folder that holds tree, and moves mrspec's state to another.
func New(t testing.TB, tree Tree) string {
	t.Helper()
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	dir, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	Write(t, dir, tree)
	return dir
}

// Write adds tree to dir.
func Write(t testing.TB, dir string, tree Tree) {
	t.Helper()
	for name, content := range tree {
		path := filepath.Join(dir, name)
		Must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			Symlink(t, target, path)
		} else {
			Must(t, os.WriteFile(path, []byte(content), 0o666))
		}
	}
}

// Symlink makes a symbolic link, or skips the test on a Windows that makes none.
func Symlink(t testing.TB, target, path string) {
	t.Helper()
	err := os.Symlink(target, path)
	if runtime.GOOS == "windows" && !disk.Exists(path) { // Wine reports success
		t.Skip("this system makes no symbolic links")
	}
	Must(t, err)
}

// Read returns the files and links under dir, but for mrspec's own.
func Read(t testing.TB, dir string) Tree {
	t.Helper()
	tree := Tree{}
	Must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case workspace.IsHome(entry.Name()):
			return fs.SkipDir
		case entry.Type() == fs.ModeSymlink:
			tree[name], err = os.Readlink(filepath.Join(dir, name))
			tree[name] = "-> " + tree[name]
		case entry.Type().IsRegular():
			var content []byte
			content, err = os.ReadFile(filepath.Join(dir, name))
			tree[name] = string(content)
		}
		return err
	}))
	return tree
}

// FailAt calls run with the n-th file operation failing as on a full disk, counting from 1.
// It reports whether there were that many, so a loop over n can try them all.
func FailAt(n int, run func()) bool {
	var count atomic.Int64
	defer disk.SetHook(func(_, _ string) error {
		if count.Add(1) == int64(n) {
			return syscall.ENOSPC
		}
		return nil
	})()
	run()
	return count.Load() >= int64(n)
}

// Must ends the test if err is not nil.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
