package workspace_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"mrspec/internal/io/storage/disk"
	"mrspec/internal/io/storage/disk/disktest"
	"mrspec/internal/io/storage/workspace"
)

var must = disktest.Must

func TestSweepSparesLiveRuns(t *testing.T) {
	dir := t.TempDir()
	live, err := workspace.NewScratch(t.Context(), filepath.Join(dir, "made", "too"))
	must(t, err)
	dead, err := workspace.NewScratch(t.Context(), filepath.Join(dir, "made", "too"))
	must(t, err)
	disktest.Write(t, dead.Dir, disktest.Tree{"spill": "rows"})
	dead.Abandon()

	workspace.SweepScratch(filepath.Join(dir, "made", "too"))
	if !disk.Exists(live.Dir) || disk.Exists(dead.Dir) {
		t.Errorf("live exists: %v, dead exists: %v", disk.Exists(live.Dir), disk.Exists(dead.Dir))
	}
	live.Remove()
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestLockExcludesWhileHomesComeAndGo(t *testing.T) {
	dir := t.TempDir()
	var holders atomic.Int64
	var runs sync.WaitGroup
	for range 8 {
		runs.Go(func() {
			for range 50 {
				unlock, err := workspace.Lock(t.Context(), dir)
				if err != nil {
					t.Error(err)
					return
				}
				if holders.Add(1) != 1 || !disk.Exists(workspace.Home(dir)) {
					t.Error("two runs hold the lock")
				}
				holders.Add(-1)
				unlock()
			}
		})
	}
	runs.Wait()
}

func TestWaitingForALockCanBeCancelled(t *testing.T) {
	dir := t.TempDir()
	unlock, err := workspace.Lock(t.Context(), dir)
	must(t, err)
	defer unlock()
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if _, err := workspace.Lock(ctx, dir); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestNothingIsSweptWithoutLocks(t *testing.T) {
	defer disk.SetHook(func(operation, _ string) error {
		if operation == "lock" {
			return errors.ErrUnsupported
		}
		return nil
	})()
	dir := t.TempDir()
	live, err := workspace.NewScratch(t.Context(), dir)
	must(t, err)
	defer live.Remove()
	workspace.SweepScratch(dir)
	if !disk.Exists(live.Dir) {
		t.Error("a live workspace was removed")
	}
}

func TestHomeIsNeverALink(t *testing.T) {
	dir := disktest.New(t, disktest.Tree{"mine/scratch-notes/f": "kept"})
	disktest.Symlink(t, "mine", workspace.Home(dir))
	if _, err := workspace.NewScratch(t.Context(), dir); err == nil || !disk.Exists(filepath.Join(dir, "mine/scratch-notes/f")) {
		t.Errorf("followed the link: %v", err)
	}
}
