// Command mrspec runs map/shuffle/reduce jobs that are written in YAML.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"mrspec/internal/diag"
)

// Exit statuses.
const (
	exitFailed      = 1
	exitMistake     = 2
	exitInterrupted = 130
)

// errReported makes the command fail without a further message.
var errReported = errors.New("failed")

func main() { os.Exit(execute(os.Args[1:])) }

func execute(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	signal.Ignore(syscall.SIGPIPE) // a closed pipe must not kill the run before it has cleaned up

	root, understood := newRoot(), false
	root.PersistentPreRun = func(*cobra.Command, []string) { understood = true }
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	var mistakes diag.List
	switch {
	case err == nil || errors.Is(err, syscall.EPIPE):
		return 0
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "mrspec: interrupted")
		return exitInterrupted
	case !understood:
		fmt.Fprintf(os.Stderr, "mrspec: %v\nSee %s --help.\n", err, command.CommandPath())
		return exitMistake
	case errors.As(err, &mistakes):
		fmt.Fprintln(os.Stderr, err)
		return exitMistake
	case !errors.Is(err, errReported):
		fmt.Fprintln(os.Stderr, "mrspec:", err)
	}
	return exitFailed
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "mrspec",
		Short:         "Run map/shuffle/reduce jobs that are written in YAML",
		Example:       "  mrspec run job.yaml",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		newRunCommand(),
		newCheckCommand(),
	)
	return root
}
