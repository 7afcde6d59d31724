package spec

import (
	"gopkg.in/yaml.v3"

	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

var tests = named("tests", part(object[job.Test]{what: "a test", required: []string{"expect"}, keys: []key[job.Test]{
	field("params", row, func(t *job.Test) *job.Row { return &t.Params }, "Values for params, in this test."),
	field("given", fixtures(true), func(t *job.Test) *[]job.Fixture { return &t.Given },
		"What replaces an input or a step: a file's content, a list of rows, or {path: FILE}."),
	field("expect", nonEmpty(fixtures(false)), func(t *job.Test) *[]job.Fixture { return &t.Expect },
		"The rows that steps must give, in order, or {path: FILE}. Only the columns listed are compared."),
}}.shape(), func(t *job.Test) *bool { return &t.Broken }), func(n job.Name, t *job.Test) *job.Test {
	t.Name = n
	return t
})

var fixtureFile = object[job.Fixture]{what: "a test's file", required: []string{"path"}, keys: []key[job.Fixture]{
	setter("path", path, func(f *job.Fixture, p plan.Path) { f.Kind, f.Path = job.PathFixture, p }, "A file that holds the rows."),
}}.shape()

func fixtures(takesContent bool) shape[[]job.Fixture] {
	s := anyOf(rows.schema, fixtureFile.schema)
	if takesContent {
		s.AnyOf = append(s.AnyOf, ofType("string"))
	}
	read := func(p *parser, n *yaml.Node) job.Fixture {
		switch {
		case n.Kind == yaml.MappingNode:
			return fixtureFile.read(p, n)
		case n.Kind == yaml.ScalarNode && takesContent:
			return job.Fixture{Kind: job.ContentFixture, Content: anyText.read(p, n)}
		default:
			return job.Fixture{Kind: job.RowsFixture, Rows: rows.read(p, n)}
		}
	}
	return named("rows", shape[job.Fixture]{s, read}, func(n job.Name, f job.Fixture) job.Fixture {
		f.Name = n
		return f
	})
}
