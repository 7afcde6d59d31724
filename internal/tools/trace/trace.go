// Package trace finds the input rows that some rows of a result come from.
package trace

import (
	"context"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/exec/flow"
	"mrspec/internal/plan"
	"mrspec/internal/plan/optimize"
	"mrspec/internal/tools/rewrite"
	"mrspec/internal/tools/runner"
)

// Options says what to trace, and how much of it to keep. Counts are exact in any case.
type Options struct {
	Step      string // empty for that of an output
	Where     string // the condition on its rows
	Lines     int    // of each file, and of the matching rows
	Files     int    // of each input
	Resources runner.Resources
}

// Result is some rows of a step, and where they come from.
type Result struct {
	Step    *plan.Table
	Matches int64
	Sample  *column.Batch // the first matches
	Inputs  []*Input      // those that the step reads
	Skipped rewrite.Skips
}

// Input is the rows of one input that the matches come from.
type Input struct {
	Name      string
	Rows      int64
	FileCount int64
	Files     []*File // the first ones, in input order
}

// File is the rows of one file, or of one sheet, that the matches come from.
type File struct {
	Path, Sheet string
	Rows        int64
	Lines       []Line // the first ones
}

// Line is an input row.
type Line struct {
	Number int64
	Text   string
}

// Run traces the rows of a step for which the condition is true. It checks no assert, since a row that breaks one is worth tracing.
func Run(ctx context.Context, program *runner.Program, options Options) (*Result, error) {
	ctx, engine := program.Prepare(ctx, options.Resources)
	return runOn(ctx, engine, program, options)
}

func runOn(ctx context.Context, engine flow.Options, program *runner.Program, options Options) (*Result, error) {
	p := program.Plan()
	step, condition, err := choose(program, options)
	if err != nil {
		return nil, err
	}
	l := &lineage{Builder: rewrite.NewBuilder(p), copies: map[*plan.Node]traced{}}
	nodes := rewrite.WithoutAsserts(step.Node)
	needed := plan.Walk(nodes[step.Node])
	if err := refuseOpaque(needed); err != nil {
		return nil, err
	}
	result := &Result{Step: step, Sample: column.NewBatch(step.Columns.Types())}
	var origins []*origin
	for _, used := range optimize.Plan(&plan.Plan{Inputs: p.Inputs, Outputs: []*plan.Output{{Table: step}}}).Inputs {
		table := p.Inputs[slices.IndexFunc(p.Inputs, func(t *plan.Table) bool { return t.Name == used.Name })]
		if !slices.Contains(needed, nodes[table.Node]) { // only an assert reads it
			continue
		}
		o, err := l.newOrigin(ctx, nodes[table.Node], used, options)
		if err != nil {
			return nil, err
		}
		origins, result.Inputs = append(origins, o), append(result.Inputs, &o.Input)
	}
	matches := l.trace(nodes[step.Node])
	matches.node = rewrite.Filter(matches.node, condition)
	l.follow(matches)

	questions := []rewrite.Question{{Node: matches.node, Columns: step.Columns, Take: func(b *column.Batch) {
		result.Matches += int64(b.Len)
		result.Sample.AppendRows(b, 0, min(b.Len, options.Lines-result.Sample.Len))
	}}}
	for _, o := range origins {
		if len(o.target.requests) > 0 {
			questions = append(questions, rewrite.Question{Node: l.requested(o.target), Columns: o.target.columns[1:], Take: o.take})
		}
	}
	counting := engine
	counting.Skipped = result.Skipped.Note
	if err := l.Answer(ctx, counting, questions...); err != nil {
		return nil, err
	}
	for _, o := range origins {
		if err := o.readText(ctx, engine); err != nil {
			return nil, err
		}
	}
	return result, nil
}

// choose returns the step to trace, and the condition on its rows. Of the steps of several outputs, it is the latest that the condition fits.
func choose(program *runner.Program, options Options) (*plan.Table, *plan.Expr, error) {
	p := program.Plan()
	named, err := rewrite.Step(p, options.Step)
	if err != nil {
		return nil, nil, err
	}
	steps := []*plan.Table{named}
	if options.Step == "" {
		steps = slices.DeleteFunc(slices.Concat(p.Inputs, p.Steps), func(t *plan.Table) bool {
			return !slices.ContainsFunc(p.Outputs, func(o *plan.Output) bool { return o.Table.Name == t.Name })
		})
	}
	var mistakes error
	for _, step := range slices.Backward(steps) {
		condition, err := program.Condition(step, "--where", options.Where)
		if err == nil {
			return step, condition, nil
		}
		if mistakes == nil {
			mistakes = err
		}
	}
	return nil, nil, mistakes
}

// refuseOpaque fails if some rows on the way cannot be told where they come from.
func refuseOpaque(nodes []*plan.Node) error {
	for _, node := range nodes {
		var why string
		switch node.Op.(type) {
		case *plan.Pipe:
			why = "only its program knows which lines a row comes from"
		case *plan.Loop:
			why = "a loop keeps nothing of its earlier rounds"
		default:
			continue
		}
		return diag.Errorf(diag.Pos{}, "cannot trace through step %s, since %s; trace a step before it with --step", diag.Quote(node.Step), why)
	}
	return nil
}

// requested returns the names of the requested rows of an input, in input order. Repeats follow each other.
func (l *lineage) requested(s *target) *plan.Node {
	names := l.Union(s.columns, s.requests...)
	if s.shuffled {
		return rewrite.Group(names, s.columns[1:])
	}
	return names
}
