package runner

import (
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"mrspec/internal/io/storage/disk"
	"mrspec/internal/io/storage/disk/disktest"
)

func TestAFullDiskNamesWhatTheTrashAndTheCacheHold(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	dir := disktest.New(t, disktest.Tree{
		"job.yaml": "{version: 1, cache: kept, inputs: {t: {path: t.csv}}, steps: {s: {}}, outputs: {o: {path: out.csv}}}",
		"t.csv":    "name\nann\n", "out.csv": strings.Repeat("x", 2048),
	})
	run := func() error {
		_, err := RunFile(t.Context(), filepath.Join(dir, "job.yaml"), CompileOptions{}, Options{})
		return err
	}
	disktest.Must(t, run())
	defer disk.SetHook(func(operation, path string) error {
		if operation == "write" && filepath.Base(path) == "new" {
			return syscall.ENOSPC
		}
		return nil
	})()
	want := regexp.MustCompile(`cannot write out.csv: .*\nOn that disk, the trash holds 2.0 KiB \("mrspec trash empty" frees it\), and the cache [1-9]`)
	if err := run(); err == nil || !want.MatchString(err.Error()) {
		t.Errorf("got %v", err)
	}
}
