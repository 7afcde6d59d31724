package optimize

import (
	"slices"

	"mrspec/internal/expr/aggregate"
	"mrspec/internal/plan"
)

// prune returns a copy of p with only the steps, columns and ordering that an output or an assert can see.
func prune(p *plan.Plan) *plan.Plan {
	o := &pruner{demands: map[*plan.Node]*plan.Demand{}, rewritten: map[*plan.Node]*plan.Node{}}
	roots := p.Roots()
	for _, root := range roots {
		o.demand(root, nil, false)
	}
	for _, output := range p.Outputs {
		o.demand(output.Table.Node, output.Layout().IDs(), true)
	}
	nodes := plan.Walk(roots...)
	ops := map[*plan.Node]plan.Op{}
	for _, node := range slices.Backward(nodes) {
		ops[node] = o.pruneOp(node)
	}
	for _, node := range nodes {
		o.rewritten[node] = o.rebuild(node, ops[node])
	}

	result := &plan.Plan{Inputs: o.tables(p.Inputs), Steps: o.tables(p.Steps), LastID: p.LastID}
	for _, output := range p.Outputs {
		copied := *output
		copied.Table = o.table(output.Table)
		result.Outputs = append(result.Outputs, &copied)
	}
	return result
}

type pruner struct {
	demands   map[*plan.Node]*plan.Demand
	rewritten map[*plan.Node]*plan.Node
}

func (o *pruner) demand(node *plan.Node, columns []plan.ColumnID, ordered bool) {
	d := o.demands[node]
	if d == nil {
		d = &plan.Demand{Node: node, Columns: map[plan.ColumnID]bool{}, SeesOrder: aggregate.SeesOrder}
		o.demands[node] = d
	}
	d.Ordered = d.Ordered || ordered
	places := node.Columns.Places()
	for _, id := range columns {
		if _, made := places[id]; made {
			d.Columns[id] = true
		}
	}
}

// pruneOp returns a copy of the node's operation that does only what is demanded, or nil if that is nothing,
// and passes the demand on to its inputs.
func (o *pruner) pruneOp(node *plan.Node) plan.Op {
	if loop, ok := node.Op.(*plan.Loop); ok {
		return o.pruneLoop(node, loop)
	}
	d := o.demands[node]
	op, ordered := node.Op.Prune(*d)
	needed := d.Of(node.Columns).IDs()
	if op != nil {
		needed = append(needed, op.Reads()...)
	}
	for i, input := range node.Inputs {
		isTable := i > 0 && node.Op.Traits().RowByRow
		o.demand(input, needed, ordered && !isTable)
	}
	return op
}

func (o *pruner) rebuild(node *plan.Node, op plan.Op) *plan.Node {
	if op == nil {
		return o.rewritten[node.Inputs[0]]
	}
	rebuilt := &plan.Node{Op: op, Columns: o.demands[node].Of(node.Columns), Step: node.Step, Stage: node.Stage}
	for _, input := range node.Inputs {
		rebuilt.Inputs = append(rebuilt.Inputs, o.rewritten[input])
	}
	return rebuilt
}

func (o *pruner) table(t *plan.Table) *plan.Table {
	copied := *t
	copied.Node = o.rewritten[t.Node]
	return &copied
}

// tables returns those that are computed.
func (o *pruner) tables(tables []*plan.Table) []*plan.Table {
	var used []*plan.Table
	for _, t := range tables {
		if o.rewritten[t.Node] != nil {
			used = append(used, o.table(t))
		}
	}
	return used
}
