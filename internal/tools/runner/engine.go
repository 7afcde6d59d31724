package runner

import (
	"context"
	"io"
	"path/filepath"

	"mrspec/internal/base/diag"
	"mrspec/internal/base/memory"
	"mrspec/internal/exec/flow"
	"mrspec/internal/exec/local"
	"mrspec/internal/exec/spark"
)

// MinMemory is the least that holds the program and some work.
const MinMemory = local.MinMemory

// Resources says what a run may use. Every zero value has a default, and none changes the result.
type Resources struct {
	Workers           int
	Memory, SplitSize int64
	TempDir           string
}

// prepare fits the resources to this machine, and holds the readers of inputs to the memory.
func (r Resources) prepare(ctx context.Context) (context.Context, flow.Options) {
	options := local.Fit(flow.Options{Workers: r.Workers, Memory: r.Memory, SplitSize: max(r.SplitSize, 0), TempDir: r.TempDir})
	return memory.WithLimit(ctx, max(options.Memory, MinMemory)), options
}

// Spark says how to reach a cluster.
type Spark struct {
	Master string
	Conf   []string // each key=value
	Quiet  bool     // do not say where Spark's log is
}

// SparkTaskCommand is the argument with which Spark starts this binary on its executors. It must lead to ServeSparkTask.
const SparkTaskCommand = spark.TaskCommand

// ServeSparkTask runs one task for Spark.
func ServeSparkTask(ctx context.Context, in io.Reader, out io.Writer) error {
	return spark.Serve(ctx, in, out)
}

func (r *run) onEngine(ctx context.Context, p *Program, options flow.Options) (*flow.Stats, error) {
	cluster := r.host.Spark
	if cluster == nil {
		return r.onThisMachine(ctx, p, options)
	}
	session, err := spark.NewSession(spark.Settings{
		Master: cluster.Master, Conf: cluster.Conf, Name: "mrspec " + filepath.Base(r.record.Job), LogDir: options.TempDir,
	})
	if err != nil {
		return nil, err
	}
	defer session.Close()
	session.Starved = r.Notify
	if !cluster.Quiet {
		session.Started = func(log string) { r.Notify("starting Spark; its log is " + diag.Escape(log)) }
	}
	if options.TempDir != "" { // executors have another working directory
		options.TempDir, err = filepath.Abs(options.TempDir)
		if err != nil {
			return nil, err
		}
	}
	options.Memory = r.Memory // this machine's size says nothing of the executors'
	return spark.Run(ctx, session, p.plan, options)
}
