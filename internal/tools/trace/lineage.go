package trace

import (
	"fmt"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/plan"
	"mrspec/internal/tools/rewrite"
)

// maxPointers bounds the columns that a row carries, which would otherwise double at every self-join.
const maxPointers = 16

// target is a place in the plan that later rows can point back to: the rows of an input, the groups of an aggregate.
type target struct {
	// columns name some of its rows. The first is true, or null where there is nothing to point to, as in an outer join.
	columns plan.Columns
	// resolve is given a node of such names, and returns the rows that they stand for. An input has none.
	resolve func(names *plan.Node) traced

	requests []rewrite.Part // each gives names of rows that the result comes from
	shuffled bool           // the requests are not in the order of the target's rows
}

// pointer is the columns of a node that name rows of a target.
type pointer struct {
	target   *target
	columns  plan.Columns
	shuffled bool
}

// traced is a node whose rows carry a fixed number of pointers, however many rows they come from.
type traced struct {
	node     *plan.Node
	pointers []pointer
}

func (t traced) carried() plan.Columns {
	var columns plan.Columns
	for _, p := range t.pointers {
		columns = append(columns, p.columns...)
	}
	return columns
}

// shuffled returns the pointers of rows that lose their order.
func shuffled(pointers ...[]pointer) []pointer {
	all := slices.Concat(pointers...)
	for i := range all {
		all[i].shuffled = true
	}
	return all
}

// lineage builds a second copy of a plan in which rows carry pointers. Following them goes back one target at a time.
type lineage struct {
	*rewrite.Builder
	copies  map[*plan.Node]traced
	targets []*target // each after those that its rows point to
}

// point makes a target whose rows are named by the given columns of t, and adds a pointer to it.
func (l *lineage) point(t traced, name plan.Columns, resolve func(*plan.Node) traced) (traced, *target) {
	s := &target{columns: l.Like(slices.Concat(plan.Columns{{Type: column.BoolType}}, name)), resolve: resolve}
	l.targets = append(l.targets, s)
	return l.pointTo(s, t, name), s
}

func (l *lineage) pointTo(s *target, t traced, name plan.Columns) traced {
	node, columns := l.Add(t.node, slices.Concat([]*plan.Expr{plan.Bool(true)}, rewrite.Refs(name))...)
	return traced{node, append(slices.Clip(t.pointers), pointer{target: s, columns: columns})}
}

// follow requests of each target the rows that those of t come from.
func (l *lineage) follow(t traced) {
	request(t)
	for _, s := range slices.Backward(l.targets) {
		if s.resolve != nil && len(s.requests) > 0 {
			request(s.resolve(l.Union(s.columns, s.requests...)))
		}
	}
}

func request(t traced) {
	for _, p := range t.pointers {
		s := p.target
		s.requests = append(s.requests, rewrite.Part{Node: rewrite.Filter(t.node, plan.Ref(p.columns[0])), Exprs: rewrite.Refs(p.columns)})
		s.shuffled = s.shuffled || p.shuffled || len(s.requests) > 1
	}
}

// trace returns the copy of a node. Those of the inputs must be there already.
func (l *lineage) trace(node *plan.Node) traced {
	t, done := l.copies[node]
	if !done {
		t = l.copy(node)
		if len(t.pointers) > maxPointers {
			// The engine runs a node with two readers once, so both see the same positions.
			numbered, position := l.Number(t.node)
			t = l.group(numbered, plan.Columns{position}, traced{numbered, t.pointers})
		}
		l.copies[node] = t
	}
	return t
}

