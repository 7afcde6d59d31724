package plan

import "mrspec/internal/base/diag"

// Word is a name or a text of an output's options, with its place.
type Word struct {
	Text string
	Pos  diag.Pos
}

// Pivot makes a column of each value in one column, and fills it from another.
// The output's rows come with those that make one row together, by ascending value.
type Pivot struct{ Columns, Values Word }

// Report is a file of one or more sheets. Each sheet is an Output of its own, and those follow each other in a plan.
type Report struct {
	Title  string
	Sheets []*Sheet

	// Where the numbers come from.
	Job, Hash string
	Params    []Param
}

// Param is a param's value, as it prints.
type Param struct{ Name, Value string }

// Sheet is how a report shows one table.
type Sheet struct {
	Name    string
	Formats []CellFormat
	Chart   *Chart
}

// CellFormat gives a column a number format of Excel's.
type CellFormat struct{ Column, Code Word }

// Chart draws some columns against another. Without Y, it draws every other column of numbers.
type Chart struct {
	Type  ChartType
	Title Word
	X     Word
	Y     []Word
}

// ChartType is how a chart draws its values.
type ChartType string

// The types of chart.
const (
	LineChart    ChartType = "line"
	BarChart     ChartType = "bar"
	ScatterChart ChartType = "scatter"
)

// OpensFile reports whether an output is not a later sheet of an earlier one's report.
func (o *Output) OpensFile() bool { return o.Sheet == nil || o.Sheet == o.Report.Sheets[0] }
