package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"mrspec/internal/io/storage/disk/disktest"
)

// process is the command as a user runs it. TestMain has put it on the path.
type process struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
}

func newProcess(t *testing.T, dir string, args ...string) *process {
	p := &process{Cmd: exec.CommandContext(t.Context(), "mrspec", args...)}
	p.Dir, p.Stdout, p.Stderr = dir, &p.stdout, &p.stderr
	p.Env = append(p.Environ(), "GORACE=atexit_sleep_ms=0")
	return p
}

func (p *process) start(t *testing.T) *process {
	t.Helper()
	disktest.Must(t, p.Start())
	return p
}

// expect waits for the process to end with this status and message.
func (p *process) expect(t *testing.T, status int, message string) {
	t.Helper()
	err := p.Wait()
	if p.ProcessState.ExitCode() != status || !strings.Contains(p.stderr.String(), message) {
		t.Fatalf("%v: want status %d and %q, got %v and:\n%.2000s", p.Args, status, message, err, &p.stderr)
	}
}

// numbered joins n copies of format, in which %[1]d counts from 0.
func numbered(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, separator)
}
