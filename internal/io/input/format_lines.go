package input

import (
	"mrspec/internal/base/column"
	"mrspec/internal/io/read/line"
	"mrspec/internal/plan"
)

// linesFormat is the format's entry.
var linesFormat = &format{name: "lines", reader: newLinesReader()}

func newLinesReader() *formatReader {
	reader := lineParts{
		names:   func(*plan.Input) ([]string, error) { return []string{"line"}, nil },
		byPlace: true,
		cutter:  func(*plan.Input, []int) lineCutter { return wholeLines },
	}.reader()
	reader.keepsBlank, reader.keepsEmpty = true, true
	return reader
}

func wholeLines(lines *column.Vector, out *rows) {
	for _, cells := range out.cells {
		line.Whole(cells, lines)
	}
}
