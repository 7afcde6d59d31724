package commit

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"mrspec/internal/io/storage/disk"
	"mrspec/internal/io/storage/disk/disktest"
	"mrspec/internal/io/storage/trash"
	"mrspec/internal/io/storage/workspace"
)

// lacking lists, for kinds of file system, the operations that they do not have.
var lacking = []string{"nothing", "exchange", "exchange link"}

// interfere is a hook that takes away operations, and calls fault in place of the n-th of the others.
func interfere(lacks string, n int, fault func() error) (hook disk.Hook, reached func() bool) {
	var count atomic.Int64
	return func(operation, _ string) error {
		if slices.Contains(strings.Fields(lacks), operation) {
			return errors.ErrUnsupported
		}
		if lacks != "nothing" && operation != "rename" && operation != "link" {
			return nil // the rest is the same on every file system
		}
		if count.Add(1) == int64(n) {
			return fault()
		}
		return nil
	}, func() bool { return count.Load() >= int64(n) }
}

// expectSwept lets the next run clean up, and looks for what it missed.
func expectSwept(t *testing.T, dir string) {
	t.Helper()
	tx, err := write(t.Context(), dir, Options{}, nil, job...)
	must(t, err)
	tx.Abort()
	for _, folder := range []string{"", "sub", "x/y"} {
		if left := workspace.Find(filepath.Join(dir, folder), "stage-"); len(left) > 0 {
			t.Errorf("left %v", left)
		}
	}
}

func TestFailureAtEachOperation(t *testing.T) {
	for _, lacks := range lacking {
		for n, more := 1, true; more; n++ {
			t.Run(lacks+"/"+strconv.Itoa(n), func(t *testing.T) {
				dir := disktest.New(t, before)
				hook, reached := interfere(lacks, n, func() error { return syscall.ENOSPC })
				restore := disk.SetHook(hook)
				err := run(dir, Options{TrashPeriod: time.Hour}, job...)
				restore()
				more = reached()

				want := after
				if err != nil {
					want = before
					if !more || !errors.Is(err, syscall.ENOSPC) || strings.Contains(err.Error(), dir) {
						t.Errorf("got %v", err)
					}
				}
				expect(t, disktest.Read(t, dir), want)
				expectSwept(t, dir)
				expect(t, disktest.Read(t, dir), want)
				if kept := len(workspace.Find(dir, "trash-")) + len(workspace.Find(dir+"/sub", "trash-")); err == nil && kept != 3 {
					t.Errorf("the trash has %d entries", kept)
				}
			})
		}
	}
}

func TestFailedRollbackKeepsTheOldVersion(t *testing.T) {
	dir := disktest.New(t, tree{"a": "old", "b": "old"})
	exchanges := 0
	restore := disk.SetHook(func(operation, _ string) error {
		if operation != "exchange" {
			return nil
		}
		exchanges++
		if exchanges > 1 {
			return syscall.EIO
		}
		return nil
	})
	err := run(dir, Options{}, file("a", "new"), file("b", "new"))
	restore()
	if err == nil {
		t.Skip("this system cannot exchange files")
	}
	if !strings.Contains(err.Error(), "cannot put back a") {
		t.Errorf("got %v", err)
	}
	_, err = trash.Restore(t.Context(), filepath.Join(dir, "a"))
	must(t, err)
	expect(t, disktest.Read(t, dir), tree{"a": "old", "b": "old"})
}

const killed = 9

// TestMain lets the test binary stand in for a run that dies at a given operation, with no chance to clean up.
func TestMain(m *testing.M) {
	n, err := strconv.Atoi(os.Getenv("DIE_AT"))
	if err != nil {
		os.Exit(m.Run())
	}
	hook, _ := interfere(os.Getenv("LACKS"), n, func() error { os.Exit(killed); return nil })
	disk.SetHook(hook)
	if run(".", Options{TrashPeriod: time.Hour}, job...) != nil {
		os.Exit(1)
	}
}

func TestDeathAtEachOperation(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	for _, lacks := range lacking[:2] {
		for n, more := 1, true; more; n++ {
			t.Run(lacks+"/"+strconv.Itoa(n), func(t *testing.T) {
				dir := disktest.New(t, before)
				cmd := exec.Command(self)
				cmd.Dir, cmd.Env = dir, append(os.Environ(), "DIE_AT="+strconv.Itoa(n), "LACKS="+lacks)
				err := cmd.Run()
				more = cmd.ProcessState.ExitCode() == killed
				if !more {
					must(t, err)
				}
				if lacks == "nothing" && runtime.GOOS != "windows" { // which cannot exchange
					expectWhole(t, dir)
				}
				expectSwept(t, dir)
				expectWhole(t, dir)
			})
		}
	}
}

// expectWhole accepts the old or the new version of each output.
func expectWhole(t *testing.T, dir string) {
	t.Helper()
	files := disktest.Read(t, dir)
	for _, o := range job {
		only := func(all tree) tree {
			all = maps.Clone(all)
			maps.DeleteFunc(all, func(name, _ string) bool { return !strings.HasPrefix(name, o.destination("").Path.Text) })
			return all
		}
		if got := only(files); !maps.Equal(got, only(before)) && !maps.Equal(got, only(after)) {
			t.Errorf("%s holds %q", o.path, got)
		}
	}
}
