package main

import (
	"context"
	"os"
	"time"

	"github.com/spf13/cobra"

	"mrspec/internal/tools/preview"
)

type previewFlags struct {
	job    jobFlags
	step   string
	rows   count
	search time.Duration
}

func newPreviewCommand() *cobra.Command {
	f := previewFlags{rows: 5}
	command := &cobra.Command{
		Use:   "preview JOB",
		Short: "Show a few real rows at each stage of each step, whatever the inputs' size",
		Example: `  mrspec preview job.yaml
  mrspec preview job.yaml --step totals --rows 20 --search 10s`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error { return f.run(command.Context(), args[0]) },
	}
	f.job.register(command)
	flags := command.Flags()
	flags.StringVar(&f.step, "step", "", "show only this `step`")
	flags.Var(&f.rows, "rows", "show `N` rows at each stage")
	flags.DurationVar(&f.search, "search", 600*time.Millisecond, "the `time` to spend looking for rows that pass filters and meet in joins")
	return command
}

func (f *previewFlags) run(ctx context.Context, path string) error {
	p, err := f.job.compile(ctx, path, 0)
	if err != nil {
		return err
	}
	result, err := preview.Run(ctx, forTools(p), preview.Options{Step: f.step, Search: f.search})
	if err != nil {
		return err
	}
	_, err = os.Stdout.Write(result.Append(nil, int(f.rows), sampleStyle()))
	if err == nil && result.Unreadable {
		return errReported
	}
	return err
}
