// Package keyvalue reads lines that are cut at their first delimiter.
package keyvalue

import (
	"cmp"

	"mrspec/internal/base/column"
	"mrspec/internal/io/format"
	"mrspec/internal/io/format/lines"
	"mrspec/internal/io/read/chunks"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/line"
	"mrspec/internal/plan"
)

// Format is the format's entry.
var Format = &format.Format{
	Name: "keyvalue",
	Reader: lines.Parts{
		Names:   func(*plan.Input) ([]string, error) { return []string{"key", "value"}, nil },
		ByPlace: true,
		Cutter:  newHalver,
	}.Reader("delimiter"),
}

func newHalver(in *plan.Input, parts []int) chunks.LineCutter {
	delimiter := []byte(cmp.Or(in.Delimiter, "\t"))
	return func(lines *column.Vector, out *decode.Rows) {
		out.Semicolons = in.Delimiter == ";"
		for i, part := range parts {
			line.Half(out.Cells[i], lines, delimiter, part == 1)
		}
	}
}
