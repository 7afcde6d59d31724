package main

import (
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"mrspec/internal/base/diag"
	"mrspec/internal/tools/runner"
)

// clusterFlags are the flags that choose the engine.
type clusterFlags struct {
	engine, master string
	conf           []string
}

func (f *clusterFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.engine, "engine", "local", "run on this machine or on a cluster: `local|spark`")
	flags.StringVar(&f.master, "master", "", "the `URL` of Spark's master (default Spark's own)")
	flags.StringArrayVar(&f.conf, "spark-conf", nil, "pass a setting to Spark, as `key=value`")
}

// check never shows the value of a setting, which may be a secret.
func (f *clusterFlags) check() error {
	var mistakes diag.List
	switch {
	case f.engine != "local" && f.engine != "spark":
		mistakes.Addf(diag.Pos{}, "unknown engine %s%s", diag.Quote(f.engine), diag.Suggest(f.engine, []string{"local", "spark"}))
	case f.engine == "local" && (f.master != "" || len(f.conf) > 0):
		mistakes.Addf(diag.Pos{}, "--master and --spark-conf need --engine spark")
	}
	for _, setting := range f.conf {
		if key, _, ok := strings.Cut(setting, "="); !ok || key == "" {
			mistakes.Addf(diag.Pos{}, "a --spark-conf lacks its key or its value; write --spark-conf key=value")
		} else if regexp.MustCompile(`(?i)(secret|password|token|(access|secret).?key(.?id)?)$`).MatchString(key) {
			mistakes.Addf(diag.Pos{}, "--spark-conf %s would show a credential on a command line; set it in spark-defaults.conf or on the executors", diag.Escape(key))
		}
	}
	return mistakes.Err()
}

// spark returns nil for the local engine.
func (f *clusterFlags) spark(quiet bool) (*runner.Spark, error) {
	if err := f.check(); err != nil || f.engine == "local" {
		return nil, err
	}
	return &runner.Spark{Master: f.master, Conf: f.conf, Quiet: quiet}, nil
}

func newSparkTaskCommand() *cobra.Command {
	return &cobra.Command{
		Use:    runner.SparkTaskCommand,
		Short:  "Run one task for Spark, which starts this command on its executors",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return runner.ServeSparkTask(command.Context(), os.Stdin, os.Stdout)
		},
	}
}
