package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mrspec/internal/diag"
	"mrspec/internal/job"
	"mrspec/internal/local"
	"mrspec/internal/output"
	"mrspec/internal/storage/trash"
)

type runFlags struct {
	job               jobFlags
	engine            engineFlags
	outputs           []string
	format            string
	quiet             bool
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
	flags := command.Flags()
	flags.StringArrayVarP(&f.outputs, "output", "o", nil, "write an output elsewhere, as `[output=]PATH`")
	flags.StringVar(&f.format, "format", "", "the `format` of standard output and of -o")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "show no progress and no summary")
	flags.StringVar(&f.profile, "cpu-profile", "", "write a Go CPU profile to `FILE`")
	flags.StringVar(&f.timeline, "go-trace", "", "write a Go execution trace to `FILE`")
	return command
}

func (f *runFlags) run(ctx context.Context, path string) error {
	compileOptions, err := f.job.options()
	if err != nil {
		return err
	}
	options, err := f.engine.options()
	if err != nil {
		return err
	}
	j, err := loadJob(path)
	if err != nil {
		return err
	}
	compileOptions.Outputs, compileOptions.Format = outputPaths(j, f.outputs), f.format
	p, err := compileJob(ctx, j, compileOptions)
	if err != nil {
		return err
	}
	stopProfiling, err := startProfiling(f.profile, f.timeline)
	if err != nil {
		return err
	}
	options.Output = output.Options{
		Stdout: os.Stdout, Terminal: isTerminal(os.Stdout), Color: hasColor(os.Stdout),
		TrashPeriod: trash.DefaultPeriod, TempDir: options.TempDir,
		Notify: func(message string) { fmt.Fprintln(os.Stderr, "mrspec:", message) },
	}
	stats, err := local.Run(ctx, p, options)
	if err == nil {
		reportSkipped(stats)
	}
	return cmp.Or(err, stopProfiling())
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

func reportSkipped(stats *local.Stats) {
	for _, in := range stats.Inputs {
		if in.Skipped > 0 {
			fmt.Fprintf(os.Stderr, "mrspec: skipped %d of the rows of %s as bad; the first: %v\n", in.Skipped, diag.Escape(in.Name), in.FirstBad)
		}
	}
}
