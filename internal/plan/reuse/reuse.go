// Package reuse says which work of a plan can be kept between runs, and under which keys.
package reuse

import (
	"maps"
	"slices"

	"mrspec/internal/expr/aggregate"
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

// Route is the way that the rows of each file of an input go on their own, whatever the other files hold.
type Route struct {
	Nodes []*plan.Node // a scan, and what its rows pass through
	// Aggregate, if set, takes the last node's rows, and its partial states are kept in place of those.
	Aggregate *plan.Node
	Key       Key
}

// End returns the node whose work is kept.
func (r *Route) End() *plan.Node {
	if r.Aggregate != nil {
		return r.Aggregate
	}
	return r.Nodes[len(r.Nodes)-1]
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

// combines reports whether a node is an aggregate whose partial states can be kept, and merged in another run.
func combines(node *plan.Node) bool {
	op, aggregates := node.Op.(*plan.Aggregate)
	return aggregates && len(op.Order) == 0 && ownKey(node, true).Refusal == "" &&
		!slices.ContainsFunc(op.Calls, func(call *plan.AggregateCall) bool { return !aggregate.CanResume(call) })
}

// routeToAggregate makes a route from each input whose files reach an aggregate apart. A step on the way that others
// read too is done once more for it, which costs the first run a pass and spares every later run all the old files.
func (p *Plan) routeToAggregate(node *plan.Node) {
	for _, route := range p.routesTo(node, 0, false) {
		route.Aggregate = node
		p.add(route)
	}
}

// mostPasses is how often an input may be read for the sake of routes.
const mostPasses = 8

// routesTo returns the routes that end at an input of reader, which it gives nodes of their own from where others share them.
func (p *Plan) routesTo(reader *plan.Node, side int, shared bool) []*Route {
	node := reader.Inputs[side]
	shared = shared || p.Stored[node]
	if !p.leadsToFiles(node, shared) {
		return nil
	}
	if shared {
		node, p.Reorders = p.copyOf(node), true
		reader.Inputs[side] = node
		if node.Op.Traits().Checks { // the check itself has passed by then
			node.Op, node.Inputs = &plan.Compute{}, node.Inputs[:1]
		}
	}
	if len(node.Inputs) == 0 {
		return []*Route{{Nodes: []*plan.Node{node}}}
	}
	var routes []*Route
	for _, side := range p.sidesApart(node) {
		found := p.routesTo(node, side, shared)
		if _, joins := node.Op.(*plan.Join); joins && len(found) > 0 {
			p.Probing[node], p.Reorders = side, true
		}
		routes = append(routes, found...)
	}
	for _, route := range routes {
		route.Nodes = append(route.Nodes, node)
	}
	return routes
}

// leadsToFiles reports whether some input's files reach a node apart. shared says that this would take another pass.
func (p *Plan) leadsToFiles(node *plan.Node, shared bool) bool {
	return slices.ContainsFunc(p.scansApart(node, shared), func(s scanApart) bool {
		return !s.shared || !p.inOrder && p.files(s.node).Count > 1 && p.copies(s.node) < mostPasses
	})
}

func (p *Plan) copies(scan *plan.Node) (count int) {
	for original := range maps.Values(p.Originals) {
		if original == p.Original(scan) {
			count++
		}
	}
	return count
}

// scanApart is a scan whose files reach some node apart, and whether others read a node on the way.
type scanApart struct {
	node   *plan.Node
	shared bool
}

func (p *Plan) scansApart(node *plan.Node, shared bool) (scans []scanApart) {
	seen := map[scanApart]bool{}
	var visit func(scanApart)
	visit = func(at scanApart) {
		at.shared = at.shared || p.Stored[at.node]
		if seen[at] {
			return
		}
		seen[at] = true
		if p.isKeptScan(at.node) {
			scans = append(scans, at)
		}
		for _, side := range p.sidesApart(at.node) {
			visit(scanApart{at.node.Inputs[side], at.shared})
		}
	}
	visit(scanApart{node, shared})
	return scans
}

func (p *Plan) isKeptScan(node *plan.Node) bool {
	_, scans := node.Op.(*plan.Scan)
	return scans && p.files(node).Refusal == "" && ownKey(node, true).Refusal == ""
}

// sidesApart returns the inputs of a node whose rows it takes one at a time, with nothing but tables to go by.
func (p *Plan) sidesApart(node *plan.Node) []int {
	sides, known := p.sides[node]
	if !known {
		sides = p.findSidesApart(node)
		p.sides[node] = sides
	}
	return sides
}

func (p *Plan) findSidesApart(node *plan.Node) (sides []int) {
	if ownKey(node, true).Refusal != "" {
		return nil
	}
	switch op := node.Op.(type) {
	case *plan.Compute, *plan.Filter, *plan.Explode, *plan.Locate, *plan.Require:
		return []int{0}
	case *plan.Assert: // which a route can go around, if it runs for its own sake
		if slices.ContainsFunc(p.logical.Steps, func(step *plan.Table) bool { return step.Asserts && step.Node == p.Original(node) }) {
			return []int{0}
		}
	case *plan.Union:
		for side := range node.Inputs {
			sides = append(sides, side)
		}
	case *plan.Lookup:
		if p.isTable(node, 1) {
			return []int{0}
		}
	case *plan.Join:
		for side := range node.Inputs {
			mayHold := !op.Keeps(1-side) && (side == 0 || op.Kind == plan.Inner || op.Kind == plan.Right)
			if mayHold && op.Unordered && !p.inOrder && p.isTable(node, 1-side) && p.outgrows(node.Inputs[side], node.Inputs[1-side]) {
				return []int{side}
			}
		}
	}
	return sides
}

// isTable reports whether one of two inputs has a key, and stays the same when the other's files change.
func (p *Plan) isTable(node *plan.Node, side int) bool {
	table := p.scansUnder(node.Inputs[side])
	return p.Key(node.Inputs[side]).Refusal == "" &&
		!slices.ContainsFunc(p.scansApart(node.Inputs[1-side], false), func(s scanApart) bool { return table[p.Original(s.node)] })
}

// outgrows reports whether one side of a join looks like a growing folder, and the other like a table.
func (p *Plan) outgrows(rows, table *plan.Node) bool {
	const smallTable = 16 << 20
	many, few := p.total(rows), p.total(table)
	return many.Count > 1 && (few.Count <= 1 || 4*few.Count <= many.Count) && few.Size <= max(many.Size, smallTable)
}

func (p *Plan) total(node *plan.Node) (total Files) {
	for scan := range p.scansUnder(node) {
		total.Count += p.inputs[scan].Count
		total.Size += p.inputs[scan].Size
	}
	return total
}

func (p *Plan) scansUnder(node *plan.Node) map[*plan.Node]bool {
	scans := map[*plan.Node]bool{}
	for _, under := range plan.Walk(node) {
		if _, is := under.Op.(*plan.Scan); is {
			scans[p.Original(under)] = true
		}
	}
	return scans
}

func (p *Plan) add(route *Route) {
	route.Key = p.keyOf(route)
	p.Routes[route.Nodes[0]] = route
}

// routeRows gives each other scan a route, as far as its rows go through filters, expressions and lookups.
func (p *Plan) routeRows() {
	nodes, readers := plan.Walk(p.logical.Roots()...), p.logical.Readers()
	next := map[*plan.Node]*plan.Node{}
	for _, node := range nodes {
		_, requires := node.Op.(*plan.Require)
		if (node.Op.Traits().RowByRow || requires) && len(p.sidesApart(node)) > 0 && readers[node.Inputs[0]] == 1 && !p.Stored[node.Inputs[0]] {
			next[node.Inputs[0]] = node
		}
	}
	for _, scan := range nodes {
		if p.Routes[scan] != nil || !p.isKeptScan(scan) {
			continue
		}
		route := &Route{}
		for node := scan; node != nil; node = next[node] {
			route.Nodes = append(route.Nodes, node)
		}
		p.add(route)
		p.Keeps[route.End()] = true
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

// narrowChecks has each check that nothing reads any more take only the rows that fail it. Those are few, and so can be kept.
func (p *Plan) narrowChecks() {
	readers := p.logical.Readers()
	for _, step := range p.logical.Steps {
		node := step.Node
		op, checks := node.Op.(*plan.Assert)
		if !checks || readers[node] != 1 || !step.Asserts || p.inOrder || !p.leadsToFiles(node.Inputs[0], false) {
			continue
		}
		all := p.copyOf(node) // whose rows count as the check's
		all.Op, all.Columns = &plan.Compute{}, node.Inputs[0].Columns
		failing := &plan.Node{Op: &plan.Filter{Condition: failsAny(op)}, Inputs: []*plan.Node{all}, Columns: all.Columns, Step: node.Step, Stage: node.Stage}
		node.Inputs[0], p.Failing[failing], p.Reorders = failing, true, true
	}
}

// failsAny is true for a row for which some check is false or null.
func failsAny(op *plan.Assert) *plan.Expr {
	fails := plan.Bool(false)
	for _, condition := range op.Conditions() {
		holds := plan.Condition("??", condition, plan.Bool(false))
		fails = plan.Condition("||", fails, plan.Condition("!", holds))
	}
	return fails
}
