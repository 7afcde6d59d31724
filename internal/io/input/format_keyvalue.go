package input

import (
	"cmp"

	"mrspec/internal/base/column"
	"mrspec/internal/io/read/line"
	"mrspec/internal/plan"
)

// keyValueFormat is the format's entry.
var keyValueFormat = &format{
	name: "keyvalue",
	reader: lineParts{
		names:   func(*plan.Input) ([]string, error) { return []string{"key", "value"}, nil },
		byPlace: true,
		cutter:  newHalver,
	}.reader("delimiter"),
}

func newHalver(in *plan.Input, parts []int) lineCutter {
	delimiter := []byte(cmp.Or(in.Delimiter, "\t"))
	return func(lines *column.Vector, out *rows) {
		out.semicolons = in.Delimiter == ";"
		for i, part := range parts {
			line.Half(out.cells[i], lines, delimiter, part == 1)
		}
	}
}
