package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"mrspec/internal/tools/adhoc"
	"mrspec/internal/tools/runner"
)

type describeFlags struct {
	data      dataFlags
	resources resourceFlags
	format    string
}

func newDescribeCommand() *cobra.Command {
	var f describeFlags
	command := &cobra.Command{
		Use:   "describe FILE...",
		Short: "Say what each column of some files holds, over all their rows",
		Example: `  mrspec describe sales.csv
  mrspec describe 'bills/*.xls' --format markdown`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) error {
			resources, err := f.resources.apply()
			if err != nil {
				return err
			}
			return f.data.with(command, paths, resources, func(files *adhoc.Files) error { return f.run(command.Context(), files) })
		},
	}
	command.Flags().StringVar(&f.format, "format", "", "the `format` to print (default a table on a terminal, else csv)")
	f.data.register(command)
	f.data.registerFrom(command)
	f.resources.register(command)
	return command
}

func (f *describeFlags) run(ctx context.Context, files *adhoc.Files) error {
	if err := runner.CheckOutput(adhoc.Table(nil, f.format)); err != nil {
		return err
	}
	descriptions, err := files.Describe(ctx)
	if err != nil {
		return err
	}
	if f.format != "table" && (f.format != "" || !isTerminal(os.Stdout)) {
		return runner.Print(ctx, adhoc.Table(descriptions, f.format), os.Stdout, isTerminal(os.Stdout))
	}
	var text []byte
	for i, d := range descriptions {
		if i > 0 {
			text = append(text, '\n')
		}
		text = d.Append(text, sampleStyle())
	}
	_, err = os.Stdout.Write(text)
	return err
}
