package commit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/disk"
	"mrspec/internal/io/storage/disk/disktest"
	"mrspec/internal/io/storage/trash"
	"mrspec/internal/plan"
)

type tree = disktest.Tree

var must = disktest.Must

// output is a destination and its files. A final "/" makes a folder, and "/+" one that is partitioned by k.
type output struct {
	path  string
	files tree
}

func file(path, content string) output { return output{path, tree{"": content}} }

func (o output) destination(dir string) Destination {
	text, partitions := strings.CutSuffix(o.path, "+")
	d := Destination{Path: plan.Path{Dir: dir, Text: text}}
	if partitions {
		d.Kind, d.PartitionBy = Partitions, []string{"k"}
	} else if strings.HasSuffix(text, "/") {
		d.Kind = Folder
	}
	return d
}

// write begins a transaction and writes each file.
func write(ctx context.Context, dir string, options Options, inputs []storage.File, outputs ...output) (*Transaction, error) {
	var destinations []Destination
	for _, o := range outputs {
		destinations = append(destinations, o.destination(dir))
	}
	tx, err := Begin(ctx, destinations, []*storage.Listing{storage.ListingOf(inputs...)}, options)
	if err != nil {
		return nil, err
	}
	for i, o := range outputs {
		for _, name := range slices.Sorted(maps.Keys(o.files)) {
			if err := writeAll(tx.Target(i).Create, name, o.files[name]); err != nil {
				tx.Abort()
				return nil, err
			}
		}
	}
	return tx, nil
}

func writeAll(open func(string) (io.WriteCloser, error), name, content string) error {
	w, err := open(name)
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, content)
	return errors.Join(err, w.Close())
}

func run(dir string, options Options, outputs ...output) error {
	tx, err := write(context.Background(), dir, options, nil, outputs...)
	if err != nil {
		return err
	}
	return tx.Commit()
}

func expect(t *testing.T, got, want tree) {
	t.Helper()
	if !maps.Equal(got, want) {
		t.Errorf("got  %.200q\nwant %.200q", got, want)
	}
}

func expectNames(t *testing.T, dir string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	if !slices.EqualFunc(entries, want, func(e os.DirEntry, name string) bool { return e.Name() == name }) {
		t.Errorf("got %v, want %v", entries, want)
	}
}

// One job with every kind of destination.
var (
	before = tree{
		"a.csv": "old", "all/k=1/part-00000": "old", "all/k=2/part-00000": "old", "all/_SUCCESS": "",
		"sub/days/k=1/part-00000": "kept", "sub/days/k=2/part-00000": "old", "sub/days/k=2/part-00001": "old", "sub/days/_SUCCESS": "",
	}
	job = []output{
		file("a.csv", "new"),
		{"all/", tree{"k=2/part-00000": "new"}},
		{"sub/days/+", tree{"k=2/part-00000": "new", "k=3/part-00000": "new"}},
		file("x/y/fresh.csv", "new"),
	}
	after = tree{
		"a.csv": "new", "all/k=2/part-00000": "new", "all/_SUCCESS": "", "x/y/fresh.csv": "new",
		"sub/days/k=1/part-00000": "kept", "sub/days/k=2/part-00000": "new", "sub/days/k=3/part-00000": "new", "sub/days/_SUCCESS": "",
	}
)

func TestCommit(t *testing.T) {
	dir := disktest.New(t, before)
	tx, err := write(t.Context(), dir, Options{}, nil, job...)
	must(t, err)
	expect(t, disktest.Read(t, dir), before)
	must(t, tx.Commit())
	tx.Abort()
	expect(t, disktest.Read(t, dir), after)
	expectNames(t, dir, "a.csv", "all", "sub", "x")
}

func TestAbortAndCancelLeaveNothing(t *testing.T) {
	for _, cancelled := range []bool{false, true} {
		dir := disktest.New(t, before)
		ctx, cancel := context.WithCancel(t.Context())
		tx, err := write(ctx, dir, Options{TrashPeriod: time.Hour}, nil, append(job, file("x/z/other", ""))...)
		must(t, err)
		cancel()
		if cancelled && !errors.Is(tx.Commit(), context.Canceled) {
			t.Error("committed after an interrupt")
		}
		tx.Abort()
		expect(t, disktest.Read(t, dir), before)
		expectNames(t, dir, "a.csv", "all", "sub")
	}
}

