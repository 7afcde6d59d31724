package explain

import (
	"fmt"
	"slices"

	"mrspec/internal/plan"
	"mrspec/internal/plan/physical"
)

// stepStages describes the nodes of an optimized step. They come branch by branch, so where there are several, each is named.
func stepStages(p *physical.Plan, t *plan.Table) (stages []stage) {
	seen := map[*plan.Node]bool{}
	var visit func(*plan.Node)
	visit = func(node *plan.Node) {
		if node.Step != t.Name && len(t.From) > 1 {
			stages = append(stages, stage{name: "from", what: node.Step})
		}
		if node.Step != t.Name || seen[node] {
			return
		}
		seen[node] = true
		if _, loops := node.Op.(*plan.Loop); loops { // its steps name what else it reads
			stages = append(stages, stage{name: "start", what: t.From[0]})
		} else {
			for _, input := range node.Inputs {
				visit(input)
			}
		}
		if what := describeNode(node); what != "" {
			stages = append(stages, stage{node.Stage, what, how(p, node)})
		}
	}
	visit(t.Node)
	return stages
}

// skippedSorts notes the sorts of a step that the optimizer has taken out.
func skippedSorts(step string, compiled, optimized []*plan.Node) []stage {
	var stages []stage
	for _, node := range compiled {
		op, sorts := node.Op.(*plan.Sort)
		if !sorts || node.Step != step || len(op.Key)+len(op.Order) == 0 {
			continue
		}
		kept := slices.ContainsFunc(optimized, func(other *plan.Node) bool {
			_, sorts := other.Op.(*plan.Sort)
			return sorts && other.Step == step && other.Stage == node.Stage
		})
		if !kept {
			stages = append(stages, stage{node.Stage, (&plan.Sort{Key: op.Key, Order: op.Order}).Describe(), "skipped: nothing sees this order"})
		}
	}
	return stages
}

// how returns the method of a node, or nothing if it has only one.
func how(p *physical.Plan, node *plan.Node) string {
	if source := p.Sources[node]; source != nil {
		return source.How()
	}
	return ""
}

func describeNode(node *plan.Node) string {
	if node.Stage == "assert" && !node.Op.Traits().Checks || node.Stage == "while" { // the means to what another node says
		return ""
	}
	if op, ok := node.Op.(*plan.Lookup); ok && node.Stage != "lookup" {
		return (&plan.Lookup{Name: "those totals on each row", Key: op.Key}).Describe()
	}
	return node.Op.Describe()
}

// pipelineStages lists the pipelines under their numbers.
func pipelineStages(p *physical.Plan) []stage {
	var stages []stage
	for i, line := range p.Listing() {
		stages = append(stages, stage{name: fmt.Sprint("#", i+1), what: line})
	}
	return stages
}
