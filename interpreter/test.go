package interpreter

import (
	"context"

	"mrspec/internal/exec/flow"
	"mrspec/internal/tools/jobtest"
	"mrspec/internal/tools/runner"
	"mrspec/spec"
)

// TestResult is the outcome of one of a job's tests.
type TestResult struct {
	Name    string
	Failure string // a row diff or an error, for people; empty if the test passed
}

// Test runs a job's tests, which read no real input and write no output.
// The error lists the mistakes in the job and its tests; a test that fails is none.
func Test(ctx context.Context, j *spec.Job) ([]TestResult, error) {
	return TestWith(ctx, j, CompileOptions{})
}

// TestWith is Test with the Functions and AllowCommands of the options. A test sets its own params and inputs.
func TestWith(ctx context.Context, j *spec.Job, options CompileOptions) ([]TestResult, error) {
	outcomes, err := jobtest.Run(ctx, runner.Unseal(j), runner.CompileOptions(options).ForTests(), flow.Options{})
	var results []TestResult
	for _, outcome := range outcomes {
		results = append(results, TestResult(outcome))
	}
	return results, err
}
