package compile

import (
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

// assert lowers every check to a condition on a row. For unique and references, a lookup brings in what it takes.
func (c *compiler) assert(in namespace, entries []job.Assertion, t *table, sources *[]string) {
	r := in.current()
	passed, op := r.node.Columns, &plan.Assert{Shown: columnsOf(visible(r.fields))}
	if slices.ContainsFunc(entries, func(entry job.Assertion) bool { return entry.Unique != nil }) { // which stores the rows, to read them twice
		op.Place = plan.Columns{c.plan.NewColumn("file", column.StringType), c.plan.NewColumn("line", column.IntType)}
		c.apply(r, "assert", &plan.Locate{Place: op.Place}, op.Place...)
	}
	for _, entry := range entries {
		if entry.Condition != nil {
			op.Checks = append(op.Checks, plan.Check{Condition: c.condition("assert", entry.Condition, in), Source: strings.Join(strings.Fields(entry.Condition.Text), " ")})
		}
		if entry.Unique != nil {
			op.Checks = append(op.Checks, c.unique(in, entry.Unique))
		}
		if entry.References != nil {
			op.Checks = append(op.Checks, c.references(in, entry.References, c.read(entry.References.From, t, sources)))
		}
		if entry.MinRows != nil {
			op.MinRows = max(op.MinRows, c.count("min_rows", entry.MinRows))
		}
	}
	r.node = c.node("assert", op, passed, r.node)
}

// unique looks each row up among the keys that several rows have. A null finds nothing.
func (c *compiler) unique(in namespace, entries []job.Column) plan.Check {
	r := in.current()
	key := c.compute(r, "assert", c.columnList(entries, in, visible(r.fields)))
	keys, tableKey := c.project(r.node, "assert", key)
	count := c.internalCall("count")
	repeated := c.groupsWhere("assert", keys, columnsOf(tableKey), count, ">", 1)
	c.attach(r, "assert", &plan.Lookup{Name: "unique", Key: columnsOf(key), TableKey: columnsOf(tableKey)}, repeated, count.Column)
	return plan.Check{Condition: plan.Condition("== nil", plan.Ref(count.Column)), Source: "unique: " + strings.Join(namesOf(key), ", ")}
}

func (c *compiler) references(in namespace, spec *job.Lookup, from *table) plan.Check {
	r := in.current()
	key := collect(spec.Key, func(entry job.Column) field { return c.listedColumn(entry, in) })
	if from.result == nil {
		return plan.Check{Condition: invalid()}
	}
	keys, tableKey := c.project(from.node, "assert", c.matchKey(in, key, spec.Key, &from.rows))
	key = c.compute(r, "assert", key)
	count := c.internalCall("count")
	distinct := c.aggregateNode("assert", &plan.Aggregate{Key: columnsOf(tableKey), Calls: []*plan.AggregateCall{count}}, keys)
	c.attach(r, "assert", &plan.Lookup{Name: "references", Key: columnsOf(key), TableKey: columnsOf(tableKey)}, distinct, count.Column)
	passes := plan.Condition("!= nil", plan.Ref(count.Column))
	for _, f := range key {
		passes = plan.Condition("||", passes, plan.Condition("== nil", f.expr))
	}
	ours := collect(spec.Key, func(entry job.Column) string {
		if entry.Expr == nil {
			return entry.Name.Text
		}
		return entry.Expr.Text
	})
	source := strings.Join(ours, ", ") + " references " + spec.From.Text + "(" + strings.Join(namesOf(tableKey), ", ") + ")"
	return plan.Check{Condition: passes, Source: source, Refers: true}
}
