package main

import (
	"context"
	"os"
	"time"

	"github.com/spf13/cobra"

	"mrspec/internal/plan"
	"mrspec/internal/tools/preview"
	"mrspec/internal/tools/rewrite"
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
	options, err := f.job.options()
	if err != nil {
		return err
	}
	j, err := loadJob(path)
	if err != nil {
		return err
	}
	p, err := compileJob(ctx, j, options)
	if err != nil {
		return err
	}
	steps := p.Steps
	if f.step != "" {
		step, err := rewrite.Step(p, f.step)
		if err != nil {
			return err
		}
		steps = []*plan.Table{step}
	}
	result, err := preview.Run(ctx, p, preview.Options{Steps: steps, Search: f.search})
	if err != nil {
		return err
	}
	if _, err = os.Stdout.Write(result.Append(nil, int(f.rows), sampleStyle())); err == nil && result.Unreadable {
		return errReported
	}
	return err
}