func TestUnfinishedFilesAreNotCommitted(t *testing.T) {
	for _, name := range []string{"part-left-open", "part-00000", "../part-00000"} {
		dir := disktest.New(t, nil)
		tx, err := write(t.Context(), dir, Options{}, nil, output{"out/", tree{"part-00000": "x"}})
		must(t, err)
		_, _ = tx.Target(0).Create(name)
		if tx.Commit() == nil {
			t.Errorf("committed after creating %s", name)
		}
		expectNames(t, dir)
	}
}

func TestRefusals(t *testing.T) {
	files := tree{
		"t.csv": "t", "link.csv": "-> t.csv", "data/part-00000": "d", "alias": "-> data", "pointer": "-> data/part-00000", "dangling": "-> new.csv",
		"manual/part-1.pdf": "", "stock/part-list.xlsx": "",
		"thesis/chapter.md": "", "deep/k=1/notes": "", "plain/sub/part-00000": "", "linked/part-00000": "-> ../t.csv", "months/m=1/part-00000": "",
	}
	for _, c := range []struct{ input, outputs, want string }{
		{"t.csv", "t.csv", "replace the input t.csv"},
		{"t.csv", "link.csv", "replace the input"},
		{"link.csv", "data/../t.csv", "replace the input"},
		{"t.*", "t.csv", "replace the input"},
		{"data", "data/", "replace the input"},
		{"data/part-00000", "alias/", "replace the input"},
		{"alias/*", "data/+", "replace the input"},
		{"pointer", "data/", "replace the input"},
		{"alias", "data/sub/new.csv", "input folder"},
		{"data", "data/_out/", ""},
		{"data", "data2/", ""},
		{"*.csv", "other.csv", ""},
		{"t.csv", "a.csv ./a.csv", "another output"},
		{"t.csv", "new.csv dangling", "another output"},
		{"t.csv", "- -", "another output"},
		{"t.csv", "out/ out/part-00000", "overlaps"},
		{"t.csv", "out/k=1/ out/", "overlaps"},
		{"t.csv", "thesis/", "chapter.md"},
		{"t.csv", "manual/", "part-1.pdf"},
		{"t.csv", "stock/", "part-list.xlsx"},
		{"t.csv", "deep/+", "k=1/notes"},
		{"t.csv", "plain/", `"sub"`},
		{"data", "linked/", "not job output"},
		{"t.csv", "months/+", "not partitioned by k"},
		{"t.csv", "data", "is a folder"},
		{"data", "t.csv/", "is a file"},
	} {
		t.Run(c.input+" to "+c.outputs, func(t *testing.T) {
			dir := disktest.New(t, files)
			inputs, err := storage.List(t.Context(), []plan.Path{{Dir: dir, Text: c.input}})
			must(t, err)
			var outputs []output
			for path := range strings.FieldsSeq(c.outputs) {
				outputs = append(outputs, output{path: path})
			}
			tx, err := write(t.Context(), dir, Options{}, inputs, outputs...)
			if c.want == "" {
				must(t, err)
				tx.Abort()
			} else if _, ok := errors.AsType[diag.List](err); !ok || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
			expect(t, disktest.Read(t, dir), files)
		})
	}
}

func TestFilesAddedDuringTheJobAreSpared(t *testing.T) {
	dir := disktest.New(t, before)
	tx, err := write(t.Context(), dir, Options{}, nil, job...)
	must(t, err)
	disktest.Write(t, dir, tree{"all/notes.md": "mine"})
	if err := tx.Commit(); !errors.Is(err, storage.ErrForeign) {
		t.Errorf("got %v", err)
	}
	must(t, os.Remove(filepath.Join(dir, "all/notes.md")))
	expect(t, disktest.Read(t, dir), before)
}

