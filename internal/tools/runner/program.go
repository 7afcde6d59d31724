// Package runner compiles and runs jobs for package interpreter, and so for Go programs and the command line alike.
// All that surrounds an engine's work is here once: the choice of engine, the trash, the history and the report.
package runner

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"

	"mrspec/builtins"
	"mrspec/internal/base/diag"
	"mrspec/internal/exec/flow"
	"mrspec/internal/expr/env"
	"mrspec/internal/io/storage"
	"mrspec/internal/lang/compile"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
	"mrspec/spec"
)

// CompileOptions are those of package interpreter, which describes them.
type CompileOptions struct {
	Params  map[string]string
	Inputs  map[string][]string
	Outputs map[string]string
	Format  string
	Stdin   io.Reader
	Memory  int64
	Warn    func(warning string)

	Functions     []builtins.Custom
	AllowCommands bool
}

// ForTests returns those of the options that hold for a job's tests too.
func (o CompileOptions) ForTests() compile.Options {
	options := compile.Options{AllowCommands: o.AllowCommands}
	for _, f := range o.Functions {
		options.Functions = append(options.Functions, env.Unseal(env.Sealed(f)))
	}
	return options
}

// Program is a compiled job: what a run and every tool start from.
// Its fields are hidden because interpreter.Program has them too.
type Program struct {
	job      *job.Job
	options  compile.Options
	plan     *plan.Plan
	warnings diag.List
	streams  *storage.Streams
}

// Compile checks a job, and reads at most the headers of its inputs.
func Compile(ctx context.Context, loaded *spec.Job, options CompileOptions) (*Program, error) {
	j := Unseal(loaded)
	p := &Program{job: j, streams: storage.NewStreams(options.Stdin), options: options.ForTests()}
	p.options.Params, p.options.Inputs = maps.Clone(options.Params), options.Inputs
	p.options.Outputs, p.options.Format = outputPaths(j, options.Outputs), options.Format
	ctx, _ = p.Prepare(ctx, Resources{Memory: options.Memory})
	var err error
	p.plan, p.warnings, err = compile.Compile(ctx, j, p.options)
	if options.Warn != nil {
		for _, warning := range p.warnings {
			warning.Message = "warning: " + warning.Message
			options.Warn(warning.Error())
		}
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Unseal returns what a public job holds.
func Unseal(j *spec.Job) *job.Job { return job.Unseal((*job.Sealed)(j)) }

// outputPaths joins again a bare path that was taken for name=PATH. In -o out/day=1/a.csv, "out/day" names no output.
func outputPaths(j *job.Job, given map[string]string) map[string]string {
	paths := maps.Clone(given)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		known := slices.ContainsFunc(j.Outputs, func(o *job.Output) bool { return o.Name == name })
		_, hasBarePath := paths[""]
		if !known && !hasBarePath && strings.ContainsAny(name, `/\.`) {
			delete(paths, name)
			paths[""] = name + "=" + given[name]
		}
	}
	return paths
}

// Plan returns the plan as it comes from the compiler. Runs share it, so nothing may change it.
func (p *Program) Plan() *plan.Plan { return p.plan }

// Warnings returns what is valid in the job but probably not meant.
func (p *Program) Warnings() diag.List { return p.warnings }

// Condition checks the value of a flag as a condition on the rows of a step.
func (p *Program) Condition(step *plan.Table, flag, text string) (*plan.Expr, error) {
	return compile.Condition(p.job, p.options, step, flag, text)
}

// Prepare returns the context in which to read the program's inputs, and the options of the local engine.
func (p *Program) Prepare(ctx context.Context, resources Resources) (context.Context, flow.Options) {
	return resources.prepare(storage.WithOneLook(storage.WithStreams(ctx, p.streams)))
}
