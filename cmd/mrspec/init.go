package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"mrspec/internal/tools/draft"
)

func newInitCommand() *cobra.Command {
	var flags inputFlags
	command := &cobra.Command{
		Use:   "init FILE...",
		Short: "Print a working job for some files, with the types that it saw",
		Long: `Print a working job for some files, folders or globs, with the types that it saw
in a sample of their rows. Those with the same columns become one input.
The flags are for what it cannot find out, or gets wrong.`,
		Example: `  mrspec init sales.csv > job.yaml
  mrspec init 'bills/*.xls' customers.jsonl
  mrspec init export.txt --encoding gbk --header=false`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) error {
			text, err := draft.Job(command.Context(), paths, flags.resolve(command))
			if err != nil {
				return flags.withAdvice(command, err)
			}
			_, err = fmt.Print(text)
			return err
		},
	}
	flags.register(command, "format")
	return command
}
