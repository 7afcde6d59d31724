package compile

import (
	"slices"

	"mrspec/internal/base/diag"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

// join pairs the rows of the sides, from left to right. It reports whether they can be joined.
func (c *compiler) join(sides []side, reduce *job.Reduce) (rows, bool) {
	r := combined(sides)
	if len(sides) < 2 {
		c.mistakes.Addf(reduce.JoinPos, "join needs two maps or more; make map a list, with an entry for each side")
		return r, false
	}
	if reduce.Match != nil && len(sides) > 2 {
		c.mistakes.Addf(reduce.Match.Pos, "match needs a join of two maps, but this has %d; join the others in another step", len(sides))
		return r, false
	}
	r.gone[tagColumn] = "tells the rows of a union apart, but a joined row comes from every side"
	for i, s := range sides {
		if slices.ContainsFunc(sides[:i], func(earlier side) bool { return earlier.tag.Text == s.tag.Text }) {
			c.mistakes.Addf(s.tag.Pos, "two sides of this join are called %s; give each its own tag", diag.Quote(s.tag.Text))
			return r, false
		}
		next := c.emit(joinSide(s, namesOf(sides[0].key)))
		if i == 0 {
			r.node, r.key, r.fields = next.node, next.key, next.fields
			continue
		}
		kind := reduce.Join
		if kind == plan.Right && i < len(sides)-1 {
			kind = plan.Full // the earlier sides need not all match for the last one to find them
		}
		c.joinPair(&r, next, kind, reduce.Match)
	}
	return r, true
}

// joinSide lets a side carry a copy of its key, for tag.key, which is null where the side is absent.
// A name that the result's key does not have stays in reach that way.
func joinSide(s side, keyNames []string) side {
	s.value = slices.DeleteFunc(slices.Clone(s.value), func(f field) bool { return f.hidden && f.name == tagColumn })
	for _, f := range s.key {
		s.value = append(s.value, field{name: f.name, tag: s.tag.Text, expr: f.expr, hidden: true, qualified: true, spare: !slices.Contains(keyNames, f.name)})
	}
	return s
}

func (c *compiler) joinPair(r *rows, right rows, kind plan.JoinKind, match *job.Expr) {
	op := &plan.Join{Kind: kind, LeftKey: r.key, RightKey: right.key}
	op.Key = collect(r.key, func(col plan.Column) plan.Column { return c.newColumn(col.Name, plan.Ref(col)) })
	left := slices.Concat(collect(op.Key, fieldOf), r.fields[len(op.Key):])
	r.key, r.fields = op.Key, slices.Concat(left, right.fields[len(op.Key):])
	if match != nil {
		op.Match = c.condition("match", match, r)
	}
	if kind == plan.Semi || kind == plan.Anti {
		r.lose(r.fields[len(left):], "is not in the result of join: "+string(kind)+", which has only the first side's columns")
		r.fields = left
	}
	r.node = c.node("join", op, columnsOf(r.fields), r.node, right.node)
}
