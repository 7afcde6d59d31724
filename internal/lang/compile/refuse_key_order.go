package compile

import (
	"slices"

	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

// keyOrders returns the keys whose order decides which rows a limit or a keep leaves, or what a window computes.
func (c *compiler) keyOrders(l *lineage, cells *tracer) []textUse {
	var uses []textUse
	for _, node := range l.nodes {
		reader, within := orderReader(node)
		if reader == "" {
			continue
		}
		search := keySearch{cells: cells, seen: map[*plan.Node]bool{}}
		for _, col := range within {
			search.fixed = append(search.fixed, cells.trace(plan.Ref(col)))
		}
		search.visit(node.Inputs[0])
		for _, col := range search.found {
			verb := "ordered as text, as a key, for the " + reader + " of step " + diag.Quote(node.Step)
			uses = append(uses, textUse{plan.Ref(col), c.stepPlaces[node.Step], verb})
		}
	}
	return uses
}

// orderReader names the part of a step that takes rows in the order in which they come, and gives the key within which it does.
func orderReader(node *plan.Node) (reader string, within plan.Columns) {
	switch op := node.Op.(type) {
	case *plan.Limit:
		if node.Stage == "limit" {
			return "limit", nil
		}
	case *plan.Sort:
		if len(op.Order) == 0 && len(op.Windows) > 0 {
			return "window", op.Key
		}
		if len(op.Order) == 0 && op.Keep > 0 {
			return "keep", op.Key
		}
	}
	return "", nil
}

// keySearch looks upstream for the keys that have put rows in their order.
type keySearch struct {
	cells *tracer
	fixed []trail // of the reader's own key, whose columns have one value in all the rows that it compares
	seen  map[*plan.Node]bool
	found plan.Columns
}

func (s *keySearch) visit(node *plan.Node) {
	if s.seen[node] {
		return
	}
	s.seen[node] = true
	upstream := node.Inputs
	switch op := node.Op.(type) {
	case *plan.Aggregate:
		s.add(op.Key)
		return
	case *plan.Join:
		if s.add(op.Key) {
			return
		}
	case *plan.Sort:
		if s.add(op.Key) || len(op.Order) > 0 {
			return
		}
	case *plan.Lookup:
		upstream = upstream[:1]
	}
	for _, input := range upstream {
		s.visit(input)
	}
}

// add keeps the columns of a key that vary among the reader's rows, and reports whether there are any.
func (s *keySearch) add(key plan.Columns) bool {
	before := len(s.found)
	for _, col := range key {
		origins := s.cells.trace(plan.Ref(col)).origins
		if !slices.ContainsFunc(s.fixed, func(t trail) bool { return slices.Equal(t.origins, origins) }) {
			s.found = append(s.found, col)
		}
	}
	return len(s.found) > before
}
