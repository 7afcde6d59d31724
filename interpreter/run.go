package interpreter

import (
	"context"
	"io"
	"time"

	"mrspec/internal/tools/history"
	"mrspec/internal/tools/runner"
)

// RunOptions says how to run. Every zero value has a default, and none changes the result.
type RunOptions struct {
	Stdout    io.Writer // default os.Stdout
	Workers   int       // default one for each core
	Memory    int64     // bytes to hold before spilling, and the bound on what cannot spill; default half of the machine's
	TempDir   string    // where to spill; default the system's
	SplitSize int64     // bytes of an input that a worker takes at a time; default 4 MiB

	Cache     string // a folder that keeps work for the next run; default the job's cache
	NoCache   bool   // uses none, even if the job names one
	CacheSize int64  // the most bytes that it holds; default 10 GiB

	// TrashPeriod is how long replaced outputs are kept; if negative, not at all.
	// The default is $MRSPEC_TRASH_PERIOD, or else 24 hours.
	TrashPeriod time.Duration

	History bool                 // adds the run to those that "mrspec history" lists
	Report  string               // a file for the run's counters, time and outcome, as after --report
	Notify  func(message string) // is told what a person should know, such as the first row that was skipped
}

func (o RunOptions) forRunner() runner.Options {
	return runner.Options{
		Resources: runner.Resources{Workers: o.Workers, Memory: o.Memory, SplitSize: o.SplitSize, TempDir: o.TempDir},
		Cache:     runner.CacheOptions{Folder: o.Cache, Off: o.NoCache, Size: o.CacheSize},
		Stdout:    o.Stdout, TrashPeriod: o.TrashPeriod, History: o.History, Report: o.Report, Notify: o.Notify,
	}
}

// Result counts the rows of a run.
type Result struct {
	Rows    map[string]int64 // by the name of each input and step that ran
	Skipped map[string]int64 // bad rows, by the name of the input
}

// Run runs the job. Its outputs appear only if all of it succeeds, and what they replace goes to the trash.
func (p *Program) Run(ctx context.Context, options RunOptions) (*Result, error) {
	return resultOf(p.compiled().Run(ctx, options.forRunner()))
}

// RunFile loads, compiles and runs the job file at path, as "mrspec run" does.
// The history and the report then also tell of a job that has mistakes.
func RunFile(ctx context.Context, path string, compile CompileOptions, run RunOptions) (*Result, error) {
	return resultOf(runner.RunFile(ctx, path, runner.CompileOptions(compile), run.forRunner()))
}

func resultOf(record *history.Run, err error) (*Result, error) {
	if err != nil {
		return nil, err
	}
	result := &Result{Rows: map[string]int64{}, Skipped: map[string]int64{}}
	for _, in := range record.Inputs {
		result.Rows[in.Name], result.Skipped[in.Name] = in.Rows, in.Skipped
	}
	for _, step := range record.Steps {
		result.Rows[step.Name] = step.RowsOut
	}
	return result, nil
}
