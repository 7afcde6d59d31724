package compile

import (
	"cmp"
	"path/filepath"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/secret"
	"mrspec/internal/expr/window"
	"mrspec/internal/io/output"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

// sheetsOf returns the tables of an output. One without sheets is a sheet itself.
func (c *compiler) sheetsOf(spec *job.Output) []job.Sheet {
	if len(spec.Sheets) > 0 {
		return spec.Sheets
	}
	only := spec.Only
	only.Name, only.From = spec.Name, c.outputSource(spec)
	return []job.Sheet{only}
}

// reportOf returns an empty report for an output that is one, or else nil.
// An output that the command line sends to a plain format loses its looks.
func (c *compiler) reportOf(o *plan.Output, spec *job.Output, redirected bool) *plan.Report {
	writer := output.WriterOf(o)
	styled := spec.Title.Text != "" || len(spec.Sheets)+len(spec.Only.Formats) > 0 || spec.Only.Chart != nil
	if writer == nil || writer.Open != nil && !styled || writer.OpenReport == nil && redirected && len(spec.Sheets) <= 1 {
		return nil
	}
	r := &plan.Report{
		Title: cmp.Or(c.fillText(spec.Title), c.job.Name, spec.Name),
		Job:   cmp.Or(c.job.Name, filepath.Base(c.job.Source.Name)), Hash: c.job.Hash(),
	}
	values := c.paramTexts()
	secret.Hide(values)
	for _, name := range c.paramNames() {
		r.Params = append(r.Params, plan.Param{Name: name, Value: values[name]})
	}
	return r
}

func (c *compiler) fillText(text plan.Word) string {
	if text.Text == "" {
		return ""
	}
	filled, _ := c.fillPath(plan.Path{Text: text.Text, Pos: text.Pos}, verbatim)
	return filled.Text
}

// addSheet makes an output the next sheet of a report.
func (c *compiler) addSheet(o *plan.Output, r *plan.Report, sheet plan.Sheet) {
	if sheet.Chart != nil {
		chart := *sheet.Chart
		chart.Title.Text = c.fillText(chart.Title)
		sheet.Chart = &chart
	}
	o.Report, o.Sheet, r.Sheets = r, &sheet, append(r.Sheets, &sheet)
}

// rowColumns returns the columns that tell the rows of a pivot apart, each once.
func rowColumns(t *plan.Table, pivot *plan.Pivot) (columns plan.Columns) {
	for _, col := range t.Columns {
		if col.Name != pivot.Columns.Text && col.Name != pivot.Values.Text && columns.Index(col.ID) < 0 {
			columns = append(columns, col)
		}
	}
	return columns
}

// keyedByRows returns a table whose key has only the columns that a pivot leaves, for rows to go to parts by.
func keyedByRows(t *plan.Table, pivot *plan.Pivot) *plan.Table {
	keyed, kept := *t, rowColumns(t, pivot)
	keyed.Key = slices.DeleteFunc(slices.Clone(t.Key), func(col plan.Column) bool { return kept.Index(col.ID) < 0 })
	return &keyed
}

// gatheredForPivot brings the cells of each wide row to the place of its first, in the order of their columns.
// Sorts do that, so that the output need hold no more than one row.
func (c *compiler) gatheredForPivot(t *plan.Table, pivot *plan.Pivot) *plan.Table {
	gathered := *t
	then := func(op plan.Op, added ...plan.Column) {
		node := gathered.Node
		gathered.Node = &plan.Node{Op: op, Inputs: []*plan.Node{node}, Columns: slices.Concat(node.Columns, added), Step: t.Name, Stage: "pivot"}
	}
	var order []plan.Ordering
	if key := rowColumns(t, pivot); len(key) > 0 {
		position, first := c.plan.NewColumn("position", column.IntType), c.plan.NewColumn("first position", column.IntType)
		least := &plan.AggregateCall{Column: first, Name: "min", Args: []*plan.Expr{plan.Ref(position)}}
		then(&plan.Number{Position: position}, position)
		then(&plan.Sort{Key: key, Order: []plan.Ordering{{Column: position}}, Windows: []plan.Window{window.Running(least, first)}}, first)
		order = []plan.Ordering{{Column: first}}
	}
	then(&plan.Sort{Order: append(order, plan.Ordering{Column: t.Columns[slices.Index(t.Columns.Names(), pivot.Columns.Text)]})})
	return &gathered
}

func (c *compiler) paramTexts() map[string]string {
	values := map[string]string{}
	for name, e := range c.params {
		if e.Kind != plan.Invalid {
			values[name] = column.Text(e.Value, 0)
		}
	}
	return values
}
