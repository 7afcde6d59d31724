package compile

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

const levelColumn = "_level"

// rolledKey returns the columns that stand for a key once it is rolled up, and then the level.
func (c *compiler) rolledKey(key []field) []field {
	fields := collect(key, func(f field) field {
		f.expr = plan.Ref(c.newColumn(f.name, f.expr))
		return f
	})
	return append(fields, field{name: levelColumn, expr: plan.Ref(c.plan.NewColumn(levelColumn, column.IntType)), hidden: true})
}

// rollUp aggregates by each prefix of the key, the longest first. Null is last and the sort is stable,
// so a total follows all the rows that it covers, even those whose key is null.
func (c *compiler) rollUp(whole *plan.Aggregate, rolled plan.Columns, from *plan.Node) *plan.Node {
	results := collect(whole.Calls, func(call *plan.AggregateCall) plan.Column { return call.Column })
	op := &plan.Union{Columns: slices.Concat(rolled, results)}
	r := rows{node: c.node("rollup", op, op.Columns)}
	for level := len(whole.Key); level >= 0; level-- {
		part := &plan.Aggregate{Key: whole.Key[:level], Order: whole.Order}
		fields := collect(part.Key, fieldOf)
		for _, col := range whole.Key[level:] {
			fields = append(fields, field{name: col.Name, expr: plan.NullOf(col.Type)})
		}
		fields = append(fields, field{name: levelColumn, expr: plan.Int(int64(level))})
		for _, call := range whole.Calls {
			copied := *call
			copied.Column = c.plan.NewColumn(call.Column.Name, call.Column.Type)
			part.Calls, fields = append(part.Calls, &copied), append(fields, fieldOf(copied.Column))
		}
		node, _ := c.project(c.aggregateNode("rollup", part, from), "rollup", fields)
		r.node.Inputs, op.Sources = append(r.node.Inputs, node), append(op.Sources, node.Columns.IDs())
	}
	c.apply(&r, "rollup", &plan.Sort{Key: rolled[:len(whole.Key)]})
	return r.node
}
