// Package jobtest runs the tests that a job file holds.
package jobtest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/exec/flow"
	"mrspec/internal/exec/local"
	"mrspec/internal/lang/compile"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

// Result is the outcome of one test.
type Result struct {
	Name    string
	Failure string // lines for people, each with its line end; empty if the test passed
}

// Run runs a job's tests in order. The error is a diag.List of the mistakes in the job
// and in its tests, which have no Result, or else the context's.
func Run(ctx context.Context, j *job.Job, compiling compile.Options, options flow.Options) ([]Result, error) {
	if err := j.Mistakes.Err(); err != nil {
		return nil, err
	}
	var results []Result
	var mistakes diag.List
	for _, test := range j.Tests {
		compiling.Given = test
		t := &trial{job: j, test: test, compiling: compiling, options: options}
		t.run(ctx)
		if err := ctx.Err(); err != nil {
			return results, err
		}
		mistakes = append(mistakes, t.mistakes...)
		if len(t.mistakes) == 0 {
			results = append(results, Result{test.Name.Text, t.failure.String()})
		}
	}
	return results, mistakes.Err()
}

// trial is one run of a test.
type trial struct {
	job       *job.Job
	test      *job.Test
	compiling compile.Options
	options   flow.Options

	mistakes diag.List
	failure  strings.Builder
}

func (t *trial) run(ctx context.Context) {
	p, _, err := compile.Compile(ctx, t.job, t.compiling)
	if err != nil {
		t.record(t.test.Name.Pos, err)
		return
	}
	for _, fixture := range t.test.Expect {
		t.record(fixture.Name.Pos, t.compare(ctx, p, fixture))
	}
}

func (t *trial) record(pos diag.Pos, err error) {
	if mistakes, ok := errors.AsType[diag.List](err); ok {
		t.mistakes = append(t.mistakes, mistakes...)
	} else if err != nil {
		fmt.Fprintf(&t.failure, "%s: %v\n", pos, err)
	}
}

// compare fails if a step does not give the rows of the fixture.
func (t *trial) compare(ctx context.Context, p *plan.Plan, fixture job.Fixture) error {
	name := diag.Quote(fixture.Name.Text)
	if slices.ContainsFunc(t.test.Given, func(given job.Fixture) bool { return given.Name.Text == fixture.Name.Text }) {
		return diag.Errorf(fixture.Name.Pos, "step %s is also given, so it would not run; give what it reads, or expect a later step", name)
	}
	index := slices.IndexFunc(p.Steps, func(step *plan.Table) bool { return step.Name == fixture.Name.Text })
	if index < 0 {
		return diag.Errorf(fixture.Name.Pos, "step %s has no columns in this test; give its input a header or a row", name)
	}
	step := p.Steps[index]
	want, err := t.expected(ctx, fixture, step.Columns)
	if err != nil {
		return err
	}
	var got []row
	count := 0
	err = local.Rows(ctx, p, step, t.options, func(b *column.Batch) error {
		room := len(want.rows) + mostDifferences + lookahead - len(got) // no diff shows rows beyond these
		got, count = appendRows(got, b.Slice(0, min(b.Len, room)), want.emptyIsNull), count+b.Len
		return nil
	})
	if err != nil {
		return fmt.Errorf("step %s failed: %w", name, err)
	}
	if diff := diffRows(step.Columns.Names(), want.rows, got); diff != "" {
		return fmt.Errorf("step %s %s (- expected, + given by the step)\n%s", name, summary(want.rows, got, count), diff)
	}
	return nil
}
