package main

import (
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"mrspec/internal/tools/lsp"
)

func newLSPCommand() *cobra.Command {
	var flags jobFlags
	command := &cobra.Command{
		Use:     "lsp",
		Short:   "Serve an editor with mistakes, completion, types and definitions, on standard input and output",
		Example: "  mrspec lsp -D day=2024-03-01",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			options, err := flags.options()
			if err != nil {
				return err
			}
			// Each keystroke compiles a job on a heap of a few megabytes, which would be collected several times for it.
			debug.SetGCPercent(1000)
			debug.SetMemoryLimit(256 << 20)
			return lsp.Serve(command.Context(), os.Stdin, os.Stdout, options.Params)
		},
	}
	command.Flags().StringArrayVarP(&flags.params, "param", "D", nil, "set a param in every job that has it, as `name=value`")
	command.Flags().Bool("stdio", true, "")
	command.Flags().Lookup("stdio").Hidden = true // some editors pass it to every server
	return command
}
