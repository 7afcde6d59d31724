// Package preview runs a job on a sample of its inputs, one stage at a time.
package preview

import (
	"context"
	"errors"
	"slices"
	"time"

	"mrspec/internal/base/column"
	"mrspec/internal/exec/flow"
	"mrspec/internal/plan"
	"mrspec/internal/plan/optimize"
	"mrspec/internal/tools/rewrite"
	"mrspec/internal/tools/runner"
)

const (
	// An input that ends within maxRows and maxBytes is read whole. Of a longer one, the sample starts with headRows.
	maxRows  = 20_000
	maxBytes = 8 << 20
	headRows = 1000

	// A stage, such as a cross join, is cut off at maxStageRows, maxStageBytes or stageTime.
	maxStageRows  = 200_000
	maxStageBytes = 32 << 20
	stageTime     = 2 * time.Second

	splitSize = 256 << 10 // small, so that little is read ahead
)

// Options says what to preview.
type Options struct {
	Step   string        // empty for all
	Search time.Duration // how long to look beyond the first rows of the inputs, in all
}

// rows is the part of a node's rows that the sample gives.
type rows struct {
	*column.Batch
	whole   bool // these are all the rows that a run gives
	skipped rewrite.Skips
	failure error // what stopped the node after these rows
}

type previewer struct {
	*rewrite.Builder
	inputs  map[*plan.Node]*sample // by scan
	results map[*plan.Node]rows    // from the samples as they are now
}

// Run samples the inputs of the steps, and returns the stages that those rows pass through. A failure belongs to its stage.
func Run(ctx context.Context, program *runner.Program, options Options) (*Preview, error) {
	ctx, _ = program.Prepare(ctx, runner.Resources{})
	p := program.Plan()
	steps := p.Steps
	if options.Step != "" {
		step, err := rewrite.Step(p, options.Step)
		if err != nil {
			return nil, err
		}
		steps = []*plan.Table{step}
	}
	shown := &plan.Plan{Inputs: p.Inputs, Steps: steps, LastID: p.LastID}
	for _, step := range steps {
		shown.Outputs = append(shown.Outputs, &plan.Output{Table: step})
	}
	shown = optimize.Plan(shown) // leaves the columns that a step uses, and none of the hidden ones
	nodes := plan.Walk(shown.Roots()...)
	if err := plan.CheckCommands(shown.Roots()...); err != nil {
		return nil, err
	}
	v := &previewer{Builder: rewrite.NewBuilder(p), inputs: map[*plan.Node]*sample{}, results: map[*plan.Node]rows{}}
	for _, node := range nodes {
		switch node.Op.(type) {
		case *plan.Scan:
			node.Columns = rewrite.SafeColumns(node)
			v.inputs[node] = v.readHead(ctx, node)
		case *plan.Filter, *plan.Explode, *plan.Assert:
			showInputColumns(node)
		}
	}
	v.search(ctx, nodes, time.Now().Add(options.Search))
	return v.stages(ctx, shown, slices.Concat(p.Inputs, p.Steps)), ctx.Err()
}

// showInputColumns keeps the columns that a node is the last to read.
func showInputColumns(node *plan.Node) {
	passed := node.Inputs[0].Columns
	made := slices.DeleteFunc(slices.Clone(node.Columns), func(c plan.Column) bool { return passed.Index(c.ID) >= 0 })
	node.Columns = slices.Concat(passed, made)
}

// result runs one node on the results of its inputs.
func (v *previewer) result(ctx context.Context, node *plan.Node) rows {
	if s := v.inputs[node]; s != nil {
		return s.rows()
	}
	r, done := v.results[node]
	if done {
		return r
	}
	whole := true
	var inputs []*plan.Node
	for _, input := range node.Inputs {
		inputs, whole = append(inputs, v.values(ctx, input)), whole && v.result(ctx, input).whole
	}
	ctx, cancel := context.WithTimeout(ctx, stageTime)
	defer cancel()
	sampled := rewrite.Over(node, nil, inputs...)
	if !whole {
		sampled.Op = forSample(node.Op)
	}
	r = v.collect(ctx, sampled, node.Columns, maxStageRows, maxStageBytes)
	if node.Op.Traits().Checks {
		r.Batch, r.whole = v.result(ctx, node.Inputs[0]).Batch, true // the later stages are still worth seeing
	}
	r.whole = r.whole && whole
	v.results[node] = r
	return r
}

// forSample returns an operation without the checks that a sample would fail for lack of rows.
func forSample(op plan.Op) plan.Op {
	switch op := op.(type) {
	case *plan.Require:
		return &plan.Filter{Condition: plan.Ref(op.Found)}
	case *plan.Assert:
		checks := slices.DeleteFunc(slices.Clone(op.Checks), func(check plan.Check) bool { return check.Refers })
		return &plan.Assert{Checks: checks, Shown: op.Shown, Place: op.Place}
	default:
		return op
	}
}

// values returns a node that gives the result of this one.
func (v *previewer) values(ctx context.Context, node *plan.Node) *plan.Node {
	return &plan.Node{Op: &plan.Values{Columns: node.Columns, Rows: v.result(ctx, node).Batch}, Columns: node.Columns, Step: node.Step}
}

var errEnough = errors.New("enough rows")

// collect runs a node until it ends, fails, has given enough, or the context is done.
func (v *previewer) collect(ctx context.Context, node *plan.Node, columns plan.Columns, mostRows, mostBytes int) rows {
	r := rows{Batch: column.NewBatch(columns.Types())}
	err := v.Rows(ctx, node, columns, flow.Options{SplitSize: splitSize, Skipped: r.skipped.Note}, func(b *column.Batch) error {
		room := mostRows - r.Len
		r.AppendRows(b, 0, min(b.Len, room))
		if b.Len > room || r.Size() > mostBytes {
			return errEnough
		}
		return nil
	})
	r.whole = err == nil
	if !errors.Is(err, errEnough) && ctx.Err() == nil {
		r.failure = err
	}
	return r
}
