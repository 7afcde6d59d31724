package optimize

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

// Hashable returns a node with the same result as a Join whose second input can be held in an index and
// probed by the first, or nil if the join is better merged. sizes are the inputs' estimated bytes.
func Hashable(node *plan.Node, sizes [2]int64, workers int, force bool) *plan.Node {
	op := *node.Op.(*plan.Join)
	mirror := op.Unordered && (op.Kind == plan.Right || op.Kind == plan.Inner && sizes[0] < sizes[1])
	hashed := *node
	hashed.Op = &op
	if mirror {
		if op.Kind == plan.Right {
			op.Kind = plan.Left
		}
		op.LeftKey, op.RightKey = op.RightKey, op.LeftKey
		hashed.Inputs = []*plan.Node{node.Inputs[1], node.Inputs[0]}
		sizes[0], sizes[1] = sizes[1], sizes[0]
	}
	// One goroutine builds the index, so that must be no more than one worker's share of the rest.
	const negligible = 1 << 20
	pays := force || len(op.Key) == 0 || sizes[1] <= max(sizes[0]/int64(max(workers, 2)), negligible)
	// Probing gives the rows in the order of the first input, which is the order of a join without a key.
	if !pays || op.Kind == plan.Right || op.Kind == plan.Full || !op.Unordered && len(op.Key) > 0 || op.Lookup != nil {
		return nil
	}
	return &hashed
}

// LookupByJoin returns a node with the same result as a Lookup that needs no index: it numbers the rows,
// joins them, and sorts them back.
func LookupByJoin(p *plan.Plan, node *plan.Node) *plan.Node {
	op := node.Op.(*plan.Lookup)
	derive := func(op plan.Op, columns plan.Columns, inputs ...*plan.Node) *plan.Node {
		return &plan.Node{Op: op, Inputs: inputs, Columns: columns, Step: node.Step, Stage: node.Stage}
	}
	// A join does not pass its key columns on, so it gets copies.
	copyKey := func(input *plan.Node, key plan.Columns) (*plan.Node, plan.Columns) {
		compute, copies := &plan.Compute{}, plan.Columns{}
		for _, c := range key {
			copies = append(copies, p.NewColumn(c.Name, c.Type))
			compute.Assignments = append(compute.Assignments, plan.Assignment{Column: copies[len(copies)-1], Expr: plan.Ref(c)})
		}
		return derive(compute, slices.Concat(input.Columns, copies), input), copies
	}
	position := p.NewColumn("position", column.IntType)
	numbered := derive(&plan.Number{Position: position}, append(slices.Clone(node.Inputs[0].Columns), position), node.Inputs[0])
	left, leftKey := copyKey(numbered, op.Key)
	right, rightKey := copyKey(node.Inputs[1], op.TableKey)
	join := &plan.Join{Kind: plan.Left, Key: leftKey, LeftKey: leftKey, RightKey: rightKey, Lookup: op}
	joined := derive(join, append(slices.Clone(node.Columns), position), left, right)
	return derive(&plan.Sort{Order: []plan.Ordering{{Column: position}}}, node.Columns, joined)
}
