package rewrite

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

// Step returns the step that --step names, or the last one if name is empty.
func Step(p *plan.Plan, name string) (*plan.Table, error) {
	var names []string
	for i, step := range p.Steps {
		if step.Name == name || name == "" && i == len(p.Steps)-1 {
			return step, nil
		}
		names = append(names, step.Name)
	}
	for _, node := range plan.Walk(p.Roots()...) {
		loop, isLoop := node.Op.(*plan.Loop)
		if isLoop && slices.ContainsFunc(loop.Body.Steps, func(t *plan.Table) bool { return t.Name == name || t.Name == node.Step+"."+name }) {
			return nil, InsideLoop(name, node.Step)
		}
	}
	return nil, NoSuchStep(name, names)
}

// InsideLoop is the mistake of a --step that names one of a loop's own steps.
func InsideLoop(name, loop string) error {
	return diag.Errorf(diag.Pos{}, "--step: %s is inside a loop, and has other rows in every round; name the loop, %s, whose first round mrspec preview shows step by step",
		diag.Quote(name), diag.Quote(loop))
}

// NoSuchStep is the mistake of a --step that is none of the names.
func NoSuchStep(name string, names []string) error {
	return diag.Errorf(diag.Pos{}, "--step: the job has no step %s%s", diag.Quote(name), diag.Suggest(name, names))
}

// SafeColumns returns the columns of an optimized scan that can be shown: those that the job uses, and the strings.
// Reading any other could fail at a cell that a run never looks at.
func SafeColumns(scan *plan.Node) plan.Columns {
	var columns plan.Columns
	for _, f := range scan.Op.(*plan.Scan).Input.Fields {
		if scan.Columns.Index(f.Column.ID) >= 0 || !f.Meta && f.Column.Type == column.StringType {
			columns = append(columns, f.Column)
		}
	}
	return columns
}

// WithoutAsserts copies root and the nodes that it reads, but for the asserts, and maps each to its copy.
func WithoutAsserts(root *plan.Node) map[*plan.Node]*plan.Node {
	copies := map[*plan.Node]*plan.Node{}
	for _, node := range plan.Walk(root) {
		var inputs []*plan.Node
		for _, input := range node.Inputs {
			inputs = append(inputs, copies[input])
		}
		if node.Stage == "assert" && len(inputs) > 0 {
			copies[node] = inputs[0]
		} else {
			copies[node] = Over(node, nil, inputs...)
		}
	}
	return copies
}
