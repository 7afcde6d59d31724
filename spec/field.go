package spec

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

var stretch = scalar(ofType("string", "integer"), "a position from 1, or a range such as 16-19", func(text string) (plan.Range, bool) {
	from, to, isRange := strings.Cut(text, "-")
	if !isRange {
		to = from
	}
	first, firstErr := strconv.ParseInt(strings.TrimSpace(from), 10, 32)
	last, lastErr := strconv.ParseInt(strings.TrimSpace(to), 10, 32)
	return plan.Range{First: int(first), Last: int(last)}, firstErr == nil && lastErr == nil && 1 <= first && first <= last
})

var fields = named("types", shape[plan.Field]{anyOf(columnType.schema, longField.schema), func(p *parser, n *yaml.Node) plan.Field {
	if n.Kind == yaml.ScalarNode && !isMissing(n) {
		return plan.Field{Column: plan.Column{Type: columnType.read(p, n)}}
	}
	return longField.read(p, n)
}}, func(n job.Name, f plan.Field) plan.Field {
	f.Column.Name, f.Column.Type, f.Pos, f.Declared = n.Text, cmp.Or(f.Column.Type, column.StringType), n.Pos, true
	return f
})

var longField = object[plan.Field]{
	what: "a field", keys: noted(fieldKeys, func(f *plan.Field) *[]string { return &f.Keys }),
	finish: func(p *parser, _ *plan.Field, has written) {
		p.exclusive(has, "a field has one place", "column", "chars", "bytes", "at")
	},
}.shape()

var fieldKeys = []key[plan.Field]{
	field("type", columnType, func(f *plan.Field) *column.Type { return &f.Column.Type }, "The column's type. Default: string."),
	setter("column", nameOrNumber, func(f *plan.Field, c locator) { f.Header, f.Number = c.name, c.number },
		"A header name, or a number from 1. Default: the field's name, or without a header its place in fields."),
	field("chars", stretch, func(f *plan.Field) *plan.Range { return &f.Chars }, "For format fixed: the characters of the line, from 1 and inclusive, such as 16-19."),
	field("bytes", stretch, func(f *plan.Field) *plan.Range { return &f.Bytes }, "For format fixed: the bytes of the line, from 1 and inclusive."),
	field("at", text, func(f *plan.Field) *string { return &f.At }, "For JSON, XML, Parquet and Avro: the path to the value, such as user.id or @Id. Default: the field's name."),
	field("format", text, func(f *plan.Field) *string { return &f.Format },
		"How a date or timestamp is written, in strftime notation, such as %d/%m/%Y. For a number, accounting: (7.25) and 7.25- are negative, and a lone - is zero."),
	field("unit", text, func(f *plan.Field) *string { return &f.Unit }, "A sign or word that may stand before or after a number, such as $, % or kg."),
	field("round", boolean, func(f *plan.Field) *bool { return &f.Round }, "Rounds a number to the field's scale, half away from zero, and a timestamp to microseconds."),
	field("zone", text, func(f *plan.Field) *string { return &f.Zone }, "The time zone of a timestamp that has no offset. Default: the job's."),
	field("greedy", boolean, func(f *plan.Field) *bool { return &f.Greedy }, "For format whitespace: takes the words that the other fields leave over."),
	field("optional", boolean, func(f *plan.Field) *bool { return &f.Optional }, "Makes the field null in the files that lack its column."),
}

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
