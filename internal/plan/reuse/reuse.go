// Package reuse says which work of a plan can be kept between runs, and under which keys.
package reuse

import (
	"slices"

	"mrspec/internal/io/storage/cache"
	"mrspec/internal/plan"
)

// Files is what a scan reads.
type Files struct {
	Count      int
	Size       int64
	Rereadable bool
	Version    cache.Digest // of all of them; zero if one has none
	Refusal    string       // why nothing of them can be kept
}

// Plan is the places at which a run keeps its work.
type Plan struct {
	Routes map[*plan.Node]*Route // by their scans
	// Keeps are the nodes whose rows are kept: the ends of the routes without an aggregate, and the Results, which are kept whole.
	Keeps   map[*plan.Node]bool
	Results map[*plan.Node]*plan.Table
	// Probing is, for each join on a route, the side that the route comes from. The other must be held.
	Probing map[*plan.Node]int
	// Originals leads from each node that was made for a route to the one whose rows it gives.
	Originals map[*plan.Node]*plan.Node
	// Stored are the nodes that had several readers, and so run to their end before any of those begins.
	Stored map[*plan.Node]bool
	// Failing are the filters that leave a check only the rows that fail it. The rows before them are counted, so they make no sieves.
	Failing map[*plan.Node]bool
	// Reorders says that a run may meet failures in another order than it does without a cache.
	Reorders bool

	logical *plan.Plan
	inputs  map[*plan.Node]Files
	keys    map[*plan.Node]Key
	sides   map[*plan.Node][]int
	readers map[*plan.Node]int
	inOrder bool
}

// New finds the work to keep in an optimized plan, whose nodes it may give other inputs.
// With inOrder, it does nothing that Reorders.
func New(optimized *plan.Plan, inputs map[*plan.Node]Files, inOrder bool) *Plan {
	p := &Plan{
		Routes: map[*plan.Node]*Route{}, Keeps: map[*plan.Node]bool{}, Results: map[*plan.Node]*plan.Table{},
		Probing: map[*plan.Node]int{}, Originals: map[*plan.Node]*plan.Node{}, Stored: map[*plan.Node]bool{}, Failing: map[*plan.Node]bool{},
		logical: optimized, inputs: inputs, keys: map[*plan.Node]Key{}, sides: map[*plan.Node][]int{}, readers: optimized.Readers(), inOrder: inOrder,
	}
	nodes := plan.Walk(optimized.Roots()...)
	for _, node := range nodes {
		if (p.readers[node] > 1 || node.Op.Traits().Checks) && !p.files(node).Rereadable {
			p.Stored[node] = true
		}
	}
	for _, node := range nodes {
		p.separateScans(node)
	}
	for _, node := range nodes {
		if combines(node) {
			p.routeToAggregate(node)
		}
	}
	p.narrowChecks()
	p.routeRows()
	p.findResults()
	return p
}

// Original returns the node of the optimized plan whose rows a node gives.
func (p *Plan) Original(node *plan.Node) *plan.Node {
	if original := p.Originals[node]; original != nil {
		return original
	}
	return node
}

func (p *Plan) files(node *plan.Node) Files { return p.inputs[p.Original(node)] }

func (p *Plan) copyOf(node *plan.Node) *plan.Node {
	copied := *node
	copied.Inputs = slices.Clone(node.Inputs)
	p.Originals[&copied] = p.Original(node)
	return &copied
}

// separateScans gives a node its own scan of each input that is read once for every reader anyway.
func (p *Plan) separateScans(node *plan.Node) {
	for i, input := range node.Inputs {
		if p.readers[input] > 1 && p.files(input).Rereadable {
			node.Inputs[i] = p.copyOf(input)
		}
	}
}

// findResults picks the steps that are on no route.
func (p *Plan) findResults() {
	onRoute, readers := map[*plan.Node]bool{}, p.logical.Readers()
	for _, route := range p.Routes {
		for _, node := range route.Nodes {
			onRoute[node] = true
		}
	}
	for _, step := range slices.Backward(p.logical.Steps) {
		node := step.Node
		if node.Op.Traits().Checks { // the rows before a check are kept, and checked again
			node = node.Inputs[0]
		}
		if readers[node] > 0 && !onRoute[node] && !node.Op.Traits().Checks && len(p.scansUnder(node)) > 0 {
			p.Results[node], p.Keeps[node] = step, true
		}
	}
}
