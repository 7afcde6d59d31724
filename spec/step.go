package spec

import (
	"cmp"

	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

var steps = stepsOf(outerStepObject())

func stepsOf(step object[job.Step]) shape[[]*job.Step] {
	return named("steps", part(step.shape(), func(s *job.Step) *bool { return &s.Broken }), func(n job.Name, s *job.Step) *job.Step {
		s.Name = n
		if len(s.Maps) == 0 {
			s.Maps = []*job.Map{{Pos: n.Pos}}
		}
		return s
	})
}

var sqlClauses = map[string]string{
	"select":      "write value under map, or select under reduce",
	"on":          "give each map a key, and put any further condition in reduce's match",
	"groupby":     "write key under map",
	"partitionby": "write key under map",
	"having":      "write where under reduce",
	"orderby":     "write the step's sort for the whole result, or reduce's order for the rows of each key",
}

// stepObject is a step that cannot be a loop.
var stepObject = object[job.Step]{what: "a step", order: func(s *job.Step) *job.Keys { return &s.Keys }, keys: []key[job.Step]{
	field("map", nonEmpty(list(optional(mapObject.shape()))), func(s *job.Step) *[]*job.Map { return &s.Maps },
		"What to do with each row. Several maps are a union, or the sides of a join."),
	field("reduce", optional(reduceObject.shape()), func(s *job.Step) **job.Reduce { return &s.Reduce },
		"What to do with the rows of each key, or with all rows if there is no key."),
	field("pipe", optional(pipeObject.shape()), func(s *job.Step) **job.Pipe { return &s.Pipe },
		"A program that the rows go through after reduce, as in Hadoop Streaming."),
	field("sort", orderings, func(s *job.Step) *[]job.Ordering { return &s.Sort }, `Orders the whole result: an expression, "expression desc", or a list of those.`),
	field("limit", count(0), func(s *job.Step) **job.Count { return &s.Limit }, "Keeps the first rows of the result."),
	field("assert", assertions, func(s *job.Step) *[]job.Assertion { return &s.Assert },
		"Conditions that every result row must meet, and unique, references and min_rows. If one does not hold, the job fails."),
	field("drop", list(name), func(s *job.Step) *[]job.Name { return &s.Drop }, "Columns to leave out of the result."),
}, nested: map[string][]string{"map": mapObject.names(), "reduce": reduceObject.names(), "pipe": pipeObject.names()}, sql: sqlClauses}

var mapObject = object[job.Map]{what: "a map", order: func(m *job.Map) *job.Keys { return &m.Keys }, keys: []key[job.Map]{
	field("from", name, func(m *job.Map) *job.Name { return &m.From }, "An input or an earlier step. Default: the step before, or the only input."),
	field("tag", name, func(m *job.Map) *job.Name { return &m.Tag }, "Names this side of a join or union. Default: from."),
	field("let", assignments, func(m *job.Map) *[]job.Column { return &m.Let }, "Named expressions for use anywhere in this step. One that takes a column's name replaces that column."),
	field("lookup", lookups, func(m *job.Map) *[]job.Lookup { return &m.Lookups }, "Tables in which each row finds its match, whose columns it reads as name.column, or by their bare names."),
	field("unpivot", optional(unpivotObject.shape()), func(m *job.Map) **job.Unpivot { return &m.Unpivot }, "Turns columns into rows, each with the column's name and its value."),
	field("explode", assignments, func(m *job.Map) *[]job.Column { return &m.Explode }, "A name and a list expression: gives one row for each element."),
	field("where", expression, func(m *job.Map) **job.Expr { return &m.Where }, "Keeps the rows for which it is true."),
	field("key", columns, func(m *job.Map) *[]job.Column { return &m.Key }, "The columns to shuffle by: a name, a mapping from names to expressions, or a list of those."),
	field("value", columns, func(m *job.Map) *[]job.Column { return &m.Value }, `The columns to carry. Default, and "*" in a list: the row's columns but for the key's.`),
}, sql: sqlClauses, finish: func(_ *parser, m *job.Map, has written) { m.Pos = has[""] }}

var lookups = named("lookups", object[job.Lookup]{what: "a lookup", required: []string{"from"}, keys: []key[job.Lookup]{
	field("from", name, func(l *job.Lookup) *job.Name { return &l.From }, "The input or earlier step to look in."),
	field("key", columns, func(l *job.Lookup) *[]job.Column { return &l.Key },
		"Columns of from, each with the expression over this row that it must equal; a bare name serves both sides. Without it, from must have one row."),
	field("where", expression, func(l *job.Lookup) **job.Expr { return &l.Where }, "Looks only among the rows of from for which it is true."),
	field("missing", choice(job.KeepMissing, job.DropMissing, job.FailMissing), func(l *job.Lookup) *job.Missing { return &l.Missing },
		"Whether a row without a match gets nulls, which is the default, is dropped, or fails the job."),
}, finish: func(p *parser, l *job.Lookup, has written) {
	p.needs(has, len(l.Key) > 0, `"key"; without one, the table must have exactly one row`, "missing")
}}.shape(), func(n job.Name, l job.Lookup) job.Lookup {
	l.Name, l.Missing = n, cmp.Or(l.Missing, job.KeepMissing)
	return l
})

var unpivotObject = object[job.Unpivot]{what: "unpivot", keys: []key[job.Unpivot]{
	field("columns", nonEmpty(list(name)), func(u *job.Unpivot) *[]job.Name { return &u.Columns }, "The columns to turn into rows."),
	field("except", list(name), func(u *job.Unpivot) *[]job.Name { return &u.Except }, "In place of columns: those that stay as they are."),
	field("name", name, func(u *job.Unpivot) *job.Name { return &u.Name }, "The new column for their names. Default: name."),
	field("value", name, func(u *job.Unpivot) *job.Name { return &u.Value }, "The new column for their values. Default: value."),
}, finish: func(p *parser, u *job.Unpivot, has written) {
	u.Pos = has[""]
	p.exclusive(has, "list the columns to turn, or those that stay", "columns", "except")
	if !has.key("columns") && !has.key("except") {
		p.fail(u.Pos, `unpivot needs "columns" to turn into rows, or "except" for those that stay`)
	}
}}

var reduceObject = object[job.Reduce]{what: "a reduce", order: func(r *job.Reduce) *job.Keys { return &r.Keys }, keys: []key[job.Reduce]{
	field("join", choice(plan.Inner, plan.Left, plan.Right, plan.Full, plan.Semi, plan.Anti), func(r *job.Reduce) *plan.JoinKind { return &r.Join },
		"Pairs the rows of the step's maps that have the same key."),
	field("match", expression, func(r *job.Reduce) **job.Expr { return &r.Match }, "With a join of two maps: which pairs of one key match."),
	field("distinct", boolean, func(r *job.Reduce) *bool { return &r.Distinct }, "Keeps the first of equal rows."),
	field("order", orderings, func(r *job.Reduce) *[]job.Ordering { return &r.Order }, `Orders the rows of each key: an expression, "expression desc", or a list of those.`),
	field("keep", count(1), func(r *job.Reduce) **job.Count { return &r.Keep }, "Keeps the first rows of each key."),
	field("aggregate", assignments, func(r *job.Reduce) *[]job.Column { return &r.Aggregate }, "Names and expressions such as sum(x): gives one row for each key."),
	field("rollup", boolean, func(r *job.Reduce) *bool { return &r.Rollup }, "With aggregate: adds a row for each shorter prefix of the key. _level counts the key columns of a row."),
	field("window", assignments, func(r *job.Reduce) *[]job.Column { return &r.Window }, "Names and expressions such as rank(): every row stays and gains these columns."),
	field("where", expression, func(r *job.Reduce) **job.Expr { return &r.Where }, "Keeps the result rows for which it is true."),
	field("select", nonEmpty(columns), func(r *job.Reduce) *[]job.Column { return &r.Select }, "The columns of the result. Default: all, keys first."),
}, sql: sqlClauses, finish: func(p *parser, r *job.Reduce, has written) {
	r.Pos, r.JoinPos = has[""], has["join"]
	p.needs(has, has.key("join"), `"join"; to filter rows, use "where"`, "match")
	p.needs(has, has.key("aggregate"), `"aggregate", whose rows it adds totals to`, "rollup")
	p.exclusive(has, "put it in a step of its own", "aggregate", "window")
}}
