package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"mrspec/internal/tools/runner"
)

// runOnChanges runs a job until a signal comes. Only a mistake in the command line ends it sooner, since no edit can mend that.
func (f *runFlags) runOnChanges(ctx context.Context, path string) error {
	options, jobErr := f.job.options()
	_, periodErr := runner.ParseTrashPeriod("--trash-period", f.trashPeriod)
	_, outputsErr := f.outputPaths()
	_, resourcesErr := f.resources.apply()
	if err := cmp.Or(jobErr, periodErr, outputsErr, resourcesErr, f.cluster.check()); err != nil {
		return err
	}
	return runner.Watch(ctx, path, runner.CompileOptions(options), func(ctx context.Context) error {
		outcome, err := "done", f.run(ctx, path)
		if ctx.Err() != nil || runner.IsClosedPipe(err) {
			return err
		}
		if err != nil {
			printFailure(err)
			outcome = "failed"
		}
		if !f.quiet {
			fmt.Fprintf(os.Stderr, "mrspec: %s at %s; watching for changes (Ctrl-C ends)\n", outcome, time.Now().Format(time.TimeOnly))
		}
		return nil
	})
}
