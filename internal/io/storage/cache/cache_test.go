package cache

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/disk"
	"mrspec/internal/io/storage/disk/disktest"
	"mrspec/internal/io/storage/workspace"
	"mrspec/internal/plan"
)

var must = disktest.Must

// copies is a job that keeps a copy of each file of a folder.
type copies struct {
	t       *testing.T
	dir     string
	options Options
	work    Work
	during  func() // between noting the files and reading them
}

func newCopies(t *testing.T, files disktest.Tree) *copies {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	return &copies{t: t, dir: disktest.New(t, files), options: Options{Folder: t.TempDir()}, work: Work{Name: "copies"}, during: func() {}}
}

// run returns for each file its kept copy, or else why there is none.
func (c *copies) run() (results []string, problem error) {
	cache := Open(c.options)
	defer cache.Close()
	files, err := storage.ListWhere(c.t.Context(), []plan.Path{{Text: "*", Dir: c.dir}}, func([]storage.Partition) bool { return true })
	must(c.t, err)
	items, shelf := cache.Items("in", files), cache.Shelf(c.work)
	c.during()
	for i, found := range shelf.Find(items, 2) {
		if found.Entry != nil {
			data, err := found.Read(found.Blocks[0], new([]byte))
			must(c.t, err)
			results = append(results, string(data))
			continue
		}
		data, err := os.ReadFile(files.At(i).Location)
		must(c.t, err)
		if block, written := shelf.Write(data); written {
			shelf.Add(items[i], nil, []Block{block})
		}
		results = append(results, string(found.Miss))
	}
	return results, cache.Save(c.t.Context())
}

func (c *copies) expect(want ...any) {
	c.t.Helper()
	got, err := c.run()
	if err != nil || fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		c.t.Fatalf("got %q and %v, want %q", got, err, want)
	}
}

// rewrite keeps the time of modification.
func (c *copies) rewrite(name, text string) {
	path := filepath.Join(c.dir, name)
	old, err := os.Stat(path)
	must(c.t, os.WriteFile(path, []byte(text), 0o600))
	if err == nil {
		must(c.t, os.Chtimes(path, time.Time{}, old.ModTime()))
	}
}

func TestAMissSaysWhy(t *testing.T) {
	c := newCopies(t, disktest.Tree{"a": "1", "b": "2"})
	c.expect(FirstRun, FirstRun)
	c.rewrite("b", "3")
	c.rewrite("c", "4")
	c.expect("1", Changed, New)
	c.work.Tables = Sum("other")
	c.expect(OtherTables, OtherTables, OtherTables)
	c.work.Plan = Sum("other")
	c.expect(OtherPlan, OtherPlan, OtherPlan)

	build := running.build
	defer func() { running.build = build }()
	running.build = Sum("other")
	c.expect(OtherBuild, OtherBuild, OtherBuild)
	c.expect("1", "3", "4")
}

func TestASettledFileGoesByItsChangeTime(t *testing.T) {
	files, want := disktest.Tree{}, []any{}
	for i := range fewFiles + 1 {
		files[fmt.Sprintf("%02d", i)], want = "old", append(want, "old")
	}
	c := newCopies(t, files)
	time.Sleep(2100 * time.Millisecond)
	_, err := c.run()
	must(t, err)
	restore := disk.SetHook(func(_, path string) error {
		if strings.HasPrefix(path, c.dir) {
			t.Errorf("%s was opened", path)
		}
		return nil
	})
	c.expect(want...)
	restore()
	c.rewrite("00", "new")
	want[0] = Changed
	c.expect(want...)
}

func TestAFileThatChangesDuringARunCostsOnlyWhatDependsOnIt(t *testing.T) {
	for _, test := range []struct {
		reads []string
		want  []any
	}{{nil, []any{"1", New}}, {[]string{"other"}, []any{"1", New}}, {[]string{"in"}, []any{FirstRun, FirstRun}}} {
		c := newCopies(t, disktest.Tree{"a": "1", "b": "2"})
		c.work.Reads, c.during = test.reads, func() { c.rewrite("b", "3") }
		c.expect(FirstRun, FirstRun)
		c.during = func() {}
		c.rewrite("b", "2")
		c.expect(test.want...)
	}
}

func TestNoDamagedByteIsBelieved(t *testing.T) {
	c := newCopies(t, disktest.Tree{"a": "first", "b": "second"})
	c.expect(FirstRun, FirstRun)
	label := short(Sum(Open(c.options).options.Job, c.work.Name))
	packs := func() []string { return workspace.Find(c.options.Folder, packKind+label) }
	path := packs()[0]
	whole, err := os.ReadFile(path)
	must(t, err)
	for at := range whole {
		flipped := slices.Clone(whole)
		flipped[at] ^= 0x40
		for _, data := range [][]byte{flipped, whole[:at]} {
			for _, other := range packs() {
				must(t, os.Remove(other))
			}
			must(t, os.WriteFile(path, data, 0o600))
			got, _ := c.run()
			if !slices.Contains(got, string(Damaged)) || got[0] != "first" && got[0] != string(Damaged) || got[1] != "second" && got[1] != string(Damaged) {
				t.Fatalf("damage at byte %d gave %q", at, got)
			}
		}
	}
	c.expect("first", "second")
}

