package adhoc

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/base/prose"
	"mrspec/internal/expr/aggregate"
	"mrspec/internal/io/format/table"
	"mrspec/internal/plan"
	"mrspec/internal/tools/draft"
	"mrspec/internal/tools/rewrite"
)

// Description is what the columns of one input hold, over all its rows.
type Description struct {
	name    string
	rows    int64
	columns []columnDescription
}

type columnDescription struct {
	plan.Column
	aggregate.Profile
	mean    float64
	hasMean bool
}

// Describe reads each input once.
func (f *Files) Describe(ctx context.Context) (descriptions []Description, err error) {
	var skipped rewrite.Skips
	err = f.widening(ctx, func(inputs []draft.Input) error {
		descriptions, skipped = nil, nil
		for _, in := range inputs {
			d, err := f.describe(ctx, in, &skipped)
			if err != nil {
				return err
			}
			descriptions = append(descriptions, d)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, row := range f.Known.Misfits {
		f.Notify(fmt.Sprintf("%s:%d: column %s holds %s, which the type that init and query see in the first rows does not fit",
			diag.Escape(row.File), row.Line, diag.Quote(row.Field), diag.Quote(row.Cell)))
	}
	for _, message := range skipped {
		f.Notify(message)
	}
	return descriptions, nil
}

func (f *Files) describe(ctx context.Context, in draft.Input, skipped *rewrite.Skips) (Description, error) {
	d := Description{name: in.Name}
	program, err := f.copying(ctx, in, in.Name)
	if err != nil {
		return d, err
	}
	ctx, engine := program.Prepare(ctx, f.Resources)
	engine.Skipped = skipped.Note
	b, rows := rewrite.NewBuilder(program.Plan()), program.Plan().Outputs[0].Table
	call := func(name string, c plan.Column, result column.Type) *plan.AggregateCall {
		return &plan.AggregateCall{Name: name, Source: name + "(" + c.Name + ")", Args: []*plan.Expr{plan.Ref(c)}, Column: b.Column(name, result)}
	}
	calls := []*plan.AggregateCall{b.Call("count")}
	for _, c := range rows.Columns {
		d.columns = append(d.columns, columnDescription{Column: c})
		calls = append(calls, call(aggregate.ProfileName, c, column.StringType))
		if c.Type.IsNumber() {
			calls = append(calls, call("avg", c, column.FloatType))
		}
	}
	summary := rewrite.Group(rows.Node, nil, calls...)
	summary.Op = &plan.Aggregate{Calls: calls, Scattered: true}
	err = b.Rows(ctx, summary, summary.Columns, engine, func(results *column.Batch) (err error) {
		for row := 0; row < results.Len && err == nil; row++ {
			err = d.take(results.Columns, row)
		}
		return err
	})
	return d, err
}

// take keeps the results that one row has, which are in the order of the calls.
func (d *Description) take(results []*column.Vector, row int) error {
	d.rows, results = d.rows+results[0].Ints[row], results[1:]
	for i := range d.columns {
		c := &d.columns[i]
		if c.Values == 0 {
			if err := json.Unmarshal(results[0].Bytes(row), &c.Profile); err != nil {
				return err
			}
		}
		results = results[1:]
		if !c.Type.IsNumber() {
			continue
		}
		if !results[0].IsNull(row) {
			c.mean, c.hasMean = results[0].Floats[row], true
		}
		results = results[1:]
	}
	return nil
}

// commonest lists the values that repeat, as in "tea (12), mug (3)".
func (c columnDescription) commonest() string {
	var listed []string
	for _, f := range c.Commonest {
		if f.Count > 1 {
			listed = append(listed, fmt.Sprintf("%s (%d)", diag.Shorten(f.Value), f.Count))
		}
	}
	return strings.Join(listed, ", ")
}

// histogram draws a bar for each range of values. Only an empty range has none.
func (c columnDescription) histogram() string {
	heights := []rune(" ▁▂▃▄▅▆▇█")
	var bars []rune
	for _, count := range c.Histogram {
		tallest := slices.Max(c.Histogram)
		bars = append(bars, heights[(count*int64(len(heights)-1)+tallest-1)/tallest])
	}
	return string(bars)
}

// Table returns a plan that writes descriptions as rows, one for each column. The rows of several say whose they are.
func Table(descriptions []Description, format string) *plan.Plan {
	p, text, count := &plan.Plan{}, column.StringType, column.IntType
	columns := plan.Columns{
		p.NewColumn("column", text), p.NewColumn("type", text), p.NewColumn("nulls", count), p.NewColumn("distinct", count),
		p.NewColumn("min", text), p.NewColumn("max", text), p.NewColumn("mean", column.FloatType), p.NewColumn("commonest", text),
		p.NewColumn("rows", count), p.NewColumn("table", text),
	}
	rows := column.NewBatch(columns.Types())
	for _, d := range descriptions {
		for _, c := range d.columns {
			v := rows.Columns
			v[0].AppendString(c.Name)
			v[1].AppendString(c.Type.String())
			v[2].AppendInt(d.rows - c.Values)
			v[3].AppendInt(c.Distinct)
			v[4].AppendString(c.Min)
			v[5].AppendString(c.Max)
			v[6].AppendFloat(c.mean)
			v[7].AppendString(c.commonest())
			v[8].AppendInt(d.rows)
			v[9].AppendString(d.name)
			for i, isNull := range map[int]bool{4: c.Values == 0, 5: c.Values == 0, 6: !c.hasMean, 7: c.commonest() == ""} {
				if isNull {
					v[i].SetNull(rows.Len)
				}
			}
			rows.Len++
		}
	}
	shown := columns
	if len(descriptions) == 1 {
		shown = columns[:len(columns)-1]
	}
	node := &plan.Node{Op: &plan.Values{Columns: columns, Rows: rows}, Columns: columns}
	p.Outputs = []*plan.Output{{Name: "columns", Table: &plan.Table{Node: node, Columns: shown}, Path: plan.Path{Text: Standard}, Format: format}}
	return p
}

// Append appends the description as a table for a terminal.
func (d Description) Append(dst []byte, style table.Options) []byte {
	heading := fmt.Sprintf("%s: %s, %s", d.name, prose.Count(d.rows, "row"), prose.Count(int64(len(d.columns)), "column"))
	names := []string{"column", "type", "nulls", "distinct", "min", "max", "mean", "histogram", "commonest"}
	text, number := column.StringType, column.IntType
	var rows [][]string
	for _, c := range d.columns {
		mean := ""
		if c.hasMean {
			mean = rounded(c.mean)
		}
		rows = append(rows, []string{
			c.Name, c.Type.String(), humanize.Comma(d.rows - c.Values), humanize.Comma(c.Distinct),
			diag.Shorten(c.Min), diag.Shorten(c.Max), mean, c.histogram(), c.commonest(),
		})
	}
	dst = prose.AppendHeading(dst, heading, style.Color)
	return table.AppendText(dst, names, []column.Type{text, text, number, number, text, text, number, text, text}, rows, style)
}

// rounded keeps six digits of a number, or all of those before its point.
func rounded(x float64) string {
	if x > -1e5 && x < 1e5 || x < -1e15 || x > 1e15 {
		return strconv.FormatFloat(x, 'g', 6, 64)
	}
	return strconv.FormatFloat(x, 'f', 0, 64)
}
