package reuse

import "mrspec/internal/plan"

// narrowChecks has each check that nothing reads any more take only the rows that fail it. Those are few, and so can be kept.
func (p *Plan) narrowChecks() {
	readers := p.logical.Readers()
	for _, step := range p.logical.Steps {
		node := step.Node
		op, checks := node.Op.(*plan.Assert)
		if !checks || readers[node] != 1 || !step.Asserts || p.inOrder || !p.leadsToFiles(node.Inputs[0], false) {
			continue
		}
		all := p.copyOf(node) // whose rows count as the check's
		all.Op, all.Columns = &plan.Compute{}, node.Inputs[0].Columns
		failing := &plan.Node{Op: &plan.Filter{Condition: failsAny(op)}, Inputs: []*plan.Node{all}, Columns: all.Columns, Step: node.Step, Stage: node.Stage}
		node.Inputs[0], p.Failing[failing], p.Reorders = failing, true, true
	}
}

// failsAny is true for a row for which some check is false or null.
func failsAny(op *plan.Assert) *plan.Expr {
	fails := plan.Bool(false)
	for _, condition := range op.Conditions() {
		holds := plan.Condition("??", condition, plan.Bool(false))
		fails = plan.Condition("||", fails, plan.Condition("!", holds))
	}
	return fails
}
