// Package compile resolves a job's names and types, and lowers its steps to a plan.
// The plan is naive: it carries every column and sorts wherever the language promises an order.
package compile

import (
	"context"
	"errors"
	"slices"

	"mrspec/internal/base/diag"
	"mrspec/internal/expr/env"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

// Options is what the command line, or a test, changes in a job. Its paths are relative to the working directory.
type Options struct {
	Params  map[string]string   // -D
	Inputs  map[string][]string // -i
	Outputs map[string]string   // -o; the name "" stands for the only output
	Format  string              // of standard output, and of the paths in Outputs

	// Given, if set, is the test to compile the job for. The plan then reads no real input and has no outputs.
	Given *job.Test
}

type compiler struct {
	job       *job.Job
	options   Options
	functions *env.Env
	plan      *plan.Plan
	mistakes  diag.List
	warnings  diag.List
	failure   error // the first input that could not be described
	guessing  bool  // a test leaves out an input whose columns only its file could tell

	params        map[string]*plan.Expr
	writtenParams map[string]job.Value
	tables        map[string]*table // the inputs, and the steps so far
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
}

// Compile turns a job into a plan. It reads at most the headers of the inputs.
// The error is a diag.List of all the mistakes in the job and the options, if there are any.
func Compile(ctx context.Context, j *job.Job, options Options) (p *plan.Plan, warnings diag.List, err error) {
	c := &compiler{
		job: j, options: options, functions: env.Standard(), plan: &plan.Plan{JobFiles: j.Files()}, mistakes: slices.Clone(j.Mistakes),
		params: map[string]*plan.Expr{}, tables: map[string]*table{},
		origins: map[plan.ColumnID]*origin{}, invalid: map[plan.ColumnID]bool{},
	}
	c.bindParams()
	c.compileInputs(ctx)
	c.compileSteps(ctx)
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

func (c *compiler) stepNames() []string {
	return collect(c.job.Steps, func(s *job.Step) string { return s.Name.Text })
}

func (c *compiler) tableNames() []string { return append(c.inputNames(), c.stepNames()...) }

// table returns the input or earlier step of this name. Its result is nil if there is none.
func (c *compiler) table(name job.Name) *table {
	if t := c.tables[name.Text]; t != nil {
		return t
	}
	switch {
	case name.Text == c.step:
		c.mistakes.Addf(name.Pos, "step %s cannot read itself; name an input or an earlier step", diag.Quote(name.Text))
	case slices.Contains(c.stepNames(), name.Text):
		c.mistakes.Addf(name.Pos, "step %s comes later; move it above %s", diag.Quote(name.Text), diag.Quote(c.step))
	default:
		c.unknown("input or step", name, slices.DeleteFunc(c.tableNames(), func(n string) bool { return c.tables[n] == nil }))
	}
	return &table{}
}

func collect[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}
