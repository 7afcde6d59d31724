package main

import (
	"errors"

	"github.com/spf13/cobra"
)

func newCheckCommand() *cobra.Command {
	var flags jobFlags
	command := &cobra.Command{
		Use:     "check JOB...",
		Short:   "Report every mistake in job files, reading at most the inputs' headers",
		Example: "  mrspec check jobs/*.yaml",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) error {
			if _, err := flags.options(); err != nil {
				return err // once, not for each job
			}
			var failures []error
			for _, path := range expand(paths) {
				_, err := flags.compile(command.Context(), path, 0)
				failures = append(failures, err)
			}
			return errors.Join(failures...)
		},
	}
	flags.register(command)
	return command
}
