package format

import (
	"mrspec/internal/io/format/numfmt"
	"mrspec/internal/plan"
)

// ReportWriter writes the sheets of a report, one after another.
type ReportWriter interface {
	// Sheet starts the next sheet. The one before it has been closed.
	Sheet(*Sheet) (BatchWriter, error)
	// Close ends the report, and leaves its file open.
	Close(inputs []InputCount) error
}

// Sheet is a table of a report, with its columns settled. Its Title is its name.
type Sheet struct {
	Layout
	Formats []*numfmt.Format // of each column; nil for its type's own
	Chart   *Chart
}

// Chart is a plan.Chart with the places of its columns.
type Chart struct {
	Type  plan.ChartType
	Title string
	X     int
	Y     []int // of numbers; empty only if a pivot had no rows
}

// SeriesColors are the colours of a chart's series, in hex. The first six stay apart for most who see few colours.
var SeriesColors = []string{"0072B2", "E69F00", "009E73", "CC79A7", "56B4E9", "D55E00", "6F4C9B", "7F7F7F", "999933", "882255"}

// InputCount is how many rows a run read of an input.
type InputCount struct {
	Name          string
	Rows, Skipped int64
	Partly        bool // a limit may have ended the reading, at a place that differs between runs; nothing is counted
}
