package optimize

import (
	"slices"

	"mrspec/internal/plan"
)

// pruneLoop prunes a loop's body, and asks of each input what the body then needs.
// A round's result keeps all its columns and its order, since the next round may see them.
func (o *pruner) pruneLoop(node *plan.Node, op *plan.Loop) plan.Op {
	pruned := *op
	pruned.Body, pruned.Given = prune(op.Body), slices.Clone(op.Given)
	o.demand(node.Inputs[0], op.Given[0].IDs(), true)
	for _, inner := range plan.Walk(pruned.Body.Roots()...) {
		if in, ok := inner.Op.(*plan.LoopInput); ok && in.Number > 0 {
			pruned.Given[in.Number] = in.Columns
			o.demand(node.Inputs[in.Number], in.Columns.IDs(), in.Ordered)
		}
	}
	return &pruned
}
