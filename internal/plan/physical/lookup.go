package physical

import (
	"fmt"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

// OneRowLookup is a lookup without a key. A run fills Table, fails unless that has one row, and has Rows probe it.
type OneRowLookup struct {
	Table *Store
	Rows  *Pipeline
	Probe Operator
}

// How implements Source.
func (*OneRowLookup) How() string { return string(OneRow) + ", held in memory" }

func (l *OneRowLookup) line(number func(*Pipeline) int) string {
	table := number(l.Table.Rows)
	return fmt.Sprintf("%s of #%d in #%d (%s)", stageOf(l.Probe.Node), number(l.Rows), table, OneRow)
}

// LookupChoice is a lookup whose method waits for the size of its table. A run fills Table, and has
// Rows probe it if its index fits in memory. Otherwise it runs Merged, which reads both.
type LookupChoice struct {
	Table  *Store
	Rows   *Pipeline
	Probe  Operator
	Merged *Pipeline
	// MustMerge rules the index out. The table is still read first, so that the same failure comes first.
	MustMerge bool
}

// How implements Source.
func (c *LookupChoice) How() string {
	if c.MustMerge {
		return string(MergeJoin)
	}
	return fmt.Sprintf("%s if the table fits in memory, else %s; settled at run time by size", HashJoin, MergeJoin)
}

func (c *LookupChoice) line(number func(*Pipeline) int) string {
	table := number(c.Table.Rows)
	methods := fmt.Sprintf("%s holding #%d, else %s", HashJoin, table, MergeJoin)
	if c.MustMerge {
		methods = string(MergeJoin)
	}
	return fmt.Sprintf("%s of #%d in #%d (%s)", stageOf(c.Probe.Node), number(c.Rows), table, methods)
}

func (p *planner) lookup(node *plan.Node, op *plan.Lookup) Source {
	rows, probe := p.pipeline(node.Inputs[0]), Operator{Kind: Probe, Node: node}
	table := &Store{Rows: p.pipeline(node.Inputs[1]), Columns: node.Inputs[1].Columns, Limit: Unlimited, Readers: 1}
	if len(op.Key) == 0 {
		return &OneRowLookup{Table: table, Rows: rows, Probe: probe}
	}
	return &LookupChoice{
		Table: table, Rows: rows, Probe: probe,
		Merged: p.mergedLookup(node, op, rows, &Pipeline{Source: table}), MustMerge: p.options.Join == JoinMerge,
	}
}

// mergedLookup does a lookup without an index: it numbers the rows, joins them, and sorts them back.
func (p *planner) mergedLookup(node *plan.Node, op *plan.Lookup, rows, table *Pipeline) *Pipeline {
	position := p.Logical.NewColumn("position", column.IntType)
	numbered := derive(node, &plan.Number{Position: position}, append(slices.Clone(node.Inputs[0].Columns), position), node.Inputs[0])
	left, leftKey := p.copyKey(node, numbered, op.Key)
	right, rightKey := p.copyKey(node, node.Inputs[1], op.TableKey)
	join := &plan.Join{Kind: plan.Left, Key: leftKey, LeftKey: leftKey, RightKey: rightKey, Lookup: op}
	joined := derive(node, join, append(slices.Clone(node.Columns), position), left, right)
	sorted := derive(node, &plan.Sort{Order: []plan.Ordering{{Column: position}}}, node.Columns, joined)

	merge := &Shuffle{
		Exchange: &Exchange{Node: joined, Serves: node, Method: MergeJoin},
		Inputs:   []*Pipeline{rows.then(applying(numbered)).then(applying(left)), table.then(applying(right))},
	}
	return &Pipeline{Source: &Shuffle{
		Exchange: &Exchange{Node: sorted, Serves: node, Method: FullSort},
		Inputs:   []*Pipeline{{Source: merge}},
	}}
}

// copyKey adds copies of the key to an input of a lookup, since a join does not pass its key columns on.
func (p *planner) copyKey(lookup, input *plan.Node, key plan.Columns) (node *plan.Node, copies plan.Columns) {
	compute := &plan.Compute{}
	for _, c := range key {
		copied := p.Logical.NewColumn(c.Name, c.Type)
		copies = append(copies, copied)
		compute.Assignments = append(compute.Assignments, plan.Assignment{Column: copied, Expr: plan.Ref(c)})
	}
	return derive(lookup, compute, slices.Concat(input.Columns, copies), input), copies
}
