package physical

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

// ShownRows is how many rows a message shows for each check that fails.
const ShownRows = 5

// Assertion is what a Store must satisfy before anything reads it.
//
// On their way in, rows pass a Tally for each check. That counts those that fail, and adds a column which
// describes the first few of each task. So a job whose checks hold reads nothing twice.
type Assertion struct {
	Node    *plan.Node
	Op      *plan.Assert
	Tallies []*plan.Node
	Samples []Operator // for each check, turns the stored rows into those descriptions
}

// assert stores rows until all are checked, so a later limit cannot cut that short either.
func (p *planner) assert(node *plan.Node, op *plan.Assert) *Pipeline {
	assertion, last := &Assertion{Node: node, Op: op}, node.Inputs[0]
	rows := p.pipeline(last)
	var notes plan.Columns
	for _, check := range op.Checks {
		note := p.Logical.NewColumn("note", column.StringType)
		one := &plan.Assert{Checks: []plan.Check{check}, Shown: op.Shown, Place: op.Place}
		last = derive(node, one, append(slices.Clip(last.Columns), note), last)
		rows, notes = rows.then(Operator{Kind: Tally, Node: last}), append(notes, note)
		assertion.Tallies = append(assertion.Tallies, last)
	}
	stored := derive(node, op, slices.Concat(node.Columns, notes))
	for _, note := range notes {
		isSet := plan.Condition("!= nil", plan.Ref(note))
		assertion.Samples = append(assertion.Samples, applying(derive(node, &plan.Filter{Condition: isSet}, plan.Columns{note}, stored)))
	}
	rows = rows.then(Operator{Kind: Count, Node: node}).selecting(last.Columns, stored.Columns)
	store := &Store{Rows: rows, Columns: stored.Columns, Limit: Unlimited, Readers: p.readers[node], Assertion: assertion}
	return (&Pipeline{Source: store}).selecting(stored.Columns, node.Columns)
}
