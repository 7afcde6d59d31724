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
// Rows probe it if its index fits in memory. Otherwise it fills Placed, and runs Merged, which reads both.
type LookupChoice struct {
	Table  *Store
	Rows   *Pipeline
	Probe  Operator
	Placed *Store // Rows, each with its file and line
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
	choice := &LookupChoice{Table: table, Rows: rows, Probe: probe, MustMerge: p.options.Join == JoinMerge}
	p.mergeLookup(choice, node, op)
	return choice
}

// mergeLookup plans a lookup without an index: that numbers the rows, joins them, and sorts them back.
// It fails where the index would, and as it would: at the first row with several matches, which it names by its place.
func (p *planner) mergeLookup(choice *LookupChoice, node *plan.Node, op *plan.Lookup) {
	position, several := p.Logical.NewColumn("position", column.IntType), p.Logical.NewColumn("several", column.BoolType)
	place := plan.Columns{p.Logical.NewColumn("file", column.StringType), p.Logical.NewColumn("line", column.IntType)}
	placed := derive(node, node.Inputs[0].Op, slices.Concat(node.Inputs[0].Columns, place))
	numbered := derive(node, &plan.Number{Position: position}, append(slices.Clone(placed.Columns), position), placed)
	left, leftKey := p.copyKey(node, numbered, op.Key)
	right, rightKey := p.copyKey(node, node.Inputs[1], op.TableKey, plan.Assignment{Column: several, Expr: plan.Bool(false)})

	// A message shows the key, even if nothing else reads it.
	carried := slices.Clone(node.Columns)
	for _, c := range op.Key {
		if carried.Index(c.ID) < 0 {
			carried = append(carried, c)
		}
	}
	carried = slices.Concat(carried, plan.Columns{several}, place)
	join := &plan.Join{Kind: plan.Left, Key: leftKey, LeftKey: leftKey, RightKey: rightKey, Lookup: op, Several: several.ID}
	joined := derive(node, join, append(slices.Clone(carried), position), left, right)
	sorted := derive(node, &plan.Sort{Order: []plan.Ordering{{Column: position}}}, carried, joined)

	choice.Placed = &Store{Rows: choice.Rows.then(Operator{Kind: NotePlace}), Columns: placed.Columns, Limit: Unlimited, Readers: 1}
	rows, table := &Pipeline{Source: choice.Placed}, &Pipeline{Source: choice.Table}
	merge := &Shuffle{
		Exchange: &Exchange{Node: joined, Serves: node, Method: MergeJoin},
		Inputs:   []*Pipeline{rows.then(applying(numbered)).then(applying(left)), table.then(applying(right))},
	}
	sortBack := &Shuffle{Exchange: &Exchange{Node: sorted, Serves: node, Method: FullSort}, Inputs: []*Pipeline{{Source: merge}}}
	choice.Merged = &Pipeline{sortBack, []Operator{{Kind: EndLookup, Node: node, From: carried}}}
}

// copyKey adds copies of the key to an input of a lookup, since a join does not pass its key columns on.
func (p *planner) copyKey(lookup, input *plan.Node, key plan.Columns, others ...plan.Assignment) (node *plan.Node, copies plan.Columns) {
	compute := &plan.Compute{Assignments: others}
	for _, c := range key {
		copied := p.Logical.NewColumn(c.Name, c.Type)
		copies = append(copies, copied)
		compute.Assignments = append(compute.Assignments, plan.Assignment{Column: copied, Expr: plan.Ref(c)})
	}
	columns := slices.Clone(input.Columns)
	for _, a := range compute.Assignments {
		columns = append(columns, a.Column)
	}
	return derive(lookup, compute, columns, input), copies
}
