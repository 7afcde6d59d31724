package trace

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/window"
	"mrspec/internal/plan"
	"mrspec/internal/tools/rewrite"
)

// windows copies a Sort with windows. One that reads another gets a later Sort, so that the rows in its frame bring their own frames along.
func (l *lineage) windows(op *plan.Sort, t traced) traced {
	var layer []plan.Window
	for _, w := range op.Windows {
		if slices.ContainsFunc(layer, func(earlier plan.Window) bool { return slices.Contains(w.Reads(), earlier.Column.ID) }) {
			t, layer = l.frames(op, layer, t), nil
		}
		layer = append(layer, w)
	}
	return l.frames(op, layer, t)
}

// frames computes windows that do not read each other, and has each row point to the rows that they read:
// a key, and the first and the last row number within it.
func (l *lineage) frames(op *plan.Sort, windows []plan.Window, input traced) traced {
	number := l.Column("row", column.IntType)
	sort := &plan.Sort{Key: op.Key, Order: op.Order, Windows: append(slices.Clone(windows), window.RowNumber(number))}
	var frames []plan.Columns
	for _, w := range windows {
		first, last := l.Column("first", column.IntType), number
		switch {
		case w.Arg != nil:
			w.Arg, last = plan.Ref(number), first
		case w.Aggregate != nil:
			w.Aggregate = l.Call("min", number)
		default:
			continue
		}
		w.Column = first
		sort.Windows, frames = append(sort.Windows, w), append(frames, slices.Concat(op.Key, plan.Columns{first, last}))
	}
	sorted := traced{rewrite.Apply(input.node, sort), input.pointers}
	for _, w := range sort.Windows {
		sorted.node.Columns = append(sorted.node.Columns, w.Column)
	}
	if len(frames) == 0 {
		return sorted
	}
	t, s := l.point(sorted, frames[0], func(names *plan.Node) traced { return l.within(names, sorted, op.Key, number) })
	for _, frame := range frames[1:] {
		t = l.pointTo(s, t, frame)
	}
	return t
}

// within returns the rows that lie in any of the frames. Sorted in among the rows at their first row number, the frames
// so far tell how far they reach, which spares comparing every row with every frame.
func (l *lineage) within(frames *plan.Node, rows traced, key plan.Columns, number plan.Column) traced {
	shared := l.Like(frames.Columns[1:])
	first, last := shared[len(key)], shared[len(key)+1]
	own := slices.Concat(plan.Columns{number}, rows.carried())
	both := l.Union(slices.Concat(shared, own),
		rewrite.Part{Node: frames, Exprs: rewrite.Refs(frames.Columns[1:])},
		rewrite.Part{Node: rows.node, Exprs: slices.Concat(rewrite.Refs(key), []*plan.Expr{plan.Ref(number), nil}, rewrite.Refs(own))})
	reach := window.Running(l.Call("max", last), l.Column("reach", column.IntType))
	sort := &plan.Sort{Key: shared[:len(key)], Order: []plan.Ordering{{Column: first}}, Windows: []plan.Window{reach}}
	inside := plan.Condition(">=", plan.Ref(reach.Column), plan.Ref(number))
	return traced{rewrite.Filter(rewrite.Apply(both, sort, reach.Column), inside), rows.pointers}
}