func (l *lineage) copy(node *plan.Node) traced {
	if _, ok := node.Op.(*plan.Union); ok {
		return l.union(node)
	}
	first := l.trace(node.Inputs[0])
	switch op := node.Op.(type) {
	case *plan.Aggregate:
		return l.group(node, op.Key, first)
	case *plan.Lookup:
		return l.pair(node, first)
	case *plan.Join:
		first.pointers = shuffled(first.pointers)
		switch op.Kind {
		case plan.Semi:
			return l.semiJoin(node, op, first)
		case plan.Anti:
			return traced{rewrite.Over(node, first.carried(), first.node, node.Inputs[1]), first.pointers}
		default:
			return l.pair(node, first)
		}
	case *plan.Sort:
		first.pointers = shuffled(first.pointers)
		if len(op.Windows) > 0 {
			return l.windows(op, first)
		}
	}
	if !node.Op.Traits().Carries {
		panic(fmt.Sprintf("no way to trace %T", node.Op))
	}
	return traced{rewrite.Over(node, first.carried(), first.node), first.pointers}
}

// group has each row of node point to the members that have its key.
func (l *lineage) group(node *plan.Node, key plan.Columns, members traced) traced {
	t, _ := l.point(traced{node: node}, key, func(names *plan.Node) traced {
		count, wantedKey := l.Call("count"), names.Columns[1:]
		found := rewrite.Apply(members.node, &plan.Lookup{Key: key, TableKey: wantedKey, NullsMatch: true}, count.Column)
		found.Inputs = append(found.Inputs, rewrite.Group(names, wantedKey, count))
		return traced{rewrite.Filter(found, plan.Condition(">", plan.Ref(count.Column), plan.Int(0))), members.pointers}
	})
	return t
}

// renamed gives the pointers new columns, since two inputs of a node may carry the same ones.
func (l *lineage) renamed(t traced) traced {
	pointers := shuffled(t.pointers)
	for i, p := range pointers {
		t.node, pointers[i].columns = l.Add(t.node, rewrite.Refs(p.columns)...)
	}
	// The old columns must not go on.
	t.node.Columns = slices.DeleteFunc(t.node.Columns, func(c plan.Column) bool { return t.carried().Index(c.ID) >= 0 })
	return traced{t.node, pointers}
}

// pair copies a node whose rows come from one row of each input.
func (l *lineage) pair(node *plan.Node, first traced) traced {
	second := l.renamed(l.trace(node.Inputs[1]))
	t := traced{pointers: slices.Concat(first.pointers, second.pointers)}
	t.node = rewrite.Over(node, t.carried(), first.node, second.node)
	return t
}

// semiJoin has a row point to all its matches, by way of the values that decide what it matches.
func (l *lineage) semiJoin(node *plan.Node, op *plan.Join, left traced) traced {
	right, read := l.trace(node.Inputs[1]), plan.Reads(op.Match)
	compared := slices.DeleteFunc(slices.Clone(node.Inputs[0].Columns), func(c plan.Column) bool { return !slices.Contains(read, c.ID) })
	name := slices.Concat(op.LeftKey, compared)
	left, _ = l.point(left, name, func(names *plan.Node) traced {
		wanted := rewrite.Assign(rewrite.Group(names, names.Columns), name, rewrite.Refs(names.Columns[1:]))
		mirrored := &plan.Join{Kind: plan.Semi, Key: op.Key, LeftKey: op.RightKey, RightKey: op.LeftKey, Match: op.Match}
		matches := &plan.Node{Op: mirrored, Inputs: []*plan.Node{right.node, wanted}, Columns: right.carried(), Step: node.Step}
		return traced{matches, shuffled(right.pointers)}
	})
	return traced{rewrite.Over(node, left.carried(), left.node, node.Inputs[1]), left.pointers}
}

func (l *lineage) union(node *plan.Node) traced {
	op := node.Op.(*plan.Union)
	var all traced
	var parts []rewrite.Part
	for i, input := range node.Inputs {
		t := l.renamed(l.trace(input))
		exprs := make([]*plan.Expr, len(op.Columns)+len(all.carried()))
		for j, id := range op.Sources[i] {
			exprs[j] = plan.Ref(input.Columns[input.Columns.Index(id)])
		}
		parts = append(parts, rewrite.Part{Node: t.node, Exprs: append(exprs, rewrite.Refs(t.carried())...)})
		all.pointers = append(all.pointers, t.pointers...)
	}
	all.node = l.Union(slices.Concat(op.Columns, all.carried()), parts...)
	return all
}
