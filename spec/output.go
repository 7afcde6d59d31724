package spec

import (
	"mrspec/internal/io/formats"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

var outputs = named("outputs", part(outputObject.shape(), func(o *job.Output) *bool { return &o.Broken }), func(n job.Name, o *job.Output) *job.Output {
	o.Name, o.Pos = n.Text, n.Pos
	return o
})

var outputObject = object[job.Output]{what: "an output", keys: []key[job.Output]{
	field("from", name, func(o *job.Output) *job.Name { return &o.From }, "The step to write. Default: the step of the output's name, or else the last."),
	field("path", path, func(o *job.Output) *plan.Path { return &o.Path }, `A file, s3://…, a folder if it ends in "/", or "-" for standard output, which is the default.`),
	field("format", choice(formats.Names(formats.Writable)...),
		func(o *job.Output) *string { return &o.Format }, "Default: from the extension; text for a folder; on standard output, table on a terminal and otherwise csv."),
	field("header", optional(boolean), func(o *job.Output) **bool { return &o.Header }, "Whether to write the columns' names first."),
	field("delimiter", text, func(o *job.Output) *string { return &o.Delimiter }, "What separates cells."),
	field("parts", whole[int](1), func(o *job.Output) *int { return &o.Parts }, "For a folder: the number of files, among which keys are placed as Hadoop places them."),
	setter("partition_by", list(name), func(o *job.Output, names []job.Name) {
		for _, n := range names {
			o.PartitionBy, o.PartitionPos = append(o.PartitionBy, n.Text), append(o.PartitionPos, n.Pos)
		}
	}, "For a folder: columns whose values each get a subfolder column=value."),
	setter("replace", choice("all", "partitions"), func(o *job.Output, what string) { o.ReplacePartitions = what == "partitions" },
		"With partition_by: whether to replace the whole folder, which is the default, or only the subfolders written."),
	field("for_excel", boolean, func(o *job.Output) *bool { return &o.ForExcel }, "For CSV: adds a byte order mark, and keeps text from running as a formula."),
}, finish: func(p *parser, o *job.Output, has written) {
	o.PartsPos = has["parts"]
	if !has.key("path") {
		o.Path = plan.Path{Text: "-", Dir: p.dir, Pos: has[""]}
	}
}}
