package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"mrspec/internal/base/diag"
	"mrspec/internal/tools/history"
	"mrspec/internal/tools/runner"
	"mrspec/interpreter"
)

func newExplainCommand() *cobra.Command {
	var flags jobFlags
	var cache cacheFlags
	var format string
	command := &cobra.Command{
		Use:     "explain JOB",
		Short:   "Show a job's plan: the columns read, each step's stages and types, and the methods",
		Example: "  mrspec explain job.yaml\n  mrspec explain job.yaml --format mermaid",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			render := map[string]func(*interpreter.Program) string{
				"text": (*interpreter.Program).Explain, "mermaid": (*interpreter.Program).Mermaid,
			}[format]
			if render == nil {
				return diag.Errorf(diag.Pos{}, "--format must be text or mermaid, not %s", diag.Quote(format))
			}
			p, err := flags.compile(command.Context(), args[0], 0)
			if err != nil {
				return err
			}
			text := render(p)
			if format == "text" {
				forecast, err := forTools(p).Forecast(command.Context(), runner.CacheOptions{Folder: cache.folder, Off: cache.off})
				if err != nil {
					return err
				}
				if forecast != nil {
					text += forecastText(forecast)
				}
			}
			_, err = fmt.Print(text)
			return err
		},
	}
	flags.register(command)
	cache.register(command)
	command.Flags().StringVar(&format, "format", "text", "the `format`: text, or mermaid for a diagram")
	return command
}

// forecastText is a last paragraph for a plan.
func forecastText(forecast *history.Run) string {
	text := fmt.Sprintf("\ncache %s, in a run that starts now\n", diag.Escape(forecast.Cache))
	reuses := forecast.Reuses()
	if forecast.Error != "" {
		reuses = []history.Reuse{{Name: "unknown", What: forecast.Error}}
	}
	for _, reuse := range reuses {
		text += fmt.Sprintf("  %-12s  %s\n", diag.Escape(reuse.Name), diag.Escape(reuse.What))
	}
	return text
}
