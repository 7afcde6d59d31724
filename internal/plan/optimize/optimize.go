// Package optimize rewrites a plan to do less work for the same result.
package optimize

import (
	"slices"

	"mrspec/internal/expr/aggregate"
	"mrspec/internal/plan"
)

// Plan returns a copy of p with only the steps, columns and ordering that an output or an assert can see.
func Plan(p *plan.Plan) *plan.Plan {
	o := &optimizer{demands: map[*plan.Node]*demand{}, rewritten: map[*plan.Node]*plan.Node{}}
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
		ops[node] = o.prune(node)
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
	pushDown(result)
	setPrefilters(result)
	return result
}

// demand is what a node's readers need of it.
type demand struct {
	columns map[plan.ColumnID]bool
	ordered bool
}

type optimizer struct {
	demands   map[*plan.Node]*demand
	rewritten map[*plan.Node]*plan.Node
}

func (o *optimizer) demand(node *plan.Node, columns []plan.ColumnID, ordered bool) {
	d := o.demands[node]
	if d == nil {
		d = &demand{columns: map[plan.ColumnID]bool{}}
		o.demands[node] = d
	}
	d.ordered = d.ordered || ordered
	places := node.Columns.Places()
	for _, id := range columns {
		if _, made := places[id]; made {
			d.columns[id] = true
		}
	}
}

func (d *demand) of(columns plan.Columns) plan.Columns {
	return slices.DeleteFunc(slices.Clone(columns), func(c plan.Column) bool { return !d.columns[c.ID] })
}

// prune returns a copy of the node's operation that does only what is demanded, or nil if that is nothing,
// and passes the demand on to its inputs.
func (o *optimizer) prune(node *plan.Node) plan.Op {
	d := o.demands[node]
	op, ordered := pruneOp(node, d)
	needed := d.of(node.Columns).IDs()
	if op != nil {
		needed = append(needed, op.Reads()...)
	}
	for i, input := range node.Inputs {
		_, isLookup := op.(*plan.Lookup)
		o.demand(input, needed, ordered && (i == 0 || !isLookup))
	}
	return op
}

// pruneOp also reports whether the order of the input matters.
func pruneOp(node *plan.Node, d *demand) (plan.Op, bool) {
	switch op := node.Op.(type) {
	case *plan.Scan:
		input := *op.Input
		return &plan.Scan{Input: &input}, false
	case *plan.Compute:
		kept := slices.DeleteFunc(slices.Clone(op.Assignments), func(a plan.Assignment) bool { return !d.columns[a.Column.ID] })
		if len(kept) == 0 {
			return nil, d.ordered
		}
		return &plan.Compute{Assignments: kept}, d.ordered
	case *plan.Number:
		if !d.columns[op.Position.ID] {
			return nil, d.ordered
		}
		return op, true
	case *plan.Union:
		return pruneUnion(op, d), d.ordered
	case *plan.Join:
		join := *op
		join.Unordered = !d.ordered
		return &join, d.ordered
	case *plan.Sort:
		return pruneSort(node, *op, d)
	case *plan.Aggregate:
		pruned := *op
		pruned.Calls = slices.DeleteFunc(slices.Clone(op.Calls), func(c *plan.AggregateCall) bool { return !d.columns[c.Column.ID] })
		seesOrder := slices.ContainsFunc(pruned.Calls, aggregate.SeesOrder)
		if !seesOrder {
			pruned.Order = nil
		}
		return &pruned, seesOrder
	case *plan.Limit, *plan.Assert:
		return op, true
	default:
		return op, d.ordered
	}
}

func pruneUnion(op *plan.Union, d *demand) *plan.Union {
	pruned := &plan.Union{Columns: d.of(op.Columns), Sources: make([][]plan.ColumnID, len(op.Sources))}
	places := op.Columns.Indexes(pruned.Columns)
	for i, sources := range op.Sources {
		for _, place := range places {
			pruned.Sources[i] = append(pruned.Sources[i], sources[place])
		}
	}
	return pruned
}

func pruneSort(node *plan.Node, op plan.Sort, d *demand) (plan.Op, bool) {
	used := d.of(node.Columns).IDs()
	var windows []plan.Window
	for _, w := range slices.Backward(op.Windows) {
		if slices.Contains(used, w.Column.ID) {
			windows, used = append(windows, w), append(used, w.Reads()...)
		}
	}
	slices.Reverse(windows)
	if op.Windows = windows; len(windows) == 0 && op.Keep == 0 {
		if !d.ordered || len(op.Key)+len(op.Order) == 0 {
			return nil, d.ordered
		}
	}
	// If the sort decides on every column that is used, tied rows are equal and their order cannot be seen.
	sorted := (&plan.Sort{Key: op.Key, Order: op.Order}).Reads()
	tiesDiffer := slices.ContainsFunc(used, func(id plan.ColumnID) bool {
		return node.Inputs[0].Columns.Index(id) >= 0 && !slices.Contains(sorted, id)
	})
	return &op, tiesDiffer
}

func (o *optimizer) rebuild(node *plan.Node, op plan.Op) *plan.Node {
	if op == nil {
		return o.rewritten[node.Inputs[0]]
	}
	rebuilt := &plan.Node{Op: op, Columns: o.demands[node].of(node.Columns), Step: node.Step, Stage: node.Stage}
	for _, input := range node.Inputs {
		rebuilt.Inputs = append(rebuilt.Inputs, o.rewritten[input])
	}
	return rebuilt
}

func (o *optimizer) table(t *plan.Table) *plan.Table {
	copied := *t
	copied.Node = o.rewritten[t.Node]
	return &copied
}

// tables returns those that are computed.
func (o *optimizer) tables(tables []*plan.Table) []*plan.Table {
	var used []*plan.Table
	for _, t := range tables {
		if o.rewritten[t.Node] != nil {
			used = append(used, o.table(t))
		}
	}
	return used
}
