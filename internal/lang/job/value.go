package job

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
)

// Value is data written in a job: a param's default, or a cell of inline rows or of a test.
type Value struct {
	// Kind is the YAML type: Null, Bool, Int, Float, String, Date, Timestamp or List.
	// What YAML would read as another number than it shows, such as 007 or 0x1F, is a String.
	Kind column.Kind
	// Text is a scalar as written, less its quotes, so 1.50 keeps its scale and any type can be parsed from it.
	// A mapping is a String that holds its JSON text.
	Text  string
	Items []Value // of a List
	Pos   diag.Pos
}

// TypeOf returns the type that holds all the values. Where YAML's types disagree, that is string, which loses nothing.
func TypeOf(values []Value) column.Type {
	var kinds []column.Kind
	var items []Value
	for _, value := range values {
		if value.Kind != column.Null && !slices.Contains(kinds, value.Kind) {
			kinds = append(kinds, value.Kind)
		}
		items = append(items, value.Items...)
	}
	slices.Sort(kinds)
	switch {
	case slices.Contains(kinds, column.List):
		return column.ListOf(TypeOf(items))
	case len(kinds) == 1:
		return column.Type{Kind: kinds[0]}
	case slices.Equal(kinds, []column.Kind{column.Int, column.Float}):
		return column.FloatType
	case slices.Equal(kinds, []column.Kind{column.Date, column.Timestamp}):
		return column.TimestampType
	default:
		return column.StringType
	}
}

// Row is a mapping from names to values, no name twice.
type Row struct {
	Pos   diag.Pos
	Cells []Cell
}

// Cell is an entry of a Row.
type Cell struct {
	Name  Name
	Value Value
}
