package commit

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/disk"
	"mrspec/internal/io/storage/disk/disktest"
	"mrspec/internal/io/storage/trash"
	"mrspec/internal/io/storage/workspace"
	"mrspec/internal/plan"
)

var keepsTrash = Options{TrashPeriod: time.Hour}

// asIfLarge has every folder count as one whose files are too many to link.
func asIfLarge(t *testing.T) {
	usual := fewFiles
	fewFiles = 0
	t.Cleanup(func() { fewFiles = usual })
}

// shops returns an output with a file for each "day/shop=content".
func shops(partitions string) tree {
	files := tree{"out/" + storage.SuccessFile: ""}
	for _, p := range strings.Fields(partitions) {
		files[fmt.Sprintf("out/d=%c/s=%c/part-00000", p[0], p[2])] = p[4:]
	}
	return files
}

func replaceShops(ctx context.Context, dir string, kind Kind, scope Scope, partitions string) error {
	d := Destination{Path: plan.Path{Dir: dir, Text: "out/"}, Kind: kind, PartitionBy: []string{"d", "s"}, Scope: scope}
	tx, err := Begin(ctx, []Destination{d}, nil, keepsTrash)
	if err != nil {
		return err
	}
	defer tx.Abort()
	for name, content := range shops(partitions) {
		if name := strings.TrimPrefix(name, "out/"); name != storage.SuccessFile {
			if err := writeAll(tx.Target(0).Create, name, content); err != nil {
				return err
			}
		}
	}
	return tx.Commit()
}

const oldShops = "1/a=old 1/b=old 2/a=old 3/a=old"

var day2 = Scope{{{Column: "d", Value: "2"}}}

var shopChanges = []struct {
	name          string
	kind          Kind
	scope         Scope
	written, want string
}{
	{"one", Partitions, nil, "1/a=new", "1/a=new 1/b=old 2/a=old 3/a=old"},
	{"none", GuardedFolder, nil, oldShops, oldShops},
	{"added", Partitions, nil, "4/a=new 4/b=new", oldShops + " 4/a=new 4/b=new"},
	{"removed", Partitions, day2, "", "1/a=old 1/b=old 3/a=old"},
	{"siblings", Partitions, nil, "1/a=new 1/c=new", "1/a=new 1/b=old 1/c=new 2/a=old 3/a=old"},
	{"scattered", Folder, nil, "1/a=new 1/b=old 3/a=longer 4/a=new", "1/a=new 1/b=old 3/a=longer 4/a=new"},
}

func TestOnlyChangedPartitionsAreReplaced(t *testing.T) {
	for _, large := range []bool{false, true} {
		for _, c := range shopChanges {
			t.Run(fmt.Sprint(c.name, large), func(t *testing.T) {
				if large {
					asIfLarge(t)
				}
				dir := disktest.New(t, shops(oldShops))
				staying := filepath.Join(dir, "out/d=1/s=b/part-00000")
				was, _ := disk.StampOf(staying)
				must(t, replaceShops(t.Context(), dir, c.kind, c.scope, c.written))
				expect(t, disktest.Read(t, dir), shops(c.want))
				if is, _ := disk.StampOf(staying); is.Number != was.Number || is.Modified != was.Modified || large && is != was {
					t.Errorf("a partition that stays went from %v to %v", was, is)
				}
				if c.name == "removed" && disk.Exists(filepath.Join(dir, "out/d=2")) {
					t.Error("an empty folder is left")
				}
				for _, want := range []string{oldShops, c.want} {
					_, err := trash.Restore(t.Context(), filepath.Join(dir, "out"))
					must(t, err)
					expect(t, disktest.Read(t, dir), shops(want))
				}
			})
		}
	}
}

func TestReplacingInALargeFolder(t *testing.T) {
	asIfLarge(t)
	TestReplacing(t)
}

// A run that dies is one whose every further operation fails.
func TestFailureAndDeathAtEachOperationOfAPatch(t *testing.T) {
	asIfLarge(t)
	for _, c := range shopChanges {
		for _, way := range []struct {
			lacks string
			dies  bool
		}{{"nothing", false}, {"nothing", true}, {"exchange", false}, {"exchange", true}} {
			dies := way.dies
			for n, more := 1, true; more; n++ {
				t.Run(fmt.Sprint(c.name, way, strconv.Itoa(n)), func(t *testing.T) {
					dir := disktest.New(t, shops(oldShops))
					hook, reached := interfere(way.lacks, n, func() error { return syscall.EIO })
					restore := disk.SetHook(func(operation, path string) error {
						if dies && reached() {
							return syscall.EIO
						}
						if operation == "write" && filepath.Base(path) == "part-00000" || operation == "sync" {
							return nil // which only makes the test longer
						}
						return hook(operation, path)
					})
					err := replaceShops(t.Context(), dir, c.kind, c.scope, c.written)
					restore()
					more = reached()
					is := func(partitions string) bool { return maps.Equal(disktest.Read(t, dir), shops(partitions)) }
					whole := func() bool { return is(c.want) && (err == nil || dies) || is(oldShops) && err != nil }
					if _, unfinished := os.Stat(filepath.Join(dir, "out", storage.UnfinishedFile)); !whole() && (!dies || unfinished != nil) {
						t.Fatalf("%v left %q", err, disktest.Read(t, dir))
					}
					stage, failure := trash.NewStage(t.Context(), filepath.Join(dir, "other"), 0)
					must(t, failure)
					must(t, stage.Close())
					if left := workspace.Find(dir, "stage-"); !whole() || len(left) > 0 {
						t.Fatalf("after %v, the next run left %q and %v", err, disktest.Read(t, dir), left)
					}
				})
			}
		}
	}
}

func TestDraftsSkipTheTrash(t *testing.T) {
	dir, ctx := disktest.New(t, shops(oldShops)), WithDrafts(t.Context())
	for i, c := range []struct {
		written string
		entries int
	}{{"1/a=1", 1}, {"1/a=2", 1}, {"1/a=2", 1}, {"1/a=3 2/a=3", 2}, {"1/a=4 2/a=4", 2}, {"1/a=5", 3}} {
		if c.written == "1/a=5" {
			disktest.Write(t, dir, tree{"out/d=1/s=a/part-00000": "by the user"})
		}
		must(t, replaceShops(ctx, dir, Partitions, nil, c.written))
		if entries := workspace.Find(dir, "trash-"); len(entries) != c.entries {
			t.Errorf("run %d leaves %d entries", i, len(entries))
		}
	}
}
