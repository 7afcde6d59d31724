// Package compile resolves a job's names and types, and lowers its steps to a plan.
// The plan is naive: it carries every column and sorts wherever the language promises an order.
//
// Compile binds the params, and makes a table of each input, then of each step, and then the outputs.
// A step runs through compileMap, a union or a join, reduce, pipe and finish, which add nodes to one value of type rows.
// A mistake is recorded and compiling goes on: an expression that holds one is Invalid, a table has no result,
// and whatever uses either must say nothing more.
//
// The refuse_ files hold the checks for jobs that could run, but not as their author means. Those that
// depend on where a value comes from follow its lineage through the finished plan; checkOrigins starts them.
package compile

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"mrspec/internal/base/diag"
	"mrspec/internal/expr/cell"
	"mrspec/internal/expr/env"
	"mrspec/internal/lang/job"
	"mrspec/internal/lang/typecheck"
	"mrspec/internal/plan"
)

// Options is what the command line, or a test, changes in a job. Its paths are relative to the working directory.
type Options struct {
	Params  map[string]string   // -D
	Inputs  map[string][]string // -i
	Outputs map[string]string   // -o; the name "" stands for the only output
	Format  string              // of standard output, and of the paths in Outputs

	Functions     []env.Function // of a Go program
	AllowCommands bool           // lets a run start the programs of pipes
	// Given, if set, is the test to compile the job for. The plan then reads no real input and has no outputs.
	Given *job.Test
	// Editor, if set, is told what the compiler finds.
	Editor *Editor
}

type compiler struct {
	ctx       context.Context
	job       *job.Job
	options   Options
	functions *env.Env
	plan      *plan.Plan
	mistakes  diag.List
	warnings  diag.List
	failure   error // of the first input that is read and could not be described
	guessing  bool  // a test leaves out an input whose columns only its file could tell

	params        map[string]*plan.Expr
	writtenParams map[string]job.Value
	definitions   map[*job.Function]*typecheck.Definition
	inputs        map[string]*table
	blocks        map[*job.Job]*block // of each file
	block         *block              // being compiled
	stepPlaces    map[string]diag.Pos // by their names in the plan
	origins       map[plan.ColumnID]*origin
	ordered       []textUse              // the values that order, sort and aggregates put in order
	invalid       map[plan.ColumnID]bool // the columns whose expression holds a mistake
	uses          []use                  // the undeclared columns that the current expression names
	step          string                 // the input or step being compiled
}

// table is an input or a step, as those that read it see it.
type table struct {
	rows
	result  *plan.Table // nil if a mistake leaves the columns unknown, which silences all that reads them
	missing string      // an input that the table needs and that the test does not give
	failure error       // why an input could not be described, which matters only if something reads it
}

// Compile turns a job into a plan. It reads at most the headers of the inputs.
// The error is a diag.List of all the mistakes in the job and the options, if there are any.
func Compile(ctx context.Context, j *job.Job, options Options) (p *plan.Plan, warnings diag.List, err error) {
	c := &compiler{
		ctx: ctx, job: j, options: options, plan: &plan.Plan{JobFiles: j.Files()}, mistakes: slices.Clone(j.Mistakes),
		params: map[string]*plan.Expr{}, inputs: map[string]*table{}, stepPlaces: map[string]diag.Pos{},
		origins: map[plan.ColumnID]*origin{}, invalid: map[plan.ColumnID]bool{},
	}
	c.bindParams()
	c.defineFunctions()
	c.lookAhead(ctx)
	c.compileInputs(ctx)
	c.compileSteps()
	if options.Editor != nil && options.Editor.NamesOnly {
		return nil, nil, nil
	}
	c.checkOrigins(ctx)
	c.checkTests()
	if options.Given == nil {
		c.compileOutputs()
	}
	errors.As(c.warnings.Err(), &warnings)
	if err := c.mistakes.Err(); err != nil {
		return nil, warnings, err
	}
	if c.failure != nil {
		return nil, warnings, c.failure
	}
	return c.plan, warnings, nil
}

// record keeps the mistakes that err holds, and places any other error at pos.
func (c *compiler) record(pos diag.Pos, err error) {
	var mistakes diag.List
	if errors.As(err, &mistakes) {
		c.mistakes = append(c.mistakes, mistakes...)
	} else if err != nil {
		c.mistakes.Addf(pos, "%v", err)
	}
}

func (c *compiler) unknown(what string, name job.Name, choices []string) {
	c.mistakes.Addf(name.Pos, "unknown %s %s%s", what, diag.Quote(name.Text), diag.Suggest(name.Text, choices))
}

func (c *compiler) inputNames() []string {
	return collect(c.job.Inputs, func(in *job.Input) string { return in.Name })
}

func (c *compiler) stepNames() []string { return stepNames(c.job.Steps) }

// noteRead notes that a step or an output reads an input.
func (c *compiler) noteRead(input *table) { c.failure = cmp.Or(c.failure, input.failure) }

func collect[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

// zone returns the job's zone.
func (c *compiler) zone() *time.Location {
	zone, _ := cell.Zone(c.job.Zone) // spec has checked it
	return zone
}

func without(names, unwanted []string) []string {
	isUnwanted := map[string]bool{}
	for _, name := range unwanted {
		isUnwanted[name] = true
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return isUnwanted[name] })
}
