//go:build unix

package commit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/disk/disktest"
	"mrspec/internal/plan"
)

func TestPermissionsStay(t *testing.T) {
	dir := disktest.New(t, before)
	modes := map[string]fs.FileMode{"a.csv": 0o440, "all": 0o750, "all/k=2/part-00000": 0o600, "sub/days/k=1": 0o700}
	for name, mode := range modes {
		must(t, os.Chmod(filepath.Join(dir, name), mode))
	}
	usual, err := os.Stat(filepath.Join(dir, "all/_SUCCESS"))
	must(t, err)
	modes["x/y/fresh.csv"] = usual.Mode()
	must(t, run(dir, Options{}, job...))
	for name, want := range modes {
		info, err := os.Stat(filepath.Join(dir, name))
		must(t, err)
		if info.Mode().Perm() != want {
			t.Errorf("%s has %v, want %v", name, info.Mode(), want)
		}
	}
}

func newPipe(t *testing.T) string {
	pipe := filepath.Join(disktest.New(t, nil), "pipe")
	must(t, syscall.Mkfifo(pipe, 0o600))
	return pipe
}

func TestPipeIsWrittenAndRead(t *testing.T) {
	pipe := newPipe(t)
	tx, err := write(t.Context(), "", Options{}, nil, output{path: pipe})
	must(t, err)
	done := make(chan error)
	go func() { done <- errors.Join(writeAll(tx.Target(0).Create, "", "rows"), tx.Commit()) }()

	files, err := storage.List(t.Context(), []plan.Path{{Text: pipe}})
	must(t, err)
	for _, open := range []func(context.Context, storage.File) (*storage.Reader, error){storage.Peek, storage.Open} {
		r, err := open(t.Context(), files[0])
		must(t, err)
		if got, err := io.ReadAll(r); string(got) != "rows" || err != nil {
			t.Errorf("got %q, %v", got, err)
		}
		must(t, r.Close())
	}
	must(t, <-done)
	if info, _ := os.Lstat(pipe); info.Mode().Type() != fs.ModeNamedPipe || !tx.Target(0).Streams() {
		t.Error("the pipe was replaced")
	}
}

func TestWaitingForAReaderCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	tx, err := write(ctx, "", Options{}, nil, output{path: newPipe(t)})
	must(t, err)
	defer tx.Abort()
	go cancel()
	if _, err := tx.Target(0).Create(""); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestRedirectedStreams(t *testing.T) {
	dir := disktest.New(t, tree{"log": "start "})
	log, err := os.OpenFile(filepath.Join(dir, "log"), os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	defer log.Close()
	for _, path := range []string{"-", "/dev/stdout", fmt.Sprint("/dev/fd/", log.Fd())} {
		must(t, run(dir, Options{Stdout: log}, file(path, "ab"), file(os.DevNull, "x"), file(os.DevNull, "y")))
	}
	expect(t, disktest.Read(t, dir), tree{"log": "start ababab"})

	inputs, err := storage.List(t.Context(), []plan.Path{{Text: dir}})
	must(t, err)
	if _, err := write(t.Context(), dir, Options{Stdout: log}, inputs, file("-", "")); err == nil || !strings.Contains(err.Error(), "the input") {
		t.Errorf("appending to an input gave %v", err)
	}
}
