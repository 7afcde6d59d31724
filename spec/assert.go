package spec

import (
	"strings"

	"gopkg.in/yaml.v3"

	"mrspec/internal/lang/job"
)

var assertions = list(shape[job.Assertion]{anyOf(expression.schema, dataCheck.schema), func(p *parser, n *yaml.Node) job.Assertion {
	// YAML also makes a mapping of a ? b : c, for which there is better advice.
	if n.Kind == yaml.MappingNode && len(n.Content) > 0 && !strings.Contains(n.Content[0].Value, "?") {
		return dataCheck.read(p, n)
	}
	return job.Assertion{Condition: expression.read(p, n)}
}})

var dataCheck = object[job.Assertion]{what: "a check", keys: []key[job.Assertion]{
	field("unique", nonEmpty(columns), func(a *job.Assertion) *[]job.Column { return &a.Unique }, "Columns in which no two rows may agree. A row with a null in them passes."),
	field("references", optional(reference), func(a *job.Assertion) **job.Lookup { return &a.References }, "A table in which every row must find its key. A null passes."),
	field("min_rows", count(0), func(a *job.Assertion) **job.Count { return &a.MinRows }, "The fewest rows that the step may have."),
}, sql: map[string]string{
	"notnull": "write x != nil", "acceptedvalues": "write x in [a, b]", "primarykey": "write unique, and x != nil", "foreignkey": "write references",
}}.shape()

var reference = object[job.Lookup]{what: "references", required: []string{"from", "key"}, keys: []key[job.Lookup]{
	field("from", name, func(l *job.Lookup) *job.Name { return &l.From }, "The input or earlier step to look in."),
	field("key", nonEmpty(columns), func(l *job.Lookup) *[]job.Column { return &l.Key },
		"Columns of from, each with the expression over this row that it must equal; a bare name serves both sides."),
}}.shape()
