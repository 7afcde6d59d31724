package compile

import (
	"cmp"
	"maps"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/output"
	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/cache"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

func (c *compiler) compileOutputs() {
	if len(c.job.Steps) == 0 {
		return
	}
	c.step = ""
	if c.job.Cache.Text != "" {
		c.plan.Cache, _ = c.fillPath(c.job.Cache, verbatim)
		c.record(c.plan.Cache.Pos, cache.CheckFolder(c.plan.Cache))
	}
	last := c.job.Steps[len(c.job.Steps)-1].Name
	outputs := c.job.Outputs
	if len(outputs) == 0 {
		outputs = []*job.Output{{Output: plan.Output{Name: last.Text, Path: plan.Path{Text: storage.Standard}}}}
	}
	paths := c.outputPaths(collect(outputs, func(o *job.Output) string { return o.Name }))
	formatted := false
	for _, spec := range outputs {
		if spec.Broken {
			formatted = true
			continue
		}
		o, ok := spec.Output, true
		path, moved := paths[o.Name]
		switch {
		case o.Database != nil:
			ok = c.placeInDatabase(&o, path, moved)
		case moved:
			o.Path = plan.Path{Text: path}
			if path == storage.Standard { // which shows a folder's rows as one table
				o.Parts, o.PartitionBy, o.Replace = min(o.Parts, 1), nil, plan.Replace{}
			}
		default:
			o.Path, ok = c.fillPath(o.Path, verbatim)
		}
		if o.Database == nil && (moved || o.Path.Text == storage.Standard) {
			o.Format, formatted = cmp.Or(c.options.Format, o.Format), true
		}
		report := c.reportOf(&o, spec, moved || c.options.Format != "")
		for _, sheet := range c.sheetsOf(spec) {
			o, from := o, c.table(sheet.From)
			from.carryWhole()
			o.Table, o.Pivot = from.result, sheet.Pivot
			if report != nil {
				c.addSheet(&o, report, sheet.Sheet)
			}
			if ok && o.Table != nil {
				c.checkOutput(&o, spec)
				c.plan.Outputs = append(c.plan.Outputs, &o)
			}
		}
	}
	if c.options.Format != "" && !formatted {
		c.mistakes.Addf(diag.Pos{}, "--format applies to standard output and to the paths of -o, but this job writes only its own files; add -o - or -o PATH")
	}
}

func verbatim(text string) string { return text }

// outputPaths returns the paths that the command line gives, by the name of their output.
func (c *compiler) outputPaths(names []string) map[string]string {
	paths := map[string]string{}
	for _, given := range slices.Sorted(maps.Keys(c.options.Outputs)) {
		name := cmp.Or(given, names[0])
		switch {
		case given == "" && len(names) > 1:
			c.mistakes.Addf(diag.Pos{}, "-o: the job has several outputs, so write -o NAME=PATH; the choices are %s", diag.Choices(names))
		case !slices.Contains(names, name):
			c.mistakes.Addf(diag.Pos{}, "-o: the job has no output %s%s", diag.Quote(name), diag.Suggest(name, names))
		case c.options.Outputs[given] == "":
			c.mistakes.Addf(diag.Pos{}, "-o: output %s needs a path", diag.Quote(name))
		case paths[name] != "":
			c.mistakes.Addf(diag.Pos{}, "-o: output %s is given two paths", diag.Quote(name))
		default:
			paths[name] = c.options.Outputs[given]
		}
	}
	return paths
}

func (c *compiler) checkOutput(o *plan.Output, spec *job.Output) {
	if slices.ContainsFunc(o.Table.Columns, func(col plan.Column) bool { return c.invalid[col.ID] }) {
		return
	}
	if o.Pivot != nil && o.Parts > 1 {
		o.Table = keyedByRows(o.Table, o.Pivot)
	}
	if err := output.Check(o); err != nil {
		c.record(spec.Pos, err)
		return
	}
	c.settleReplace(o, spec.Replaced)
	if o.Pivot != nil {
		o.Table = c.gatheredForPivot(o.Table, o.Pivot)
	}
	if len(spec.Sheets) > 0 && o.Sheet != nil {
		o.Name += "/" + o.Sheet.Name
	}
}

// rejects completes the output for an input's bad rows.
func (c *compiler) rejects(o plan.Output) *plan.Output {
	o.Table = &plan.Table{Name: o.Name, Columns: plan.Columns{
		c.plan.NewColumn("file", column.StringType),
		c.plan.NewColumn("line", column.IntType),
		c.plan.NewColumn("field", column.StringType),
		c.plan.NewColumn("reason", column.StringType),
		c.plan.NewColumn("text", column.StringType),
	}}
	path, ok := c.fillPath(o.Path, verbatim)
	o.Path = path
	if ok {
		c.record(o.Path.Pos, output.Check(&o))
	}
	return &o
}
