package physical

import (
	"fmt"
	"slices"

	"mrspec/internal/plan"
)

// Options narrows the planner's choice of methods. Results do not depend on it.
type Options struct {
	Join Join
	// Plain rules out the methods that take rows in another order than the language's, and so may meet another failure first.
	Plain bool
	// For a run with a cache: the nodes whose rows may be kept there, and those that are stored even for one reader.
	Kept, Stored map[*plan.Node]bool
}

// Join says how joins and lookups are done.
type Join uint8

// JoinHash holds one side in memory wherever that gives the same rows; JoinMerge never does.
const (
	JoinAuto Join = iota
	JoinHash
	JoinMerge
)

type planner struct {
	*Plan
	options   Options
	readers   map[*plan.Node]int
	pipelines map[*plan.Node]*Pipeline
}

// New plans the run of an optimized plan, which it leaves unchanged.
func New(optimized *plan.Plan, options Options) *Plan {
	logical := *optimized // it gets new columns
	p := &planner{
		Plan:    &Plan{Logical: &logical, Sources: map[*plan.Node]Source{}},
		options: options, readers: logical.Readers(), pipelines: map[*plan.Node]*Pipeline{},
	}
	for _, step := range logical.Steps {
		if step.Asserts {
			p.Checks = append(p.Checks, p.pipeline(step.Node))
		}
	}
	for _, o := range logical.Outputs {
		node := o.Table.Node
		p.Outputs = append(p.Outputs, Output{o, p.pipeline(node).selecting(node.Columns, o.Layout())})
	}
	return p.Plan
}

// pipeline returns the rows of a node, in the layout of its Columns.
func (p *planner) pipeline(node *plan.Node) *Pipeline {
	if p.pipelines[node] != nil {
		return p.pipelines[node]
	}
	switch op := node.Op.(type) {
	case *plan.Assert:
		p.pipelines[node] = p.assert(node, op)
	case *plan.LoopInput:
		p.pipelines[node] = p.given(node, op)
	default:
		counted := p.lower(node).then(Operator{Kind: Count, Node: node})
		if p.options.Kept[node] {
			counted = &Pipeline{Source: &Kept{node, counted}}
		}
		p.pipelines[node] = p.share(node, counted)
	}
	return p.pipelines[node]
}

// lower says how each operation is done.
func (p *planner) lower(node *plan.Node) *Pipeline {
	switch op := node.Op.(type) {
	case *plan.Scan:
		scan := &Scan{Node: node, Input: op.Input, Readers: p.readers[node]}
		p.Scans = append(p.Scans, scan)
		return p.start(node, scan)
	case *plan.Values:
		return p.start(node, &Values{node, op}).selecting(op.Columns, node.Columns)
	case *plan.Compute, *plan.Filter, *plan.Explode, *plan.Number, *plan.Require, *plan.Pipe:
		return p.pipeline(node.Inputs[0]).then(applying(node))
	case *plan.Locate:
		return p.pipeline(node.Inputs[0]).then(Operator{Kind: NotePlace}).selecting(slices.Concat(node.Inputs[0].Columns, op.Place), node.Columns)
	case *plan.Loop:
		return p.loop(node, op)
	case *plan.Union:
		return p.start(node, p.union(node, op))
	case *plan.Lookup:
		return p.start(node, p.lookup(node, op))
	case *plan.Join:
		return p.start(node, p.join(node, op))
	case *plan.Sort:
		return p.start(node, &Shuffle{Exchange: sortExchange(node, op), Inputs: []*Pipeline{p.pipeline(node.Inputs[0])}})
	case *plan.Aggregate:
		x := aggregateExchange(node, op)
		return p.start(node, &Shuffle{x, []*Pipeline{p.pipeline(node.Inputs[0])}, holding(x)})
	case *plan.Limit:
		rows := p.pipeline(node.Inputs[0]).selecting(node.Inputs[0].Columns, node.Columns)
		return p.start(node, &Store{Rows: rows, Columns: node.Columns, Limit: op.Rows, Readers: 1})
	default:
		panic(fmt.Sprintf("no lowering for %T", op))
	}
}

// start begins a pipeline at the source that does the work of a node.
func (p *planner) start(node *plan.Node, source Source) *Pipeline {
	p.Sources[node] = source
	return &Pipeline{Source: source}
}

// share stores the rows of a node that has several readers, so that it runs once.
func (p *planner) share(node *plan.Node, rows *Pipeline) *Pipeline {
	if p.readers[node] <= 1 && !p.options.Stored[node] {
		return rows
	}
	stored := &Store{Rows: rows, Columns: node.Columns, Limit: Unlimited, Readers: p.readers[node]}
	if scan, ok := p.Sources[node].(*Scan); ok {
		return p.start(node, &RereadChoice{scan, stored})
	}
	return &Pipeline{Source: stored}
}

func (p *planner) union(node *plan.Node, op *plan.Union) *Concat {
	concat, places := &Concat{}, op.Columns.Indexes(node.Columns)
	for i, input := range node.Inputs {
		var wanted plan.Columns
		for j, c := range node.Columns {
			c.ID = op.Sources[i][places[j]]
			wanted = append(wanted, c)
		}
		concat.Parts = append(concat.Parts, p.pipeline(input).selecting(input.Columns, wanted))
	}
	return concat
}

func applying(node *plan.Node) Operator { return Operator{Kind: Apply, Node: node} }

// derive returns a new node that does some of the work of origin.
func derive(origin *plan.Node, op plan.Op, columns plan.Columns, inputs ...*plan.Node) *plan.Node {
	return &plan.Node{Op: op, Inputs: inputs, Columns: columns, Step: origin.Step, Stage: origin.Stage}
}
