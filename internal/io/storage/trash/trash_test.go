package trash

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/disk"
	"mrspec/internal/io/storage/disk/disktest"
	"mrspec/internal/io/storage/workspace"
)

var must = disktest.Must

// put replaces the folder out with one that holds content.
func put(t *testing.T, out, content string, period time.Duration) {
	t.Helper()
	stage, err := NewStage(t.Context(), out, period)
	must(t, err)
	disktest.Write(t, stage.New(), disktest.Tree{"part-00000": content})
	must(t, stage.Swap())
	must(t, stage.Close())
}

func restored(t *testing.T, out string) string {
	t.Helper()
	_, err := Restore(t.Context(), out)
	must(t, err)
	return disktest.Read(t, out)["part-00000"]
}

func TestListRestoreEmpty(t *testing.T) {
	name, alias := `结果 "1"`, "link"
	tree := disktest.Tree{alias: "-> " + name}
	if runtime.GOOS == "windows" { // which has no quotes in names, and links only by privilege
		name, alias, tree = "结果 One", "结果 ONE", nil
	}
	dir := disktest.New(t, tree)
	out := filepath.Join(dir, name)
	for _, content := range []string{"1", "22", "333"} {
		put(t, out, content, time.Hour)
	}
	entries := List()
	if len(entries) != 2 || entries[0].Size != 2 || entries[1].Size != 1 {
		t.Fatalf("got %+v", entries)
	}
	if e := entries[0]; e.Path != out || !e.Folder || e.Expires.Sub(e.Replaced) != time.Hour {
		t.Errorf("got %+v", e)
	}
	if first, second := restored(t, out+"/"), restored(t, filepath.Join(dir, alias)); first != "22" || second != "333" {
		t.Errorf("restoring twice gave %q and %q", first, second)
	}
	must(t, os.RemoveAll(out))
	if got := restored(t, out); got != "22" {
		t.Errorf("restoring a deleted output gave %q", got)
	}
	if n, err := Empty(t.Context()); n != 1 || err != nil || disk.Exists(workspace.Home(dir)) || len(indexFiles()) > 0 {
		t.Errorf("emptied %d: %v", n, err)
	}
	if _, err := Restore(t.Context(), out); !errors.Is(err, errNotInTrash) {
		t.Errorf("got %v", err)
	}
}

func TestPeriod(t *testing.T) {
	for _, period := range []time.Duration{0, time.Nanosecond} {
		dir := disktest.New(t, disktest.Tree{"out/part-00000": "old"})
		put(t, filepath.Join(dir, "out"), "new", period)
		if kept := disk.Exists(workspace.Home(dir)); kept != (period > 0) {
			t.Errorf("%v: kept is %v", period, kept)
		}
		Expire()
		if disk.Exists(workspace.Home(dir)) || len(indexFiles()) > 0 {
			t.Errorf("%v: did not expire", period)
		}
	}
}

func TestWithoutIndexInAMovedFolder(t *testing.T) {
	dir := disktest.New(t, disktest.Tree{"a/out/part-00000": "old", "file": ""})
	t.Setenv("XDG_STATE_HOME", filepath.Join(dir, "file"))
	put(t, filepath.Join(dir, "a", "out"), "new", time.Hour)
	must(t, os.Rename(filepath.Join(dir, "a"), filepath.Join(dir, "b")))
	t.Chdir(filepath.Join(dir, "b"))
	if entries := List(); len(entries) != 1 || restored(t, "out") != "old" {
		t.Errorf("got %+v", entries)
	}
}

func TestRestoreSparesUsersFiles(t *testing.T) {
	out := filepath.Join(disktest.New(t, disktest.Tree{"out/part-00000": "old"}), "out")
	put(t, out, "new", time.Hour)
	disktest.Write(t, out, disktest.Tree{"notes.md": "mine"})
	if _, err := Restore(t.Context(), out); !errors.Is(err, storage.ErrForeign) {
		t.Errorf("got %v", err)
	}
}

func TestOtherVersionsAreNotRead(t *testing.T) {
	out := filepath.Join(disktest.New(t, disktest.Tree{"out/part-00000": "old"}), "out")
	put(t, out, "new", time.Hour)
	disktest.Write(t, List()[0].dir, disktest.Tree{recordName: "mrspec trash version 2\npath \"out\"\nperiod 1\n"})
	if entries := List(); len(entries) > 0 {
		t.Errorf("got %+v", entries)
	}
}

func TestFailingRestoreLosesNoVersion(t *testing.T) {
	for n, more := 1, true; more; n++ {
		out := filepath.Join(disktest.New(t, disktest.Tree{"out/part-00000": "old"}), "out")
		put(t, out, "new", time.Hour)
		t.Chdir(filepath.Dir(out))
		more = disktest.FailAt(n, func() { _, _ = Restore(t.Context(), out) })
		versions := map[string]bool{disktest.Read(t, out)["part-00000"]: true}
		for _, e := range List() {
			versions[disktest.Read(t, e.dir)["old/part-00000"]] = true
		}
		if got := slices.Sorted(maps.Keys(versions)); !slices.Equal(got, []string{"new", "old"}) {
			t.Errorf("failing at %d left %q", n, got)
		}
	}
}
