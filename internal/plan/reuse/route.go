package reuse

import (
	"maps"
	"slices"

	"mrspec/internal/expr/aggregate"
	"mrspec/internal/plan"
)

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

func (p *Plan) add(route *Route) {
	route.Key = p.keyOf(route)
	p.Routes[route.Nodes[0]] = route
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

func (p *Plan) copies(scan *plan.Node) (count int) {
	for original := range maps.Values(p.Originals) {
		if original == p.Original(scan) {
			count++
		}
	}
	return count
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
