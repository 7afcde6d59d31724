package main

import (
	"os"

	"github.com/spf13/cobra"

	"mrspec/spec"
)

func newSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of a job file, for editors",
		Long: `Print the JSON Schema of a job file. An editor with a YAML language server
completes and checks a job that starts with this line:

  # yaml-language-server: $schema=mrspec.schema.json`,
		Example: "  mrspec schema > mrspec.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := os.Stdout.Write(spec.Schema())
			return err
		},
	}
}
