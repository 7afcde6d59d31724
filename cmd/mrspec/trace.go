package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"mrspec/internal/tools/trace"
)

type traceFlags struct {
	job          jobFlags
	resources    resourceFlags
	where, step  string
	lines, files count
}

func newTraceCommand() *cobra.Command {
	f := traceFlags{lines: 10, files: 20}
	command := &cobra.Command{
		Use:   "trace JOB --where EXPR",
		Short: "Show the input lines that result rows come from",
		Example: `  mrspec trace job.yaml --where 'country == "NO"'
  mrspec trace job.yaml --step sales --where 'amount < 0' --lines 100`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error { return f.run(command.Context(), args[0]) },
	}
	flags := command.Flags()
	flags.StringVar(&f.where, "where", "", "trace the rows for which `EXPR` is true")
	flags.StringVar(&f.step, "step", "", "the `step` whose rows to trace (default the output's)")
	flags.Var(&f.lines, "lines", "show `N` lines of each file, and count the rest")
	flags.Var(&f.files, "files", "show `N` files of each input, and count the rest")
	f.job.register(command)
	f.resources.register(command)
	return command
}

func (f *traceFlags) run(ctx context.Context, path string) error {
	resources, err := f.resources.apply()
	if err != nil {
		return err
	}
	p, err := f.job.compile(ctx, path, resources.Memory)
	if err != nil {
		return err
	}
	result, err := trace.Run(ctx, forTools(p), trace.Options{Step: f.step, Where: f.where, Lines: int(f.lines), Files: int(f.files), Resources: resources})
	if err != nil {
		return err
	}
	_, err = os.Stdout.Write(result.Append(nil, sampleStyle()))
	return err
}
