package output

import (
	"slices"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/format"
	"mrspec/internal/io/format/numfmt"
	"mrspec/internal/plan"
)

// sheetColumns finds the columns that a sheet's options name.
type sheetColumns struct {
	*plan.Output
	columns  plan.Columns
	own      int  // how many of those are not a pivot's
	complete bool // or else one column stands for all of a pivot's
	mistakes *diag.List
}

// settleSheet matches formats and chart with the columns. Unless they are complete, those of a pivot are still to come.
func settleSheet(o *plan.Output, columns plan.Columns, complete bool, mistakes *diag.List) *format.Sheet {
	c := sheetColumns{Output: o, columns: columns, own: len(columns), complete: complete, mistakes: mistakes}
	if o.Pivot != nil {
		c.own = len(o.Table.Columns) - 2
	}
	if o.Pivot != nil && !complete {
		c.columns = append(slices.Clip(columns), c.values())
	}
	s := &format.Sheet{
		Layout:  format.Layout{Title: o.Sheet.Name, Names: c.columns.Names(), Types: c.columns.Types(), Header: true},
		Formats: make([]*numfmt.Format, len(c.columns)),
	}
	for _, f := range o.Sheet.Formats {
		for _, place := range c.find(f.Column, false) {
			parsed, err := numfmt.Parse(f.Code.Text, c.columns[place].Type)
			if err != nil {
				mistakes.Addf(f.Code.Pos, "%s is no format for %s: %v", diag.Quote(f.Code.Text), diag.Quote(f.Column.Text), err)
			}
			s.Formats[place] = parsed
		}
	}
	if o.Sheet.Chart != nil {
		s.Chart = c.chart(o.Sheet.Chart)
	}
	return s
}

func (c sheetColumns) values() plan.Column {
	return c.Table.Columns[slices.Index(c.Table.Columns.Names(), c.Pivot.Values.Text)]
}

// find returns the place of a column. The name of a pivot's values stands for all the columns that it makes.
func (c sheetColumns) find(name plan.Word, needed bool) (places []int) {
	names := c.columns.Names()
	switch i := slices.Index(names, name.Text); {
	case c.Pivot != nil && (name.Text == c.Pivot.Values.Text || i < 0 && !c.complete && !c.isSlip(name.Text)):
		for place := c.own; place < len(names); place++ {
			places = append(places, place)
		}
	case i >= 0:
		return []int{i}
	case c.Pivot == nil || !c.complete || needed && len(names) > c.own:
		c.mistakes.Addf(name.Pos, "sheet %s has no column %s%s", diag.Quote(c.Sheet.Name), diag.Quote(name.Text), diag.Suggest(name.Text, names))
	}
	return places
}

// isSlip reports whether a name is more likely a mistake than one of a pivot's columns.
func (c sheetColumns) isSlip(name string) bool {
	return name == c.Pivot.Columns.Text || slices.ContainsFunc(c.columns, func(known plan.Column) bool { return diag.IsSlip(name, known.Name) })
}

func (c sheetColumns) chart(spec *plan.Chart) *format.Chart {
	own := c.columns[:c.own].Names()
	chart := &format.Chart{Type: spec.Type, Title: spec.Title.Text, X: slices.Index(own, spec.X.Text)}
	if chart.X < 0 {
		c.mistakes.Addf(spec.X.Pos, "sheet %s has no column %s%s", diag.Quote(c.Sheet.Name), diag.Quote(spec.X.Text), diag.Suggest(spec.X.Text, own))
		return nil
	}
	const declare = "; give it a type under its input's fields, or convert it in a step"
	if t := c.columns[chart.X].Type; spec.Type == plan.ScatterChart && !t.IsNumber() && !t.IsTime() {
		c.mistakes.Addf(spec.X.Pos, "a scatter chart needs numbers or times for x, but %s is of type %s"+declare, diag.Quote(spec.X.Text), t)
	}
	named := spec.Y
	if len(named) == 0 && c.Pivot != nil {
		named = []plan.Word{c.Pivot.Values}
	}
	for _, name := range named {
		for _, place := range c.find(name, true) {
			if t := c.columns[place].Type; !t.IsNumber() {
				c.mistakes.Addf(name.Pos, "a chart draws numbers, but %s is of type %s"+declare, diag.Quote(name.Text), t)
			}
			chart.Y = append(chart.Y, place)
		}
	}
	for place, col := range c.columns {
		if len(named) == 0 && place != chart.X && col.Type.IsNumber() {
			chart.Y = append(chart.Y, place)
		}
	}
	if len(named)+len(chart.Y) == 0 {
		c.mistakes.Addf(spec.X.Pos, "a chart draws numbers, and sheet %s has no other column of them"+declare, diag.Quote(c.Sheet.Name))
	}
	return chart
}
