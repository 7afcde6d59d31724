// Package lines reads each line as a row. Its Parts also serve the formats that cut every line alike.
package lines

import (
	"mrspec/internal/base/column"
	"mrspec/internal/io/format"
	"mrspec/internal/io/read/chunks"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/line"
	"mrspec/internal/plan"
)

// Format is the format's entry.
var Format = &format.Format{Name: "lines", Reader: newLinesReader()}

func newLinesReader() *format.Reader {
	reader := Parts{
		Names:   func(*plan.Input) ([]string, error) { return []string{"line"}, nil },
		ByPlace: true,
		Cutter:  func(*plan.Input, []int) chunks.LineCutter { return wholeLines },
	}.Reader("starts")
	reader.KeepsBlank, reader.KeepsEmpty = true, true
	return reader
}

func wholeLines(lines *column.Vector, out *decode.Rows) {
	for _, cells := range out.Cells {
		line.Whole(cells, lines)
	}
}
