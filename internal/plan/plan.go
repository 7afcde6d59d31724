// Package plan describes a compiled job as plain data: a graph of operations over typed columns.
package plan

import (
	"slices"

	"mrspec/internal/base/column"
)

// ColumnID names a column throughout a plan, so that dropping one renumbers no other.
type ColumnID int

// Column is a column that some node produces. Name is for people; nodes refer to the ID.
type Column struct {
	ID   ColumnID
	Name string
	Type column.Type
}

// Columns is the layout of a batch.
type Columns []Column

// Index returns the place of a column, or -1.
func (cs Columns) Index(id ColumnID) int {
	return slices.IndexFunc(cs, func(c Column) bool { return c.ID == id })
}

// Places is Index for all columns at once, since there may be very many.
func (cs Columns) Places() map[ColumnID]int {
	places := make(map[ColumnID]int, len(cs))
	for i, c := range slices.Backward(cs) {
		places[c.ID] = i
	}
	return places
}

// Indexes returns the Index of each of the wanted columns.
func (cs Columns) Indexes(wanted Columns) []int {
	places, indexes := cs.Places(), make([]int, len(wanted))
	for i, c := range wanted {
		if place, found := places[c.ID]; found {
			indexes[i] = place
		} else {
			indexes[i] = -1
		}
	}
	return indexes
}

// IDs returns the columns' IDs.
func (cs Columns) IDs() []ColumnID {
	ids := make([]ColumnID, len(cs))
	for i, c := range cs {
		ids[i] = c.ID
	}
	return ids
}

// Types returns the columns' types.
func (cs Columns) Types() []column.Type {
	types := make([]column.Type, len(cs))
	for i, c := range cs {
		types[i] = c.Type
	}
	return types
}

// Names returns the columns' names.
func (cs Columns) Names() []string {
	names := make([]string, len(cs))
	for i, c := range cs {
		names[i] = c.Name
	}
	return names
}

// Node is one operation. Its rows have a defined order, which each Op states.
// Several nodes may share an input, but the inputs of a Join or a Lookup have no column ID in common.
type Node struct {
	Op     Op
	Inputs []*Node
	// Columns is what the node emits, each ID once: any of the columns that its Op makes or passes on.
	Columns Columns
	// Step and Stage say which step, and which of its keys ("where", "join", …), the node comes from.
	Step, Stage string
}

// Table is a node's rows as a user sees them. Columns carry the user's names, and may repeat an ID.
type Table struct {
	Name    string
	Node    *Node
	Columns Columns
	Key     Columns // a step's key; all are among Node.Columns, though select may have left them out of Columns
	Reduced bool    // the step has a key or a reduce
	Asserts bool    // the step runs even if nothing reads it

	From []string // the inputs and steps that a step's maps and lookups name
}

// Plan is a compiled job.
type Plan struct {
	Inputs  []*Table
	Steps   []*Table
	Outputs []*Output
	LastID  ColumnID

	JobFiles []string // the job file and those that it includes, which no output may replace
	Cache    Path     // the folder that the job names for keeping work, if any
}

// NewColumn returns a column with an unused ID.
func (p *Plan) NewColumn(name string, t column.Type) Column {
	p.LastID++
	return Column{p.LastID, name, t}
}

// Walk returns the roots and all that they read, each node once and after its inputs.
func Walk(roots ...*Node) []*Node {
	var order []*Node
	seen := map[*Node]bool{}
	var visit func(*Node)
	visit = func(n *Node) {
		if seen[n] {
			return
		}
		seen[n] = true
		for _, input := range n.Inputs {
			visit(input)
		}
		order = append(order, n)
	}
	for _, root := range roots {
		visit(root)
	}
	return order
}

// Roots returns the nodes that a run needs: the steps with an assert, and each output's.
func (p *Plan) Roots() []*Node {
	var roots []*Node
	for _, step := range p.Steps {
		if step.Asserts {
			roots = append(roots, step.Node)
		}
	}
	for _, output := range p.Outputs {
		roots = append(roots, output.Table.Node)
	}
	return roots
}

// Destinations returns the paths that a run may write: the outputs', and those for bad rows.
func (p *Plan) Destinations() []Path {
	var paths []Path
	for _, output := range p.Outputs {
		if output.OpensFile() {
			paths = append(paths, output.Path)
		}
	}
	for _, t := range p.Inputs {
		if scan, ok := t.Node.Op.(*Scan); ok && scan.Input.Rejects != nil {
			paths = append(paths, scan.Input.Rejects.Path)
		}
	}
	return paths
}

// Readers counts how often the rows of each node are read, by other nodes or as a root.
func (p *Plan) Readers() map[*Node]int {
	readers, roots := map[*Node]int{}, p.Roots()
	for _, root := range roots {
		readers[root]++
	}
	for _, node := range Walk(roots...) {
		for _, input := range node.Inputs {
			readers[input]++
		}
	}
	return readers
}
