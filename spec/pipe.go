package spec

import (
	"strings"

	"gopkg.in/yaml.v3"

	"mrspec/internal/base/diag"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

var pipeObject = object[job.Pipe]{what: "a pipe", required: []string{"run"}, keys: []key[job.Pipe]{
	field("run", command, func(p *job.Pipe) *[]job.Name { return &p.Run },
		"The program and its arguments, in which ${name} is a param. No shell reads them. It needs --allow-commands."),
	field("fields", nonEmpty(fields), func(p *job.Pipe) *[]plan.Field { return &p.Fields }, "The columns that it prints, and their types. Default: one string, line."),
	setter("format", choice("text", "jsonl"), func(p *job.Pipe, format string) { p.JSON = format == "jsonl" },
		"How rows go in and come back: as cells with tabs between them, which is the default, or as JSON objects."),
	field("env", variables, func(p *job.Pipe) *[]job.Variable { return &p.Env }, "Variables to add to its environment."),
}, finish: func(p *parser, pipe *job.Pipe, has written) {
	pipe.Pos, pipe.Dir = has["run"], p.dir
	if pipe.JSON && !has.key("fields") {
		p.fail(has["format"], `"format: jsonl" needs "fields", to say which keys the program prints`)
	}
}}

// argument is a text that may be empty, with its place.
var argument = shape[job.Name]{anyText.schema, func(p *parser, n *yaml.Node) job.Name {
	return job.Name{Text: anyText.read(p, n), Pos: p.pos(n)}
}}

var command = shape[[]job.Name]{list(argument).schema, func(p *parser, n *yaml.Node) []job.Name {
	if words := strings.Fields(n.Value); n.Kind == yaml.ScalarNode && len(words) > 1 {
		p.failAt(n, "no shell splits this into words, so write a list: [%s]; or for a shell, [sh, -c, %s]", diag.Choices(words), showQuoted(n.Value))
		return nil
	}
	return nonEmpty(list(argument)).read(p, n)
}}

var variables = named("texts", argument, func(n job.Name, value job.Name) job.Variable { return job.Variable{Name: n, Value: value} })
