package explain

import (
	"slices"

	"mrspec/internal/plan"
	"mrspec/internal/plan/physical"
)

// loopOf returns the node of a step's loop, or nil if it has none.
func loopOf(step string, nodes []*plan.Node) *plan.Node {
	for _, node := range nodes {
		if _, loops := node.Op.(*plan.Loop); loops && node.Step == step {
			return node
		}
	}
	return nil
}

// loopParts describes the steps inside a step, if that is a loop which runs.
func loopParts(run *physical.Plan, step string, compiled []*plan.Node) (parts []part) {
	outside := plan.Walk(run.Logical.Roots()...)
	loop, runs := run.Sources[loopOf(step, outside)].(*physical.Loop)
	if !runs {
		return nil
	}
	inside := plan.Walk(loop.Op.Body.Roots()...)
	for _, t := range loopOf(step, compiled).Op.(*plan.Loop).Body.Steps {
		p := stepPart(t)
		for _, s := range nodeStages(run, t.Name, outside) {
			s.what += " (once, for all rounds)"
			p.stages = append(p.stages, s)
		}
		p.stages = slices.Concat(p.stages, nodeStages(loop.Body, t.Name, inside), []stage{{name: "columns", what: typed(t.Columns)}})
		parts = append(parts, p)
	}
	return parts
}

func nodeStages(p *physical.Plan, step string, nodes []*plan.Node) (stages []stage) {
	for _, node := range nodes {
		if what := describeNode(node); node.Step == step && what != "" {
			stages = append(stages, stage{node.Stage, what, how(p, node)})
		}
	}
	return stages
}

// pipelineParts lists the pipelines of a run, and then those of each loop's round.
func pipelineParts(run *physical.Plan) []part {
	parts := []part{{kind: pipelinesKind, stages: pipelineStages(run)}}
	for _, node := range plan.Walk(run.Logical.Roots()...) {
		if loop, loops := run.Sources[node].(*physical.Loop); loops {
			parts = append(parts, part{kind: pipelinesKind, name: "of each round of " + node.Step, stages: pipelineStages(loop.Body)})
		}
	}
	return parts
}
