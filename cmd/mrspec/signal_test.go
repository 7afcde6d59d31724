//go:build unix

package main

import (
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"mrspec/internal/io/storage/disk/disktest"
	"mrspec/internal/io/storage/workspace"
	"mrspec/internal/tools/history"
)

func TestSignalsAtSeededMoments(t *testing.T) {
	before := withOldOutputs(20_000)
	// If the tests run under nohup, the command would inherit that it ignores SIGHUP.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	run := func(dir string) *process {
		return newProcess(t, dir, "run", "job.yaml", "--temp-dir", ".").start(t)
	}
	// Moments count from when the outputs are staged, by which time the signals have their handlers.
	staged := func(dir string) *process {
		p := run(dir)
		waitFor(t, func() bool { return len(workspace.Find(dir, "")) > 0 })
		return p
	}
	dir := disktest.New(t, before)
	p, started := staged(dir), time.Now()
	p.expect(t, 0, "")
	length, after := time.Since(started), disktest.Read(t, dir)

	random := rand.New(rand.NewPCG(6, 6))
	for i := range 18 {
		dir := disktest.New(t, before)
		p, signal := staged(dir), []os.Signal{os.Kill, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}[i%4]
		time.Sleep(time.Duration(random.Float64() * 1.2 * float64(length)))
		_ = p.Process.Signal(signal) // the run may be over
		_ = p.Wait()
		got, status := disktest.Read(t, dir), p.ProcessState.ExitCode()
		if signal != os.Kill {
			want := map[int]disktest.Tree{0: after, exitInterrupted: before}[status]
			if !maps.Equal(got, want) || len(leftovers(dir)) > 0 {
				t.Fatalf("%v: status %d does not match the outputs, or these were left: %v\n%s", signal, status, leftovers(dir), &p.stderr)
			}
			continue
		}
		for _, output := range []string{"sorted.csv", "parts/"} {
			if mine := under(got, output); !maps.Equal(mine, under(before, output)) && !maps.Equal(mine, under(after, output)) {
				t.Fatalf("kill %d left %s neither old nor new", i, output)
			}
		}
		run(dir).expect(t, 0, "")
		if !maps.Equal(disktest.Read(t, dir), after) || len(leftovers(dir)) > 0 {
			t.Fatalf("the run after kill %d gave other outputs, or left %v", i, leftovers(dir))
		}
	}
}

func under(tree disktest.Tree, prefix string) disktest.Tree {
	tree = maps.Clone(tree)
	maps.DeleteFunc(tree, func(name, _ string) bool { return !strings.HasPrefix(name, prefix) })
	return tree
}

func waitFor(t *testing.T, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting")
		}
	}
}

func TestASignalEndsARunThatIsBlocked(t *testing.T) {
	const job = `{version: 1, inputs: {t: {path: t.txt, format: lines}}, steps: {s: {}}, outputs: {file: {path: out.csv}, pipe: {path: "-"}}}`
	lines := numbered(100_000, "%d\n", "")
	// Once it has taken more than a pipe holds, the process is known to be reading.
	feed := func(text string) func(*testing.T, *process) {
		return func(t *testing.T, p *process) {
			stdin, err := p.StdinPipe()
			disktest.Must(t, err)
			p.start(t)
			_, err = io.WriteString(stdin, text)
			disktest.Must(t, err)
		}
	}
	for name, test := range map[string]struct {
		args  []string
		block func(*testing.T, *process)
	}{
		"on the job file":   {[]string{"/dev/stdin"}, feed(lines)},
		"on a header":       {[]string{"csv.yaml"}, feed(strings.Repeat("x", 1<<20))},
		"on standard input": {[]string{"job.yaml", "-i", "t=-"}, feed(lines)},
		"on a program": {[]string{"hangs.yaml", "--allow-commands"}, func(t *testing.T, p *process) {
			alive := filepath.Join(p.Dir, "alive")
			disktest.Must(t, syscall.Mkfifo(alive, 0o600))
			p.start(t)
			held, err := os.Open(alive) // returns once the program has it open, and ends when no process has
			disktest.Must(t, err)
			t.Cleanup(func() {
				defer held.Close()
				disktest.Must(t, held.SetReadDeadline(time.Now().Add(time.Minute)))
				if _, err := io.ReadAll(held); err != nil {
					t.Error("a process has outlived the run: ", err)
				}
			})
			disktest.Must(t, os.Remove(alive))
		}},
		"on standard output": {[]string{"job.yaml"}, func(t *testing.T, p *process) {
			p.Stdout = nil
			stdout, err := p.StdoutPipe()
			disktest.Must(t, err)
			p.start(t)
			_, err = stdout.Read(make([]byte, 1))
			disktest.Must(t, err)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := disktest.New(t, disktest.Tree{
				"job.yaml": job, "csv.yaml": `{version: 1, inputs: {t: {path: "-", format: csv}}, steps: {s: {}}}`,
				"t.txt": lines, "out.csv": "old\n",
				"hangs.yaml": `{version: 1, inputs: {t: {rows: [{n: 1}]}}, steps: {s: {pipe: {run: [sh, -c, 'trap "" INT TERM; exec 3>alive; sleep 600 & wait']}}}}`,
			})
			p := newProcess(t, dir, append([]string{"run", "--report", "report.json"}, test.args...)...)
			test.block(t, p)
			disktest.Must(t, p.Process.Signal(os.Interrupt))
			p.expect(t, exitInterrupted, "interrupted")
			if got := disktest.Read(t, dir)["out.csv"]; got != "old\n" || len(leftovers(dir)) > 0 {
				t.Errorf("the output is %.20q, and these were left: %v", got, leftovers(dir))
			}
			if r, err := history.Read(filepath.Join(dir, "report.json")); err != nil || r.Outcome != history.Interrupted {
				t.Errorf("the report is %+v, %v", r, err)
			}
		})
	}
}

func TestASignalLeavesNoCopyOfStandardInput(t *testing.T) {
	for _, args := range [][]string{{"describe", "-"}, {"query", "-"}, {"diff", "-", "-"}} {
		dir := t.TempDir()
		p := newProcess(t, dir, append(args, "--temp-dir", ".")...)
		stdin, err := p.StdinPipe()
		disktest.Must(t, err)
		p.start(t)
		_, err = io.WriteString(stdin, numbered(100_000, "%d\n", "")) // more than a pipe holds
		disktest.Must(t, err)
		disktest.Must(t, p.Process.Signal(os.Interrupt))
		p.expect(t, exitInterrupted, "interrupted")
		if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
			t.Errorf("%s has left %v: %v", args[0], left, err)
		}
	}
}
