package pipe

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

// process is a running program. Each channel is set to nil once it has nothing more to tell.
type process struct {
	command       *exec.Cmd
	stdin, stdout *os.File
	errors        tail

	written chan struct{}
	output  chan []byte
	exited  chan error
	status  error
}

// start runs a program for the rows of a file, whose path may be unknown.
func start(ctx context.Context, op *plan.Pipe, path string) (*process, error) {
	theirInput, stdin, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("cannot start: %w", err)
	}
	defer theirInput.Close()
	stdout, theirOutput, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start: %w", err), stdin.Close())
	}
	defer theirOutput.Close()

	command := exec.CommandContext(ctx, op.Run[0], op.Run[1:]...)
	p := &process{command: command, stdin: stdin, stdout: stdout, output: make(chan []byte, 4), exited: make(chan error, 1)}
	command.Dir, command.Stdin, command.Stdout, command.Stderr = op.Dir, theirInput, theirOutput, &p.errors
	command.Env = command.Environ()
	if path != "" { // under the names that Hadoop 1 and 2 give it
		command.Env = append(command.Env, "map_input_file="+path, "mapreduce_map_input_file="+path)
	}
	command.Env, command.SysProcAttr = append(command.Env, op.Env...), ownGroup()
	command.Cancel, command.WaitDelay = func() error { return killGroup(command.Process) }, 100*time.Millisecond
	if err := command.Start(); err != nil {
		return nil, errors.Join(cannotStart(op, err), stdin.Close(), stdout.Close())
	}
	go wait(command, p.exited)
	go read(stdout, p.output)
	return p, nil
}

func cannotStart(op *plan.Pipe, err error) error {
	advice := ""
	_, absent := os.Stat(filepath.Join(op.Dir, op.Run[0]))
	if absent == nil {
		advice = fmt.Sprintf("; for a script beside the job, name its interpreter, as in [python3, %s], or make it executable and write ./%[1]s",
			diag.Escape(filepath.Base(op.Run[0])))
	}
	return fmt.Errorf("cannot start: %s%s", diag.Escape(err.Error()), advice)
}

func wait(command *exec.Cmd, exited chan<- error) {
	err := command.Wait()
	if errors.Is(err, exec.ErrWaitDelay) { // it has succeeded, but left a process that holds its standard error
		err = nil
	}
	exited <- err
}

func read(stdout *os.File, output chan<- []byte) {
	defer close(output)
	buffer := make([]byte, writeSize)
	for {
		n, err := stdout.Read(buffer)
		if err != nil {
			return
		}
		output <- slices.Clone(buffer[:n])
	}
}

// write sends data in the background. A program need not read all of its input, so only its status can fail it.
func (p *process) write(data []byte) {
	written := make(chan struct{})
	p.written = written
	go func() {
		_, _ = p.stdin.Write(data)
		close(written)
	}()
}

func (p *process) closeInput() { _ = p.stdin.Close() } // a pipe has nothing to flush

func (p *process) hasEnded() bool { return p.exited == nil && p.output == nil }

// kill also hangs up, on any process that has left the group.
func (p *process) kill() {
	_ = killGroup(p.command.Process) // there may be none left
	p.closeInput()
	_ = p.stdout.Close()
}

// stop returns once the program is gone, and no goroutine works for it.
func (p *process) stop() {
	p.kill()
	if p.written != nil {
		<-p.written
	}
	if p.exited != nil {
		p.status = <-p.exited
	}
	for open := p.output != nil; open; {
		_, open = <-p.output
	}
}

func (p *process) failure() error {
	message := "failed (" + diag.Escape(p.status.Error()) + ")"
	lines := p.errors.lastLines()
	if len(lines) == 0 {
		return errors.New(message + ", and wrote nothing to standard error")
	}
	return errors.New(message + "; its standard error ends with:\n  " + strings.Join(lines, "\n  "))
}

// tail keeps the end of what is written to it.
type tail struct{ data []byte }

func (t *tail) Write(data []byte) (int, error) {
	const mostBytes = 8 << 10
	t.data = append(t.data, data...)
	t.data = slices.Delete(t.data, 0, max(len(t.data)-mostBytes, 0))
	return len(data), nil
}

// lastLines leaves out the counters and status lines that Streaming programs report there.
func (t *tail) lastLines() (lines []string) {
	const most = 20
	for line := range bytes.Lines(t.data) {
		if text := strings.TrimRight(string(line), " \t\r\n"); text != "" && !strings.HasPrefix(text, "reporter:") {
			lines = append(lines, diag.Escape(strings.ReplaceAll(text, "\t", "    ")))
		}
	}
	return lines[max(len(lines)-most, 0):]
}
