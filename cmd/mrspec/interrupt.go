package main

import (
	"github.com/spf13/cobra"

	"mrspec/internal/tools/runner"
)

// makeInterruptible has a signal end the commands promptly. Run and query have outputs to settle first, and await their phases themselves.
func makeInterruptible(root *cobra.Command) {
	for _, command := range root.Commands() {
		run := command.RunE
		if run == nil || command.Name() == "run" || command.Name() == "query" {
			continue
		}
		command.RunE = func(command *cobra.Command, args []string) error {
			_, err := runner.Await(command.Context(), func() (struct{}, error) { return struct{}{}, run(command, args) })
			return err
		}
	}
}
