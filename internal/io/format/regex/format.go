// Package regex reads lines that the named groups of a pattern cut.
package regex

import (
	"fmt"
	"regexp"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/pattern"
	"mrspec/internal/io/format"
	"mrspec/internal/io/format/lines"
	"mrspec/internal/io/read/chunks"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/line"
	"mrspec/internal/plan"
)

// Format is the format's entry.
var Format = &format.Format{Name: "regex", Reader: lines.Parts{Names: groupNames, Cutter: newCutter}.Reader("pattern", "starts")}

// groupNames returns the names of the pattern's groups, each once.
func groupNames(in *plan.Input) ([]string, error) {
	re, err := regexp.Compile(in.Pattern)
	if err != nil {
		return nil, fmt.Errorf("pattern is not a regular expression in Go's (RE2) syntax: %s", diag.Escape(err.Error()))
	}
	var names []string
	for _, name := range re.SubexpNames() {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if names == nil {
		return nil, fmt.Errorf(`format regex needs a pattern with a named group for each column, such as %s`, `'^(?P<level>\w+): (?P<message>.*)'`)
	}
	return names, nil
}

func newCutter(in *plan.Input, parts []int) chunks.LineCutter {
	written := in.Pattern
	if in.Starts != "" {
		written = "(?s)" + written // or a final .* would silently leave out all lines but the first
	}
	re, _ := pattern.Compile(written, pattern.Memory) // it has been checked
	names, _ := groupNames(in)
	groups := make([][]int, len(parts))
	for i, part := range parts {
		for group, name := range re.Regexp.SubexpNames() {
			if name == names[part] {
				groups[i] = append(groups[i], group)
			}
		}
	}
	return func(lines *column.Vector, out *decode.Rows) {
		line.Match(out.Cells, lines, re, groups, func(row int) {
			out.Faults = append(out.Faults, decode.Fault{Row: row, Reason: "the line does not match pattern"})
		})
	}
}
