package main

import (
	"github.com/spf13/cobra"

	"mrspec/internal/tools/runner"
)

// makeInterruptible has a signal end the commands promptly. Run has outputs to settle first, and awaits its phases itself.
func makeInterruptible(root *cobra.Command) {
	for _, command := range root.Commands() {
		run := command.RunE
		if run == nil || command.Name() == "run" {
			continue
		}
		command.RunE = func(command *cobra.Command, args []string) error {
			_, err := runner.Await(command.Context(), func() (struct{}, error) { return struct{}{}, run(command, args) })
			return err
		}
	}
}
