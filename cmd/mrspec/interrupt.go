package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"mrspec/internal/io/storage/commit"
)

// patience is how long work may go on after a signal.
const patience = 400 * time.Millisecond

// await returns the results of work, unless ctx ends and work does not follow: nothing interrupts a write
// to a full pipe or a long computation. It then leaves work running, for the process is about to exit.
func await[T any](ctx context.Context, work func() (T, error)) (T, error) {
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

// makeInterruptible has a signal end the commands promptly. Run has outputs to settle first, and awaits its phases itself.
func makeInterruptible(root *cobra.Command) {
	for _, command := range root.Commands() {
		if run := command.RunE; run != nil && command.Name() != "run" {
			command.RunE = func(command *cobra.Command, args []string) error {
				_, err := await(command.Context(), func() (struct{}, error) { return struct{}{}, run(command, args) })
				return err
			}
		}
	}
}

// closedPipe reports whether err only says that the reader of the results has had enough.
// A broken connection has the same error number, and is a failure.
func closedPipe(err error) bool {
	failure, ok := errors.AsType[*fs.PathError](err)
	return errors.Is(err, commit.ErrReaderGone) || ok && failure.Path == os.Stdout.Name() && errors.Is(failure, syscall.EPIPE)
}
