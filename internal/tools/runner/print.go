package runner

import (
	"context"
	"io"

	"mrspec/internal/exec/flow"
	"mrspec/internal/exec/local"
	"mrspec/internal/io/output"
	"mrspec/internal/plan"
)

// CheckOutput reports what is wrong with the output of a plan that no compiler has seen.
func CheckOutput(p *plan.Plan) error { return output.Check(p.Outputs[0]) }

// Print runs a plan whose output is standard output, and keeps no record of that.
func Print(ctx context.Context, p *plan.Plan, stdout io.Writer, terminal bool) error {
	_, err := local.Run(ctx, p, flow.Options{Output: output.Options{Stdout: stdout, Terminal: terminal}})
	return err
}
