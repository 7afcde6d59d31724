package runner

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"mrspec/internal/exec/flow"
	"mrspec/internal/io/input"
	"mrspec/internal/io/storage/commit"
	"mrspec/internal/io/storage/disk"
	"mrspec/internal/tools/history"
)

// Host is what only the owner of a process can give a run: its terminal, its profiler, its binary for
// Spark's executors, and its exit. The command line is the only host, so this is no part of the public options.
type Host struct {
	Terminal, Color bool // of standard output
	Progress        *Progress
	Finished        func(*history.Run) // is given the run's record, however it ended

	CPUProfile, GoTrace string // files to write
	Spark               *Spark // nil for this machine

	// Step, if set, is printed in place of the job's outputs.
	Step string
	// Mistakes are those of the command line. They fail the run on the record, so that no earlier report stands for it.
	Mistakes error
	// Exits says that the process ends with the run, so that work which ignores a cancellation may be left behind.
	Exits bool
}

// Progress counts the bytes of input during a run.
type Progress = flow.Progress

type hostKey struct{}

// WithHost returns the context for the runs of a host.
func WithHost(ctx context.Context, host Host) context.Context {
	return context.WithValue(ctx, hostKey{}, host)
}

// hostOf returns the zero Host in a Go program.
func hostOf(ctx context.Context) Host {
	host, _ := ctx.Value(hostKey{}).(Host)
	return host
}

// patience is how long work may go on after a cancellation, in a process that is about to exit.
const patience = 400 * time.Millisecond

// Await returns the results of work. Nothing interrupts a write to a full pipe or a long computation,
// so if ctx ends, work does not follow and the host exits, Await leaves it running.
func Await[T any](ctx context.Context, work func() (T, error)) (T, error) {
	if !hostOf(ctx).Exits {
		return work()
	}
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		value, err := work()
		done <- result{value, err}
	}()
	var r result
	select {
	case r = <-done:
	case <-ctx.Done():
		select {
		case r = <-done:
		case <-time.After(patience):
			r.err = ctx.Err()
		}
	}
	return r.value, r.err
}

// IsClosedPipe reports whether err only says that the reader of the results has had enough.
// A broken connection has the same error number, and is a failure.
func IsClosedPipe(err error) bool {
	failure, ok := errors.AsType[*fs.PathError](err)
	return errors.Is(err, commit.ErrReaderGone) || ok && failure.Path == os.Stdout.Name() && disk.IsBrokenPipe(failure)
}

// IsBadRow reports whether err is about a row that on_error: skip would leave out, if it were set, and that no option reads.
func IsBadRow(err error) bool {
	var row input.BadRow
	return errors.As(err, &row) && row.Stops && !row.Mendable
}
