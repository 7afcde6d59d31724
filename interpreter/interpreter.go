// Package interpreter checks and runs the jobs that package spec has read.
package interpreter

import (
	"cmp"
	"context"
	"io"
	"os"

	"mrspec/internal/exec/flow"
	"mrspec/internal/exec/local"
	"mrspec/internal/io/output"
	"mrspec/internal/io/storage/trash"
	"mrspec/internal/lang/compile"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
	"mrspec/internal/tools/explain"
	"mrspec/spec"
)

// CompileOptions changes a job as the command line does. Its paths are relative to the working directory.
type CompileOptions struct {
	Params  map[string]string   // values of params, as after -D
	Inputs  map[string][]string // other paths for inputs, as after -i
	Outputs map[string]string   // other paths for outputs, as after -o; "" names the only output
	Format  string              // of standard output and of Outputs
}

// Program is a checked job. It may be run many times, unless it reads standard input or a pipe.
type Program struct {
	plan     *plan.Plan
	warnings []string
}

// Compile checks a job, reading at most the headers of its inputs. The error lists every mistake with its place.
func Compile(ctx context.Context, j *spec.Job, options CompileOptions) (*Program, error) {
	p, warnings, err := compile.Compile(ctx, job.Unseal((*job.Sealed)(j)), compile.Options{
		Params: options.Params, Inputs: options.Inputs, Outputs: options.Outputs, Format: options.Format,
	})
	if err != nil {
		return nil, err
	}
	program := &Program{plan: p}
	for _, warning := range warnings {
		program.warnings = append(program.warnings, warning.Error())
	}
	return program, nil
}

// Warnings returns what is valid in the job but probably not meant.
func (p *Program) Warnings() []string { return p.warnings }

// Explain describes the plan for people. Its layout may change between releases.
func (p *Program) Explain() string { return explain.Text(p.plan) }

// RunOptions says how to run. Every zero value has a default, and none changes the result.
type RunOptions struct {
	Stdout  io.Writer // default os.Stdout
	Workers int       // default one for each core
	Memory  int64     // bytes to hold before spilling; default half of the machine's
	TempDir string    // where to spill; default the system's
}

// Result counts the rows of a run.
type Result struct {
	Rows    map[string]int64 // by the name of each input and step that ran
	Skipped map[string]int64 // bad rows, by the name of the input
}

// Run runs the job. Its outputs appear only if all of it succeeds, and what they replace goes to the trash.
func (p *Program) Run(ctx context.Context, options RunOptions) (*Result, error) {
	stats, err := local.Run(ctx, p.plan, local.Fit(flow.Options{
		Workers: options.Workers, Memory: options.Memory, TempDir: options.TempDir,
		Output: output.Options{
			Stdout: cmp.Or[io.Writer](options.Stdout, os.Stdout), TempDir: options.TempDir, TrashPeriod: trash.DefaultPeriod,
		},
	}))
	if err != nil {
		return nil, err
	}
	result := &Result{Rows: map[string]int64{}, Skipped: map[string]int64{}}
	for _, in := range stats.Inputs {
		result.Rows[in.Name], result.Skipped[in.Name] = in.Rows, in.Skipped
	}
	for _, step := range stats.Steps {
		result.Rows[step.Name] = step.RowsOut
	}
	return result, nil
}
