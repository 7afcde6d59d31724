package spec

import (
	"slices"

	"gopkg.in/yaml.v3"

	"mrspec/internal/base/column"
	"mrspec/internal/io/formats"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

var inputs = named("inputs", part(inputObject.shape(), func(in *job.Input) *bool { return &in.Broken }), func(n job.Name, in *job.Input) *job.Input {
	in.Name, in.Pos = n.Text, n.Pos
	if in.Rejects != nil {
		in.Rejects.Name = "rejects of " + n.Text
	}
	return in
})

var inputObject = object[job.Input]{what: "an input", finish: (*parser).finishInput, keys: noted(inputKeys, func(in *job.Input) *[]string { return &in.Keys })}

// inputKeys declares each option of an input. The entries of the formats say which of them they take.
var inputKeys = append([]key[job.Input]{
	field("rows", rows, func(in *job.Input) *[]job.Row { return &in.Rows }, "In place of path: a small table, as a list of mappings."),
	field("fields", nonEmpty(fields), func(in *job.Input) *[]plan.Field { return &in.Fields },
		"The row's columns and their types. A column that is not declared is a string."),
	field("rest", boolean, func(in *job.Input) *bool { return &in.Rest }, "Keeps the columns that fields does not list, as strings."),
}, slices.Concat(fileKeys, databaseInputKeys)...)

// fileKeys are the keys that mean nothing for inline rows.
var fileKeys = []key[job.Input]{
	field("path", nonEmpty(list(path)), func(in *job.Input) *[]plan.Path { return &in.Paths },
		`A file, a glob, a folder, "-" for standard input, s3://…, or a list of these. Relative to the job file.`),
	field("format", choice(formats.Names(formats.Readable)...),
		func(in *job.Input) *string { return &in.Format }, "How to read the files. Default: from the extension."),
	field("header", optional(boolean), func(in *job.Input) **bool { return &in.Header },
		"Whether a row names the columns. Default: true for csv, tsv, whitespace and workbooks."),
	field("skip", skip, func(in *job.Input) *plan.Skip { return &in.Skip },
		"Rows to drop in each file: a number of lines at the top, or a mapping of top, under_header and bottom."),
	field("comment", text, func(in *job.Input) *string { return &in.Comment }, "A prefix that marks lines to ignore."),
	field("delimiter", separator, func(in *job.Input) *string { return &in.Delimiter }, "What separates cells. Default: found from the header."),
	field("quote", optional(anyText), func(in *job.Input) **string { return &in.Quote }, `The character that quotes a cell; "" turns quoting off.`),
	field("trim", optional(boolean), func(in *job.Input) **bool { return &in.Trim },
		"Whether spaces around cells are dropped. Default: if the header has a space after every delimiter."),
	field("pad", boolean, func(in *job.Input) *bool { return &in.Pad }, "Whether a row with too few cells gets nulls for the rest."),
	field("escape", text, func(in *job.Input) *string { return &in.Escape }, "The character that escapes the next, such as the backslash that Spark, MySQL and PostgreSQL write."),
	field("starts", pattern, func(in *job.Input) *string { return &in.Starts },
		"For formats lines and regex: a record starts at each line that matches this regular expression, and takes in the lines after it."),
	setter("sheet", nameOrNumber, func(in *job.Input, s locator) { in.Sheet, in.SheetNumber = s.name, s.number },
		`A workbook's sheet: a name, a number from 1, or "*" for all. Default: the first.`),
	field("pattern", pattern, func(in *job.Input) *string { return &in.Pattern }, "For format regex: a regular expression whose named groups are the columns."),
	field("encoding", text, func(in *job.Input) *string { return &in.Encoding }, "The files' text encoding, such as gbk or windows-1252. Default: UTF-8."),
	field("decimal_mark", choice(".", ","), func(in *job.Input) *string { return &in.DecimalMark }, "Settles what 1,234 and 1.234 mean."),
	field("at", text, func(in *job.Input) *string { return &in.At }, "For JSON: the path to the array of rows, such as data.orders. For XML: the element that is a row."),
	field("nulls", list(anyText), func(in *job.Input) *[]string { return &in.Nulls }, "Texts that mean null, besides the empty cell."),
	setter("on_error", choice("fail", "skip"), func(in *job.Input, action string) { in.SkipBadRows = action == "skip" },
		"Whether a bad row stops the job, which is the default, or is dropped and counted."),
	field("max_errors", whole[int64](0), func(in *job.Input) *int64 { return &in.MaxErrors }, "Stops the job once more rows than this are skipped."),
	setter("rejects", path, func(in *job.Input, p plan.Path) { in.Rejects = &plan.Output{Path: p} }, "A file for the skipped rows, each with its place and reason."),
}

func (p *parser) finishInput(in *job.Input, has written) {
	in.Inline, in.Declared = has.key("rows"), has.key("fields")
	if !has.key("max_errors") {
		in.MaxErrors = -1
	}
	if in.Database != nil {
		p.finishDatabaseInput(in, has)
	}
	if in.Inline {
		for _, k := range fileKeys {
			p.exclusive(has, "it is for inputs that are files", "rows", k.name)
		}
		return
	}
	if !has.key("path") && in.Database == nil {
		p.fail(has[""], `an input needs "path", "database", or "rows" for a table that is written in the job`)
	}
	p.needs(has, in.SkipBadRows, `"on_error: skip"; without it, the first bad row stops the job`, "max_errors", "rejects")
}

var skip = shape[plan.Skip]{anyOf(whole[int](0).schema, longSkip.schema), func(p *parser, n *yaml.Node) plan.Skip {
	if n.Kind == yaml.MappingNode {
		return longSkip.read(p, n)
	}
	return plan.Skip{Top: whole[int](0).read(p, n)}
}}

var longSkip = object[plan.Skip]{
	what: "skip",
	keys: []key[plan.Skip]{
		field("top", whole[int](0), func(s *plan.Skip) *int { return &s.Top }, "Lines to drop at the top of each file."),
		field("under_header", whole[int](0), func(s *plan.Skip) *int { return &s.UnderHeader }, "Rows to drop under the header, not counting blank ones."),
		field("bottom", whole[int](0), func(s *plan.Skip) *int { return &s.Bottom },
			"Rows to drop at the end of each file, not counting blank ones. 0 keeps a last row that looks like a total."),
	},
	finish: func(_ *parser, s *plan.Skip, has written) { s.HasBottom = has.key("bottom") },
}.shape()

// pattern is a regular expression. One that YAML cut at a comment would often still compile.
var pattern = shape[string]{ofType("string"), func(p *parser, n *yaml.Node) string {
	if end := p.after(n); styleOf(n) == job.Plain && n.Value != "" && p.at(end) == '#' && !isBlank(p.at(end+1)) {
		p.failAt(n, `YAML cuts this pattern at " #", which starts a comment; quote all of it: %s`, showQuoted(string(p.text[p.start(n):p.lineEnd(end)])))
	}
	return text.read(p, n)
}}

// locator picks a column or a sheet. In quotes, digits are a name.
type locator struct {
	name   string
	number int
}

var nameOrNumber = shape[locator]{anyOf(ofType("string"), whole[int](1).schema), func(p *parser, n *yaml.Node) locator {
	if kindOf(n) == column.Int {
		return locator{number: whole[int](1).read(p, n)}
	}
	return locator{name: text.read(p, n)}
}}
