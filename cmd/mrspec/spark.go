package main

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"mrspec/internal/base/diag"
	"mrspec/internal/exec/flow"
	"mrspec/internal/exec/local"
	"mrspec/internal/exec/spark"
	"mrspec/internal/plan"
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

// runOnEngine runs a plan on the engine that the flags choose. path is the job's.
func (f *runFlags) runOnEngine(ctx context.Context, path string, p *plan.Plan, options flow.Options) (*flow.Stats, error) {
	if f.cluster.engine == "local" {
		return local.Run(ctx, p, options)
	}
	session, err := spark.NewSession(spark.Settings{
		Master: f.cluster.master, Conf: f.cluster.conf, Name: "mrspec " + filepath.Base(path), LogDir: options.TempDir,
	})
	if err != nil {
		return nil, err
	}
	defer session.Close()
	if !f.quiet {
		session.Started = func(log string) { options.Output.Notify("starting Spark; its log is " + diag.Escape(log)) }
	}
	if options.TempDir != "" { // executors have another working directory
		if options.TempDir, err = filepath.Abs(options.TempDir); err != nil {
			return nil, err
		}
	}
	options.Memory = int64(f.engine.memory) // this machine's size says nothing of the executors'
	return spark.Run(ctx, session, p, options)
}

func newSparkTaskCommand() *cobra.Command {
	return &cobra.Command{
		Use:    spark.TaskCommand,
		Short:  "Run one task for Spark, which starts this command on its executors",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return spark.Serve(command.Context(), os.Stdin, os.Stdout)
		},
	}
}
