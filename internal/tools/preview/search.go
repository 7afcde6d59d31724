package preview

import (
	"context"
	"slices"
	"time"

	"mrspec/internal/plan"
	"mrspec/internal/tools/rewrite"
)

const (
	enoughRows = 10 // to come out of a stage
	maxRoutes  = 8  // to one node
)

// route streams all of one input up to some node, without a shuffle. The other inputs take part with their samples.
// It may let more rows through than the job does: it only suggests rows for the sample.
type route struct {
	node    *plan.Node
	sample  *sample
	carried plan.Columns // the input's row
	side    int          // which input of the last node it comes through
}

// search adds rows to the samples that get through the filters and meet in the joins, as far as time allows.
func (v *previewer) search(ctx context.Context, nodes []*plan.Node, deadline time.Time) {
	for _, node := range nodes {
		if time.Now().After(deadline) {
			return
		}
		switch node.Op.(type) {
		case *plan.Filter, *plan.Explode:
			if v.result(ctx, node).Len < enoughRows {
				v.searchFor(ctx, node, deadline)
			}
		case *plan.Join, *plan.Lookup:
			v.searchFor(ctx, node, deadline)
		}
	}
}

func (v *previewer) searchFor(ctx context.Context, node *plan.Node, deadline time.Time) {
	for _, r := range v.routes(ctx, node) {
		// No route takes all the time that is left, since it may be in vain.
		limited, cancel := context.WithTimeout(ctx, time.Until(deadline)/2)
		found := v.collect(limited, r.node, r.carried, rowsWanted(node, r.side), maxBytes)
		cancel()
		if r.sample.add(found.Batch) {
			clear(v.results)
		}
		if found.Len >= enoughRows {
			return
		}
	}
}

// rowsWanted says how many rows to look for on one side of a node. Where a match that is not found would look like none, that is many.
func rowsWanted(node *plan.Node, side int) int {
	join, joins := node.Op.(*plan.Join)
	switch {
	case len(node.Inputs) == 1:
		return enoughRows
	case side == 0 || joins && (join.Kind == plan.Inner || join.Kind == plan.Semi):
		return headRows
	default:
		return maxRows
	}
}

// routes returns the ways by which further rows of an input could reach a node, the most promising first.
func (v *previewer) routes(ctx context.Context, node *plan.Node) []route {
	if s := v.inputs[node]; s != nil && s.more {
		carrying, carried := v.Add(s.numbered, rewrite.Refs(s.numbered.Columns)...)
		return []route{{node: carrying, sample: s, carried: carried}}
	}
	switch node.Op.(type) {
	case *plan.Union, *plan.Lookup, *plan.Join: // extend knows the way through these
	default:
		if !node.Op.Traits().Carries {
			return nil
		}
	}
	var routes []route
	for side, input := range slices.Backward(node.Inputs) {
		if len(routes) >= maxRoutes || v.result(ctx, input).whole {
			continue
		}
		for _, r := range v.routes(ctx, input) {
			r.node, r.side = v.extend(ctx, r, node, side), side
			routes = append(routes, r)
		}
	}
	return routes[:min(len(routes), maxRoutes)]
}

// extend leads a route that ends at one input of a node through that node.
func (v *previewer) extend(ctx context.Context, r route, node *plan.Node, side int) *plan.Node {
	switch op := node.Op.(type) {
	case *plan.Sort, *plan.Limit, *plan.Assert, *plan.Require:
		return r.node
	case *plan.Union:
		sources := make(plan.Columns, len(op.Columns))
		for i, id := range op.Sources[side] {
			sources[i] = r.node.Columns[r.node.Columns.Index(id)]
		}
		return rewrite.Assign(r.node, op.Columns, rewrite.Refs(sources))
	case *plan.Lookup:
		keys := [2]plan.Columns{op.Key, op.TableKey}
		return v.meet(r.node, keys[side], v.values(ctx, node.Inputs[1-side]), keys[1-side])
	case *plan.Join:
		keys := [2]plan.Columns{op.LeftKey, op.RightKey}
		met := v.meet(r.node, keys[side], v.values(ctx, node.Inputs[1-side]), keys[1-side])
		met = rewrite.Assign(met, op.Key, rewrite.Refs(keys[side]))
		if op.Match != nil {
			return rewrite.Filter(met, op.Match)
		}
		return met
	default:
		return rewrite.Over(node, r.carried, r.node)
	}
}

// meet keeps the rows that have a match among the others, and gives each the columns of its first.
func (v *previewer) meet(node *plan.Node, key plan.Columns, others *plan.Node, otherKey plan.Columns) *plan.Node {
	firsts, marks := v.Add(rewrite.Apply(others, &plan.Sort{Key: otherKey, Keep: 1}), plan.Bool(true))
	met := rewrite.Apply(node, &plan.Lookup{Key: key, TableKey: otherKey}, firsts.Columns...)
	met.Inputs = append(met.Inputs, firsts)
	return rewrite.Filter(met, plan.Ref(marks[0]))
}