func TestLinksStay(t *testing.T) {
	dir := disktest.New(t, tree{"f": "-> far/f", "far/f": "old", "d": "-> far/d", "far/d/part-00009": "old", "new": "-> far/away/new"})
	must(t, run(dir, Options{}, file("f", "1"), output{"d/", tree{"part-00000": "2"}}, file("new", "3")))
	expect(t, disktest.Read(t, dir), tree{
		"f": "-> far/f", "far/f": "1", "d": "-> far/d", "far/d/part-00000": "2", "far/d/_SUCCESS": "", "new": "-> far/away/new", "far/away/new": "3",
	})
}

func TestLoopsOfLinksFail(t *testing.T) {
	dir := disktest.New(t, tree{"a": "-> a", "b": "-> missing/../b"})
	for _, path := range []string{"a", "b"} {
		if err := run(dir, Options{}, file(path, "")); err == nil || !strings.Contains(err.Error(), "links") {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestRacingRunsNeverMix(t *testing.T) {
	dir := disktest.New(t, nil)
	var runs sync.WaitGroup
	for i := range 8 {
		id := fmt.Sprint(i)
		outputs := []output{file("a/f", id), {"b/all/", tree{"part-00000": id, "part-00001": id}}, {"days/+", tree{"k=" + id + "/part-00000": "day"}}}
		if i%2 == 0 {
			slices.Reverse(outputs)
		}
		runs.Go(func() {
			if err := run(dir, Options{TrashPeriod: time.Hour}, outputs...); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	got := disktest.Read(t, dir)
	winner := got["a/f"]
	want := tree{"a/f": winner, "b/all/part-00000": winner, "b/all/part-00001": winner, "b/all/_SUCCESS": "", "days/_SUCCESS": ""}
	for i := range 8 {
		want[fmt.Sprintf("days/k=%d/part-00000", i)] = "day"
	}
	expect(t, got, want)
	if n := len(trash.List()); n != 3*7 {
		t.Errorf("the trash has %d entries", n)
	}
}

func TestTrashAndStagingAreOutOfSight(t *testing.T) {
	dir := disktest.New(t, tree{"a.csv": "old"})
	must(t, run(dir, Options{TrashPeriod: time.Hour}, file("a.csv", "new")))
	tx, err := write(t.Context(), dir, Options{}, nil, file("b.csv", "staged"))
	must(t, err)
	defer tx.Abort()
	for _, text := range []string{".", "**", "*", ".*", ".*/**"} {
		files, _ := storage.List(t.Context(), []plan.Path{{Dir: dir, Text: text}})
		if slices.ContainsFunc(files, func(f storage.File) bool { return f.Name != "a.csv" }) {
			t.Errorf("%s finds %v", text, files)
		}
	}
	if exec.Command("git", "init", "--quiet", dir).Run() != nil {
		t.Skip("git is not installed")
	}
	if status, err := exec.Command("git", "-C", dir, "status", "--porcelain").Output(); string(status) != "?? a.csv\n" {
		t.Errorf("git sees %q, %v", status, err)
	}
}

func TestDataIsSyncedBeforeItAppears(t *testing.T) {
	dir := disktest.New(t, tree{"f": "old"})
	var operations []string
	defer disk.SetHook(func(operation, path string) error {
		if operation == "sync" || operation == "exchange" {
			operations = append(operations, operation+" "+filepath.Base(path))
		}
		return nil
	})()
	must(t, run(dir, Options{TrashPeriod: time.Hour}, file("f", strings.Repeat("x", 2*writeBackStep))))
	if want := []string{"sync new", "exchange f", "sync " + filepath.Base(dir)}; !slices.Equal(operations, want) {
		t.Errorf("got %q, want %q", operations, want)
	}
}

func BenchmarkCommit(b *testing.B) {
	many := tree{}
	for i := range 2000 {
		many[fmt.Sprintf("k=%d/part-00000", i)] = "row\n"
	}
	for name, o := range map[string]output{"file": file("f", "row\n"), "folder": {"out/", tree{"part-00000": "row\n"}}, "partitions": {"out/", many}} {
		b.Run(name, func(b *testing.B) {
			dir := disktest.New(b, nil)
			for b.Loop() {
				must(b, run(dir, Options{TrashPeriod: time.Hour}, o))
			}
		})
	}
}
