// Package physical says how a plan is run: its pipelines, the method of each operation, and the choices
// that wait for a size. It is plain data, and depends on no file, engine or machine.
// explain prints it, and package flow walks it for both engines.
package physical

import (
	"slices"

	"mrspec/internal/plan"
)

// Plan is all that a run does.
type Plan struct {
	Logical *plan.Plan  // what it was made from
	Scans   []*Scan     // all are opened before any row is read
	Checks  []*Pipeline // of the steps with an assert, which run first
	Outputs []Output
	// Sources holds the source that does the work of a logical node, unless an Operator does.
	Sources map[*plan.Node]Source
}

// Output is an output and its rows, which are in the output's Layout.
type Output struct {
	*plan.Output
	Rows *Pipeline
}

// Pipeline is a source, and the operators that its rows pass through within one task.
// It ends in whatever reads it: another source, or an output.
type Pipeline struct {
	Source    Source
	Operators []Operator
}

// then returns a longer pipeline. It leaves p alone, since that may have other readers.
func (p *Pipeline) then(op Operator) *Pipeline {
	return &Pipeline{p.Source, append(slices.Clip(p.Operators), op)}
}

func (p *Pipeline) selecting(from, to plan.Columns) *Pipeline {
	return p.then(Operator{Kind: Select, From: from, To: to})
}

// Operator is work on batches that needs no shuffle.
type Operator struct {
	Kind     OperatorKind
	Node     *plan.Node
	From, To plan.Columns
}

// OperatorKind says what an Operator does.
type OperatorKind uint8

// The kinds of operator.
const (
	Apply     OperatorKind = iota + 1 // does the work of Node, which takes one row at a time
	Probe                             // looks rows up in an index of Node's second input
	Select                            // cuts the layout From down to To
	Sift                              // drops rows of the layout From that later work would drop; only a run adds these
	Count                             // counts the rows that Node has given
	Tally                             // counts the rows that fail the one check of Node, and describes the first in a last column
	NotePlace                         // adds each row's file and line as two last columns, so that they outlast a shuffle
	EndLookup                         // ends the merged lookup Node; the layout From ends in the Several of its join, and the noted place
)

// Method is a way to do an operation. Its text is what explain and a run's report call it.
type Method string

// The methods.
const (
	HashJoin    Method = "hash join"
	MergeJoin   Method = "merge join"
	OneRow      Method = "one row"
	Combined    Method = "combined"
	Held        Method = "values held"
	NotCombined Method = "not combined"
	FullSort    Method = "sort"
	TopN        Method = "top N"
)
