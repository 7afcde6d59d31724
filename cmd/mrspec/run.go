package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mrspec/internal/base/diag"
	"mrspec/internal/exec/flow"
	"mrspec/internal/io/output"
	"mrspec/internal/io/storage/commit"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
	"mrspec/internal/tools/history"
)

type runFlags struct {
	job               jobFlags
	engine            engineFlags
	cluster           clusterFlags
	outputs           []string
	format            string
	quiet             bool
	report            string
	trashPeriod       string
	profile, timeline string
}

func newRunCommand() *cobra.Command {
	var f runFlags
	command := &cobra.Command{
		Use:   "run JOB",
		Short: "Run a job",
		Example: `  mrspec run job.yaml
  mrspec run job.yaml -D month=2024-03 -i calls='bills/*.xls' -o totals.csv`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error { return f.run(command.Context(), args[0]) },
	}
	f.job.register(command)
	f.engine.register(command)
	f.cluster.register(command)
	flags := command.Flags()
	flags.StringArrayVarP(&f.outputs, "output", "o", nil, "write an output elsewhere, as `[output=]PATH`")
	flags.StringVar(&f.format, "format", "", "the `format` of standard output and of -o")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "show no progress and no summary")
	flags.StringVar(&f.report, "report", "", "write the run's counters, time and outcome to `FILE`, as JSON")
	flags.StringVar(&f.trashPeriod, "trash-period", "", "keep replaced outputs for this `time`, or 0 for no trash (default $"+trashPeriodVariable+", else 24h)")
	flags.StringVar(&f.profile, "cpu-profile", "", "write a Go CPU profile to `FILE`")
	flags.StringVar(&f.timeline, "go-trace", "", "write a Go execution trace to `FILE`")
	return command
}

func (f *runFlags) run(ctx context.Context, path string) error {
	period, err := trashPeriod(f.trashPeriod)
	if err != nil {
		return err
	}
	r := newRecorder(path, f.report, period)
	err = r.finish(ctx, f.runJob(ctx, r))
	if r.Outcome == history.Succeeded && !f.quiet && watched() {
		printSummary(r.Run)
	}
	return err
}

func (f *runFlags) runJob(ctx context.Context, r *recorder) error {
	compileOptions, err := f.job.options()
	if err != nil {
		return err
	}
	options, err := f.engine.options()
	if err = cmp.Or(err, f.cluster.check()); err != nil {
		return err
	}
	j, err := await(ctx, func() (*job.Job, error) { return loadJob(r.Job) })
	if err != nil {
		return err
	}
	r.noteJob(j, compileOptions.Params)
	compileOptions.Outputs, compileOptions.Format = outputPaths(j, f.outputs), f.format
	p, err := await(ctx, func() (*plan.Plan, error) { return compileJob(ctx, j, compileOptions) })
	if err != nil {
		return err
	}
	if err := r.notePlan(ctx, p); err != nil {
		return err
	}
	stopProfiling, err := startProfiling(f.profile, f.timeline, func(path string) (io.WriteCloser, error) { return r.create(ctx, path) })
	if err != nil {
		return err
	}
	stats, err := f.runPlan(ctx, p, options, r)
	r.noteStats(stats)
	if err == nil || closedPipe(err) {
		reportSkipped(stats)
	}
	return cmp.Or(err, stopProfiling())
}

// runPlan returns soon after a signal, with the outputs either committed or cleaned up.
func (f *runFlags) runPlan(ctx context.Context, p *plan.Plan, options flow.Options, r *recorder) (*flow.Stats, error) {
	var bar progressBar
	var brake commit.Brake
	options.Progress = &bar.Progress
	options.Output = output.Options{
		Stdout: os.Stdout, Terminal: isTerminal(os.Stdout), Color: hasColor(os.Stdout),
		TrashPeriod: r.trashPeriod, TempDir: options.TempDir, Notify: bar.notify, Brake: &brake,
	}
	if !f.quiet && watched() && os.Getenv("TERM") != "dumb" {
		bar.start()
		defer bar.stop()
		if options.Output.Terminal {
			options.Output.Stdout = screen{os.Stdout, &bar}
		}
	}
	stats, err := await(ctx, func() (*flow.Stats, error) { return f.runOnEngine(ctx, r.Job, p, options) })
	if ctx.Err() != nil && brake.Pull() {
		err = nil
	}
	return cmp.Or(stats, &flow.Stats{}), err
}

// outputPaths reads -o. A path may hold "=", as a partition's does, so only a name that could be an output counts as one.
func outputPaths(j *job.Job, settings []string) map[string]string {
	paths := map[string]string{}
	for _, setting := range settings {
		name, path, named := strings.Cut(setting, "=")
		known := slices.ContainsFunc(j.Outputs, func(o *job.Output) bool { return o.Name == name })
		if !named || !known && strings.ContainsAny(name, `/\.`) {
			name, path = "", setting
		}
		paths[name] = path
	}
	return paths
}

func reportSkipped(stats *flow.Stats) {
	for _, in := range stats.Inputs {
		if in.Skipped > 0 {
			fmt.Fprintf(os.Stderr, "mrspec: skipped %d of the rows of %s as bad; the first: %v\n", in.Skipped, diag.Escape(in.Name), in.FirstBad)
		}
	}
}
