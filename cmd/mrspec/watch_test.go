//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"mrspec/internal/io/storage/disk/disktest"
	"mrspec/internal/io/storage/workspace"
)

func TestWatchFollowsChangesAndOutlivesMistakes(t *testing.T) {
	const job = "{version: 1, include: [more.yaml], steps: {s: {map: {from: t}, reduce: {aggregate: {n: sum(n)}}}}, outputs: {o: {path: out.csv}}}"
	const more = "{version: 1, inputs: {t: {path: logs/*.csv, fields: {n: int}}}}"
	dir := disktest.New(t, disktest.Tree{"job.yaml": job, "more.yaml": more, "out.csv": "precious"})
	messages, err := os.Create(filepath.Join(t.TempDir(), "messages"))
	disktest.Must(t, err)
	defer messages.Close()
	p := newProcess(t, dir, "run", "job.yaml", "--watch", "--cache", "kept")
	p.Stderr, p.Env = messages, append(p.Env, "XDG_STATE_HOME="+t.TempDir())
	p.start(t)
	await := func(path, text string) {
		t.Helper()
		waitFor(t, func() bool {
			content, _ := os.ReadFile(path)
			return strings.Contains(string(content), text)
		})
	}
	write := func(name, text string) {
		disktest.Must(t, os.MkdirAll(filepath.Join(dir, "logs"), 0o777))
		disktest.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	out := filepath.Join(dir, "out.csv")
	await(messages.Name(), "no file matches")
	write("logs/1.csv", "n\n1\n")
	await(out, "n\n1\n")
	write("logs/2.csv", "n\n2\n")
	await(out, "n\n3\n")
	write("job.yaml", strings.Replace(job, "sum", "summ", 1))
	await(messages.Name(), "summ")
	write("job.yaml", strings.Replace(job, "sum", "max", 1))
	await(out, "n\n2\n")
	write("more.yaml", strings.Replace(more, "*", "1*", 1))
	await(out, "n\n1\n")

	disktest.Must(t, p.Process.Signal(syscall.SIGTERM))
	p.expect(t, exitInterrupted, "")
	trashed := workspace.Find(dir, "trash")
	if len(trashed) != 1 {
		t.Fatalf("the trash holds %v", trashed)
	}
	await(filepath.Join(trashed[0], "old"), "precious")
}

func TestWatchRefusesAStream(t *testing.T) {
	dir := disktest.New(t, disktest.Tree{"job.yaml": `{version: 1, inputs: {t: {path: "-", format: csv}}, steps: {s: {}}}`})
	newProcess(t, dir, "run", "job.yaml", "--watch").start(t).expect(t, exitMistake, "since it is a stream")
}
