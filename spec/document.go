package spec

import (
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/cell"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

const version = "1"

// document is one file, before its includes are read.
type document struct {
	job.Job
	includes []job.Name
}

var documentShape = object[document]{what: "a job", required: []string{"version"}, keys: []key[document]{
	{"version", schema{Const: 1, Description: "The version of the job language."}, func(*parser, *yaml.Node, *document) {}},
	field("name", text, func(d *document) *string { return &d.Name }, "The job's name, as its history shows it."),
	field("description", anyText, func(d *document) *string { return &d.Description }, "What the job is for."),
	field("zone", zoneName, func(d *document) *string { return &d.Zone },
		"The time zone for reading timestamps, for calendar functions and for printing: a name such as Europe/Oslo, or an offset. Default UTC."),
	field("cache", path, func(d *document) *plan.Path { return &d.Cache },
		"A folder in which runs keep their work, so that the next does only what has changed. Results are the same without it."),
	field("include", list(name), func(d *document) *[]job.Name { return &d.includes },
		"Other job files, whose params, inputs, functions and steps this one can use."),
	field("params", params, func(d *document) *[]*job.Param { return &d.Params },
		"Names and their defaults. -D name=value overrides one. Expressions read params.name, and paths use ${name}."),
	field("functions", functions, func(d *document) *[]*job.Function { return &d.Functions },
		"Expressions with names and arguments, to be called as the built-in functions are."),
	field("inputs", inputs, func(d *document) *[]*job.Input { return &d.Inputs }, "The data to read, by name."),
	field("steps", steps, func(d *document) *[]*job.Step { return &d.Steps },
		"Rounds of map, shuffle and reduce, by name. A step may read any input or earlier step."),
	field("outputs", outputs, func(d *document) *[]*job.Output { return &d.Outputs },
		"Where results go, by name. Default: the last step, to standard output."),
	field("tests", tests, func(d *document) *[]*job.Test { return &d.Tests }, "Cases for mrspec test, by name."),
}}.shape()

// checkVersion reports whether the rest of a file is worth reading: another version's keys would all seem mistakes.
func (p *parser) checkVersion(root *yaml.Node) bool {
	if root.Kind != yaml.MappingNode {
		p.failAt(root, `this is not a job, which is a YAML mapping that starts with "version: %s"`, version)
		return false
	}
	for i := 0; i < len(root.Content); i += 2 {
		if stated := resolve(root.Content[i+1]); root.Content[i].Value == "version" && stated.Value != version {
			p.failAt(stated, `this mrspec reads jobs of version %s, not %s; write "version: %[1]s", or get a newer mrspec`, version, describe(stated))
			return false
		}
	}
	return true
}

var zoneName = shape[string]{schema{Type: []string{"string"}}, func(p *parser, n *yaml.Node) string {
	name := text.read(p, n)
	if _, err := cell.Zone(name); err != nil {
		p.failAt(n, "%v", err)
		return "UTC" // stated, so that no further mistake asks for it
	}
	return name
}}

var columnType = shape[column.Type]{schema{Type: []string{"string"}, Examples: column.TypeNames}, func(p *parser, n *yaml.Node) column.Type {
	spelled := text.read(p, n)
	t, ok := column.ParseType(spelled)
	if !ok && spelled != "" {
		p.failAt(n, "unknown type %s%s", diag.Quote(spelled), typeAdvice(spelled))
	}
	return t
}}

func typeAdvice(spelled string) string {
	if lower := strings.ToLower(spelled); strings.HasPrefix(lower, "decimal") || strings.HasPrefix(lower, "numeric") {
		return fmt.Sprintf("; write decimal(S), where S counts the digits after the point, from 0 to %d", column.ComputedDigits)
	}
	return diag.Suggest(spelled, column.TypeNames)
}

var params = named("defaults", part(shape[job.Param]{
	anyOf(ofType("string", "number", "boolean", "array"), longParam.schema), (*parser).param,
}, func(p *job.Param) *bool { return &p.Broken }), func(n job.Name, p *job.Param) *job.Param {
	p.Name = n
	return p
})

var longParam = object[job.Param]{what: "a param", keys: []key[job.Param]{
	field("type", columnType, func(p *job.Param) *column.Type { return &p.Type }, "The param's type. Default: the YAML type of its default."),
	field("default", optional(value), func(p *job.Param) **job.Value { return &p.Default }, "Its value unless -D gives one. Without it, the param is required."),
}}.shape()

func (p *parser) param(n *yaml.Node) (param job.Param) {
	before := p.faults
	if n.Kind == yaml.MappingNode {
		param = longParam.read(p, n)
	} else {
		param.Default = optional(value).read(p, n)
	}
	switch {
	case param.Type != column.NullType || p.faults > before:
	case param.Default == nil || param.Default.Kind == column.Null:
		p.failAt(n, "param %s needs a default, or a type if it is required, as in {type: string}", p.subject)
	default:
		param.Type = job.TypeOf([]job.Value{*param.Default})
	}
	return param
}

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
