package spec

import (
	"gopkg.in/yaml.v3"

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
