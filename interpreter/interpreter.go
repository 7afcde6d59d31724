// Package interpreter checks, explains, runs and tests the jobs that package spec has read.
// The mrspec command does all four through it.
package interpreter

import (
	"context"
	"io"

	"mrspec/builtins"
	"mrspec/internal/tools/explain"
	"mrspec/internal/tools/runner"
	"mrspec/spec"
)

// CompileOptions changes a job as the command line does. Its paths are relative to the working directory.
type CompileOptions struct {
	Params  map[string]string   // values of params, as after -D
	Inputs  map[string][]string // other paths for inputs, as after -i
	Outputs map[string]string   // other paths for outputs, as after -o; "" names the only output
	Format  string              // of standard output and of Outputs

	Stdin  io.Reader            // what the path "-" reads; default os.Stdin
	Memory int64                // bytes to hold while reading headers; default half of the machine's
	Warn   func(warning string) // is told each warning, also of a job that has mistakes

	Functions []builtins.Custom // for expressions to call, beside the built-in ones
	// AllowCommands lets runs and tests start the programs that the job names under pipe, with all the rights of this one.
	AllowCommands bool
}

// Program is a checked job. It may be run many times, and by several goroutines at once,
// unless it reads standard input or a pipe. Compile it again for each of those.
type Program runner.Program

// Compile checks a job, reading at most the headers of its inputs. The error lists every mistake with its place.
func Compile(ctx context.Context, j *spec.Job, options CompileOptions) (*Program, error) {
	p, err := runner.Compile(ctx, j, runner.CompileOptions(options))
	return (*Program)(p), err
}

func (p *Program) compiled() *runner.Program { return (*runner.Program)(p) }

// Warnings returns what is valid in the job but probably not meant.
func (p *Program) Warnings() []string {
	var warnings []string
	for _, warning := range p.compiled().Warnings() {
		warnings = append(warnings, warning.Error())
	}
	return warnings
}

// Explain describes the plan for people. Its layout may change between releases.
func (p *Program) Explain() string { return explain.Text(p.compiled().Plan()) }

// Mermaid draws the plan as a Mermaid flowchart.
func (p *Program) Mermaid() string { return explain.Mermaid(p.compiled().Plan()) }
