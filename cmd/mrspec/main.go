// Command mrspec runs map/shuffle/reduce jobs that are written in YAML.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"mrspec/internal/base/diag"
	"mrspec/internal/tools/runner"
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
	// The handlers stay until the process exits, or a late signal would make a finished run look killed.
	ctx, _ := signal.NotifyContext(context.Background(), endingSignals()...)
	signal.Ignore(syscall.SIGPIPE) // a closed pipe must not kill the run before it has cleaned up
	ctx = runner.WithHost(ctx, runner.Host{Exits: true})

	root, understood := newRoot(), false
	root.PersistentPreRun = func(*cobra.Command, []string) { understood = true }
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil || runner.IsClosedPipe(err):
		return 0
	case ctx.Err() != nil:
		_, _ = runner.Await(ctx, func() (int, error) { return fmt.Fprintln(os.Stderr, "mrspec: interrupted") }) // it may be a full pipe
		return exitInterrupted
	case !understood:
		notify(fmt.Sprintf("%v\nSee %s --help.", err, command.CommandPath()))
		return exitMistake
	default:
		return printFailure(err)
	}
}

// endingSignals leaves SIGHUP alone under nohup, which has it ignored.
func endingSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}

// printFailure returns the exit status that goes with err.
func printFailure(err error) int {
	var mistakes diag.List
	switch {
	case errors.As(err, &mistakes):
		fmt.Fprintln(os.Stderr, printable(err.Error()))
		return exitMistake
	case runner.IsBadRow(err):
		notify(err.Error() + "\nIf such rows should be left out, set on_error: skip on the input.")
	case !errors.Is(err, errReported):
		notify(err.Error())
	}
	return exitFailed
}

// notify tells the user something on standard error.
func notify(message string) { fmt.Fprintln(os.Stderr, "mrspec:", printable(message)) }

// printable hides the passwords and escapes the controls that a library or the system may have put into a message, and keeps its lines and indents.
func printable(message string) string {
	lines := strings.Split(strings.ReplaceAll(diag.HidePasswords(message), "\t", "    "), "\n")
	for i, line := range lines {
		lines[i] = diag.Escape(line)
	}
	return strings.Join(lines, "\n")
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "mrspec",
		Short:         "Run map/shuffle/reduce jobs that are written in YAML",
		Example:       "  mrspec describe sales.csv\n  mrspec run job.yaml",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	addGroup(root, "Look at data files:", newDescribeCommand(), newQueryCommand(), newInitCommand())
	addGroup(root, "Run and test jobs:", newRunCommand(), newCheckCommand(), newTestCommand())
	addGroup(root, "See what a job does:", newPreviewCommand(), newExplainCommand(), newDiffCommand(), newTraceCommand())
	addGroup(root, "Manage what runs leave behind:", newHistoryCommand(), newTrashCommand(), newCacheCommand())
	root.AddCommand(newFunctionsCommand(), newSchemaCommand(), newLSPCommand(), newVersionCommand(), newSparkTaskCommand())
	makeInterruptible(root)
	addCompletion(root)
	return root
}

// addGroup adds commands that the help lists under one title.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		command.Flags().SortFlags = false // they are registered by topic, with the common ones first
		root.AddCommand(command)
	}
}
