package main

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"mrspec/internal/exec/flow"
	"mrspec/internal/exec/local"
	"mrspec/internal/io/output"
	"mrspec/internal/io/storage/disk"
	"mrspec/internal/io/storage/disk/disktest"
	"mrspec/internal/io/storage/workspace"
	"mrspec/internal/lang/compile"
	"mrspec/internal/tools/runner"
)

const twoOutputs = `version: 1
inputs:
  t: {path: t.csv, fields: {n: int, text: string}}
steps:
  sorted: {sort: n desc}
  parts: {map: {key: {odd: n % 2}}}
outputs:
  sorted: {path: sorted.csv}
  parts: {path: parts/, partition_by: odd, replace: all}
`

// withOldOutputs returns the files of a job that has run before, on other rows.
func withOldOutputs(rows int) disktest.Tree {
	return disktest.Tree{
		"job.yaml": twoOutputs, "t.csv": "n,text\n" + numbered(rows, "%[1]d,%040[1]d\n", ""),
		"sorted.csv": "old\n", "parts/odd=7/part-r-00000": "old\n", "parts/_SUCCESS": "",
	}
}

// runSpilling runs the job in this process, where file operations can be made to fail.
func runSpilling(t *testing.T, dir string) (*flow.Stats, error) {
	t.Helper()
	j, err := loadJob(filepath.Join(dir, "job.yaml"))
	disktest.Must(t, err)
	p, _, err := compile.Compile(t.Context(), runner.Unseal(j), compile.Options{})
	if err != nil {
		return nil, err
	}
	return local.Run(t.Context(), p, flow.Options{
		Workers: 1, Memory: 64 << 10, TempDir: dir, Output: output.Options{TrashPeriod: time.Hour, TempDir: dir},
	})
}

// leftovers lists what mrspec has in dir besides the trash.
func leftovers(dir string) []string {
	spilled, _ := filepath.Glob(filepath.Join(dir, "mrspec-*"))
	return append(append(spilled, workspace.Find(dir, "stage")...), workspace.Find(dir, "scratch")...)
}

func TestAFailureAtAnyFileOperationLeavesOldOrNewOutputs(t *testing.T) {
	before := withOldOutputs(400)
	dir := disktest.New(t, before)
	stats, err := runSpilling(t, dir)
	disktest.Must(t, err)
	if stats.SpilledBytes == 0 {
		t.Fatal("the job did not spill")
	}
	after := disktest.Read(t, dir)
	failures := 0
	for n, more := 1, true; more; n++ {
		dir := disktest.New(t, before)
		more = disktest.FailAt(n, func() { _, err = runSpilling(t, dir) })
		want := after
		if err != nil {
			want, failures = before, failures+1
			if !strings.Contains(err.Error(), syscall.ENOSPC.Error()) {
				t.Errorf("operation %d: the error hides its cause: %v", n, err)
			}
		}
		if !maps.Equal(disktest.Read(t, dir), want) {
			t.Fatalf("operation %d: the outputs do not match the outcome %v", n, err)
		}
		if len(leftovers(dir)) > 0 {
			_, err := runSpilling(t, dir)
			if left := leftovers(dir); err != nil || len(left) > 0 {
				t.Fatalf("operation %d: the next run gave %v and left %v", n, err, left)
			}
		}
	}
	if failures < 20 {
		t.Errorf("only %d operations made the job fail", failures)
	}
}

func TestTroubleWithFilesIsNamedAndKeepsOldOutputs(t *testing.T) {
	failing := func(operation, name string, err error) func(string) disk.Hook {
		return func(string) disk.Hook {
			return func(op, path string) error {
				if op == operation && strings.Contains(filepath.Base(path), name) {
					return err
				}
				return nil
			}
		}
	}
	// The input changes once the first rows have spilled.
	resizing := func(size int64) func(string) disk.Hook {
		return func(dir string) disk.Hook {
			resize := sync.OnceValue(func() error { return os.Truncate(filepath.Join(dir, "t.csv"), size) })
			return func(op, path string) error {
				if op == "write" && strings.Contains(path, "spill") {
					return resize()
				}
				return nil
			}
		}
	}
	for name, test := range map[string]struct {
		hook func(dir string) disk.Hook
		want string
	}{
		"an unreadable input":      {failing("open", "t.csv", fs.ErrPermission), "cannot read t.csv: permission denied"},
		"a full disk for outputs":  {failing("write", "new", syscall.ENOSPC), "cannot write sorted.csv: " + syscall.ENOSPC.Error()},
		"a full disk for spilling": {failing("write", "spill", syscall.ENOSPC), "--temp-dir"},
		"an input that shrinks":    {resizing(100), "t.csv: it changed while"},
		"an input that grows":      {resizing(1 << 20), "t.csv: it changed while"},
	} {
		t.Run(name, func(t *testing.T) {
			want := withOldOutputs(10_000)
			dir := disktest.New(t, want)
			defer disk.SetHook(test.hook(dir))()
			if _, err := runSpilling(t, dir); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
			got := disktest.Read(t, dir)
			got["t.csv"] = want["t.csv"]
			if !maps.Equal(got, want) || len(leftovers(dir)) > 0 {
				t.Errorf("the outputs changed, or these were left: %v", leftovers(dir))
			}
		})
	}
}
