package spec

import (
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

var word = convert(name, func(n job.Name) plan.Word { return plan.Word(n) })

// sheetKeys gives the keys that a sheet has, and an output too if it is one table.
func sheetKeys[T any](sheet func(*T) *job.Sheet) []key[T] {
	return []key[T]{
		field("pivot", optional(pivotObject.shape()), func(t *T) **plan.Pivot { return &sheet(t).Pivot },
			"Makes a column of each value in one column, as in {columns: product, values: paid}. The other columns tell the rows apart."),
		field("formats", cellFormats, func(t *T) *[]plan.CellFormat { return &sheet(t).Formats },
			`For xlsx and html: columns, each with a number format of Excel's, as in {share: "0.0%", month: "mmm yyyy"}.`),
		field("chart", optional(chartObject.shape()), func(t *T) **plan.Chart { return &sheet(t).Chart }, "For xlsx and html: a chart of the rows."),
	}
}

var reportKeys = append(sheetKeys(func(o *job.Output) *job.Sheet { return &o.Only }),
	field("title", word, func(o *job.Output) *plan.Word { return &o.Title }, "For xlsx and html: the report's title, in which ${name} is a param."),
	field("sheets", nonEmpty(sheets), func(o *job.Output) *[]job.Sheet { return &o.Sheets }, "For xlsx and html: several tables in one file, by the names that the reader sees."),
)

var sheets = named("sheets", object[job.Sheet]{what: "a sheet", keys: append([]key[job.Sheet]{
	field("from", name, func(s *job.Sheet) *job.Name { return &s.From }, "The step or input to show. Default: the one of the sheet's name."),
}, sheetKeys(func(s *job.Sheet) *job.Sheet { return s })...)}.shape(), func(n job.Name, s job.Sheet) job.Sheet {
	s.Name = n.Text
	if s.From.Text == "" {
		s.From = n
	}
	return s
})

var pivotObject = object[plan.Pivot]{what: "a pivot", required: []string{"columns", "values"}, keys: []key[plan.Pivot]{
	field("columns", word, func(p *plan.Pivot) *plan.Word { return &p.Columns }, "The column whose values become columns, in ascending order."),
	field("values", word, func(p *plan.Pivot) *plan.Word { return &p.Values }, "The column that fills them."),
}}

var chartObject = object[plan.Chart]{what: "a chart", required: []string{"type", "x"}, keys: []key[plan.Chart]{
	field("type", choice(plan.LineChart, plan.BarChart, plan.ScatterChart), func(c *plan.Chart) *plan.ChartType { return &c.Type }, "How to draw the values."),
	field("x", word, func(c *plan.Chart) *plan.Word { return &c.X }, "The column that tells the rows apart."),
	field("y", nonEmpty(list(word)), func(c *plan.Chart) *[]plan.Word { return &c.Y }, "The columns to draw. Default: a pivot's, or else every other column of numbers."),
	field("title", word, func(c *plan.Chart) *plan.Word { return &c.Title }, "A line above the chart, in which ${name} is a param."),
}, sql: map[string]string{"series": seriesAdvice, "color": seriesAdvice, "by": seriesAdvice, "group": seriesAdvice}}

const seriesAdvice = "for a line or a bar for each value of a column, write pivot: {columns: that column, values: the numbers} beside chart"

var cellFormats = named("number formats", word, func(n job.Name, code plan.Word) plan.CellFormat {
	return plan.CellFormat{Column: plan.Word(n), Code: code}
})

func (p *parser) checkSheets(has written) {
	for _, key := range []string{"from", "pivot", "formats", "chart"} {
		p.exclusive(has, "write it under each sheet", "sheets", key)
	}
}