func TestAFailureAtAnyOperationCostsOnlyTime(t *testing.T) {
	for n, more := 1, true; more; n++ {
		c := newCopies(t, disktest.Tree{"a": "1", "b": "2"})
		Open(c.options).identifyBuild()
		more = disktest.FailAt(n, func() { _, _ = c.run() })
		_, err := c.run()
		must(t, err)
		c.expect("1", "2")
	}
}

func TestClearingACacheDuringARunIsNoProblem(t *testing.T) {
	c := newCopies(t, nil)
	cache := Open(c.options)
	defer cache.Close()
	shelf := cache.Shelf(c.work)
	block, _ := shelf.Write([]byte("work"))
	shelf.Add(Item{Sum("name"), Sum("version")}, nil, []Block{block})
	_, _ = Clear(c.options.Folder) // Windows deletes no open file
	must(t, cache.Save(t.Context()))
}

func TestAReadOnlyCacheStillServes(t *testing.T) {
	c := newCopies(t, disktest.Tree{"a": "1"})
	c.expect(FirstRun)
	c.rewrite("b", "2")
	defer disk.SetHook(func(operation, path string) error {
		if operation != "read" && operation != "close" && (operation != "open" || strings.HasSuffix(path, partialSuffix)) {
			return syscall.EROFS
		}
		return nil
	})()
	if got, err := c.run(); !errors.Is(err, syscall.EROFS) || !slices.Equal(got, []string{"1", string(New)}) {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestACacheKeepsToItsSizeAndToItsOwnFiles(t *testing.T) {
	c := newCopies(t, disktest.Tree{"a": strings.Repeat("x", 3000)})
	c.options.Size = 10_000
	c.expect(FirstRun)
	foreign := []string{filepath.Join(c.options.Folder, "cache-notes"), filepath.Join(workspace.Home(c.options.Folder), "cache-notes")}
	for _, path := range foreign {
		must(t, os.WriteFile(path, nil, 0o600))
	}
	for i := range 10 {
		c.work.Plan = Sum(fmt.Sprint(i))
		c.expect(OtherPlan)
		if size := Size(c.options.Folder); size > c.options.Size {
			t.Fatalf("it holds %d bytes", size)
		}
	}
	c.expect(strings.Repeat("x", 3000))
	c.rewrite("b", strings.Repeat("y", 20_000))
	if _, err := c.run(); !errors.Is(err, errTooSmall) {
		t.Errorf("got %v", err)
	}
	_, err := Clear(c.options.Folder)
	if err != nil || Size(c.options.Folder) > 0 || !disk.Exists(foreign[0]) || !disk.Exists(foreign[1]) {
		t.Errorf("clearing gave %v, and left %v", err, workspace.Find(c.options.Folder, ""))
	}
}

func TestACacheThatIsTooSmallKeepsSomeOfTheWork(t *testing.T) {
	text, files := strings.Repeat("x", 1000), disktest.Tree{}
	for i := range 40 {
		files[fmt.Sprint(i)] = text
	}
	c := newCopies(t, files)
	c.options.Size = 20_500
	for range 2 {
		if _, err := c.run(); !errors.Is(err, errTooSmall) {
			t.Errorf("got %v", err)
		}
	}
	if results, _ := c.run(); !slices.Contains(results, text) || Size(c.options.Folder) > c.options.Size {
		t.Errorf("it holds %d bytes, and gave %.8q", Size(c.options.Folder), results)
	}
}

func TestManyNightsLeaveFewPacks(t *testing.T) {
	c := newCopies(t, disktest.Tree{})
	var want []any
	for night := range 60 {
		name := fmt.Sprintf("%02d", night)
		c.rewrite(name, name)
		_, err := c.run()
		must(t, err)
		want = append(want, name)
	}
	c.expect(want...)
	if packs := packsIn(c.options.Folder); len(packs) > 24 {
		t.Errorf("there are %d packs", len(packs))
	}
}

func TestRacingRunsFindTheRightWorkOrNone(t *testing.T) {
	c := newCopies(t, disktest.Tree{"a": "1", "b": "2"})
	var runs sync.WaitGroup
	for racer := range 4 {
		runs.Go(func() {
			for round := range 20 {
				got, _ := c.run()
				if len(got[0]) == 1 && got[0] != "1" || len(got[1]) == 1 && got[1] != "2" {
					t.Errorf("got %q", got)
				}
				if round%4 == racer {
					_, _ = Clear(c.options.Folder)
				}
			}
		})
	}
	runs.Wait()
	_, _ = c.run()
	c.expect("1", "2")
}
