package main

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"mrspec/internal/base/diag"
	"mrspec/internal/tools/history"
	"mrspec/internal/tools/runner"
	"mrspec/interpreter"
)

type runFlags struct {
	job                 jobFlags
	resources           resourceFlags
	cluster             clusterFlags
	cache               cacheFlags
	cacheSize           byteSize
	watch               bool
	outputs             []string
	format, step        string
	quiet               bool
	report              string
	trashPeriod         string
	cpuProfile, goTrace string
}

func newRunCommand() *cobra.Command {
	var f runFlags
	command := &cobra.Command{
		Use:   "run JOB",
		Short: "Run a job; - reads it from standard input",
		Example: `  mrspec run job.yaml
  mrspec run job.yaml -D month=2024-03 -i calls='bills/*.xls' -o totals.csv
  mrspec run job.yaml --step large_orders
  mrspec run job.yaml --cache .cache --watch`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if f.watch {
				return f.runOnChanges(command.Context(), args[0])
			}
			return f.run(command.Context(), args[0])
		},
	}
	f.job.register(command)
	flags := command.Flags()
	flags.StringArrayVarP(&f.outputs, "output", "o", nil, "write an output elsewhere, as `[output=]PATH`")
	flags.StringVar(&f.format, "format", "", "the `format` of standard output and of -o")
	flags.StringVar(&f.step, "step", "", "print this `step` in full, and write no output")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "show no progress and no summary")
	flags.StringVar(&f.report, "report", "", "write the run's counters, time and outcome to `FILE`, as JSON")
	flags.StringVar(&f.trashPeriod, "trash-period", "", "keep replaced outputs for this `time`, or 0 for no trash (default $"+runner.TrashPeriodVariable+", else 24h)")
	f.cache.register(command)
	flags.Var(&f.cacheSize, "cache-size", "the most that the cache holds (default 10GiB)")
	flags.BoolVar(&f.watch, "watch", false, "run again whenever the job or an input changes, until Ctrl-C")
	f.resources.register(command)
	f.cluster.register(command)
	flags.StringVar(&f.cpuProfile, "cpu-profile", "", "write a Go CPU profile to `FILE`")
	flags.StringVar(&f.goTrace, "go-trace", "", "write a Go execution trace to `FILE`")
	return command
}

func (f *runFlags) run(ctx context.Context, path string) error {
	period, err := runner.ParseTrashPeriod("--trash-period", f.trashPeriod)
	if err != nil {
		return err
	}
	compileOptions, jobErr := f.job.options()
	outputs, outputsErr := f.outputPaths()
	compileOptions.Outputs, compileOptions.Format = outputs, f.format
	resources, resourcesErr := f.resources.apply()
	spark, clusterErr := f.cluster.spark(f.quiet)

	var bar progressBar
	options := interpreter.RunOptions{
		Workers: resources.Workers, Memory: resources.Memory, SplitSize: resources.SplitSize, TempDir: resources.TempDir,
		Cache: f.cache.folder, NoCache: f.cache.off, CacheSize: int64(f.cacheSize),
		TrashPeriod: period, History: true, Report: f.report, Notify: bar.notify,
	}
	host := runner.Host{
		Terminal: isTerminal(os.Stdout), Color: hasColor(os.Stdout), Progress: &bar.Progress,
		CPUProfile: f.cpuProfile, GoTrace: f.goTrace, Spark: spark, Step: f.step,
		Mistakes: cmp.Or(jobErr, outputsErr, resourcesErr, clusterErr), Exits: true,
	}
	if !f.quiet && hasViewer() {
		if os.Getenv("TERM") != "dumb" {
			bar.start()
		}
		if host.Terminal {
			options.Stdout = screen{os.Stdout, &bar}
		}
		host.Finished = func(record *history.Run) {
			bar.stop()
			if record.Outcome == history.Succeeded {
				printSummary(record)
			}
		}
	}
	_, err = interpreter.RunFile(runner.WithHost(ctx, host), path, compileOptions, options)
	return err
}

// outputPaths reads -o. A bare path has the name "".
func (f *runFlags) outputPaths() (map[string]string, error) {
	paths := map[string]string{}
	for _, setting := range f.outputs {
		name, path, named := strings.Cut(setting, "=")
		if !named {
			name, path = "", setting
		}
		if earlier, set := paths[name]; set && earlier != path {
			return nil, diag.Errorf(diag.Pos{}, "-o gives one output two paths, %s and %s; keep one, or add an output to the job", diag.Quote(earlier), diag.Quote(path))
		}
		paths[name] = path
	}
	return paths, nil
}
