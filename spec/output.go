package spec

import (
	"maps"
	"slices"

	"gopkg.in/yaml.v3"

	"mrspec/internal/io/formats"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

var outputs = named("outputs", part(outputObject.shape(), func(o *job.Output) *bool { return &o.Broken }), func(n job.Name, o *job.Output) *job.Output {
	o.Name, o.Pos = n.Text, n.Pos
	return o
})

var outputObject = object[job.Output]{what: "an output", keys: append([]key[job.Output]{
	field("from", name, func(o *job.Output) *job.Name { return &o.From }, "The step to write. Default: the step of the output's name, or else the last."),
	field("path", path, func(o *job.Output) *plan.Path { return &o.Path }, `A file, s3://…, a folder if it ends in "/", or "-" for standard output, which is the default.`),
	field("format", choice(formats.Names(formats.Writable)...),
		func(o *job.Output) *string { return &o.Format }, "Default: from the extension; text for a folder; on standard output, table on a terminal and otherwise csv."),
	field("header", optional(boolean), func(o *job.Output) **bool { return &o.Header }, "Whether to write the columns' names first."),
	field("delimiter", separator, func(o *job.Output) *string { return &o.Delimiter }, "What separates cells."),
	field("null_as", text, func(o *job.Output) *string { return &o.NullAs }, `For csv, tsv and text: what stands for null, such as '\N'. Default: an empty cell.`),
	field("compression", choice(plan.Gzip, plan.Zstd), func(o *job.Output) *plan.Compression { return &o.Compression },
		"For a folder's files, Parquet and standard output. Default: from the extension; Snappy for Parquet."),
	field("parts", whole[int](1), func(o *job.Output) *int { return &o.Parts }, "For a folder: the number of files, among which keys are placed as Hadoop places them."),
	setter("partition_by", list(name), func(o *job.Output, names []job.Name) {
		for _, n := range names {
			o.PartitionBy = append(o.PartitionBy, n.Text)
			o.Places = append(o.Places, plan.Place{Key: "partition_by", Item: n.Text, Pos: n.Pos})
		}
	}, "For a folder: columns whose values each get a subfolder column=value."),
	setter("replace", replacement, func(o *job.Output, r replacing) { o.Replace.Mode, o.Replaced = r.mode, r.named },
		"What a folder or a table loses: all; the partitions that are written or that a where fixes; only those written; or exactly those named, as in {day: params.day}. Default: all, unless that would remove a partition."),
	field("for_excel", boolean, func(o *job.Output) *bool { return &o.ForExcel }, "For CSV: adds a byte order mark, and keeps text from running as a formula."),
}, slices.Concat(reportKeys, databaseOutputKeys)...), finish: func(p *parser, o *job.Output, has written) {
	if o.Database != nil {
		p.finishDatabaseOutput(has)
	}
	p.checkSheets(has)
	for _, key := range slices.Sorted(maps.Keys(has)) {
		o.Places = append(o.Places, plan.Place{Key: key, Pos: has[key]})
	}
	if !has.key("path") {
		o.Path = plan.Path{Text: "-", Dir: p.dir, Pos: has[""]}
	}
}}

// replacing is the value of replace: a word, or columns with their values.
type replacing struct {
	mode  plan.ReplaceMode
	named []job.Column
}

var replaceWord = choice(plan.ReplaceAll, plan.ReplacePartitions, plan.ReplaceWritten)

var replacement = shape[replacing]{anyOf(replaceWord.schema, assignments.schema), func(p *parser, n *yaml.Node) replacing {
	if n.Kind == yaml.MappingNode {
		return replacing{plan.ReplaceNamed, nonEmpty(assignments).read(p, n)}
	}
	return replacing{mode: replaceWord.read(p, n)}
}}
