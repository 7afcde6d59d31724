package input

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/pattern"
	"mrspec/internal/io/read/line"
	"mrspec/internal/plan"
)

// lineParts describes a format that cuts every line into the same named parts, whatever the file holds.
type lineParts struct {
	names   func(in *plan.Input) ([]string, error)
	byPlace bool // a field that is not named after a part is the one at its place in fields
	// cutter returns what fills a vector for each of these parts.
	cutter func(in *plan.Input, parts []int) lineCutter
}

func linesFormat() *format {
	f := lineParts{
		names:   func(*plan.Input) ([]string, error) { return []string{"line"}, nil },
		byPlace: true,
		cutter: func(*plan.Input, []int) lineCutter {
			return func(lines *column.Vector, out *rows) {
				for _, cells := range out.cells {
					line.Whole(cells, lines)
				}
			}
		},
	}.format("lines")
	f.keepsBlank, f.keepsEmpty = true, true
	return f
}

func keyValueFormat() *format {
	return lineParts{
		names:   func(*plan.Input) ([]string, error) { return []string{"key", "value"}, nil },
		byPlace: true,
		cutter: func(in *plan.Input, parts []int) lineCutter {
			delimiter := []byte(cmp.Or(in.Delimiter, "\t"))
			return func(lines *column.Vector, out *rows) {
				out.semicolons = in.Delimiter == ";"
				for i, part := range parts {
					line.Half(out.cells[i], lines, delimiter, part == 1)
				}
			}
		},
	}.format("keyvalue", "delimiter")
}

func regexFormat() *format {
	return lineParts{names: groupNames, cutter: newRegexCutter}.format("regex", "pattern")
}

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

func newRegexCutter(in *plan.Input, parts []int) lineCutter {
	re, _ := pattern.Compile(in.Pattern, pattern.Memory) // it has been checked
	names, _ := groupNames(in)
	groups := make([][]int, len(parts))
	for i, part := range parts {
		for group, name := range re.Regexp.SubexpNames() {
			if name == names[part] {
				groups[i] = append(groups[i], group)
			}
		}
	}
	return func(lines *column.Vector, out *rows) {
		line.Match(out.cells, lines, re, groups, func(row int) {
			out.faults = append(out.faults, fault{row: row, reason: "the line does not match pattern"})
		})
	}
}

func (p lineParts) format(name string, options ...string) *format {
	return &format{
		name:    name,
		options: append(options, "header", "skip", "comment", "encoding", "rest", "column"),
		check:   func(in *plan.Input, mistakes *diag.List) { p.place(in, in.Fields, mistakes) },
		survey:  p.survey,
		open:    openLines,
		newCutter: func(src *source) lineCutter {
			places := p.place(src.in, src.stored, new(diag.List))
			var parts []int
			for _, f := range src.fields {
				parts = append(parts, places[f.Column.Name])
			}
			return p.cutter(src.in, parts)
		},
	}
}

// place returns the part that each field is, by the field's name.
func (p lineParts) place(in *plan.Input, fields []plan.Field, mistakes *diag.List) map[string]int {
	names, err := p.names(in)
	if err != nil {
		mistakes.Addf(in.Pos, "%v", err)
		return nil
	}
	places := map[string]int{}
	for i, f := range fields {
		part := slices.Index(names, headerName(f))
		taken := func(g plan.Field) bool { return headerName(g) == names[i] || g.Number == i+1 }
		if f.Number > 0 {
			part = f.Number - 1
		} else if part < 0 && p.byPlace && f.Header == "" && i < len(names) && !slices.ContainsFunc(fields, taken) {
			part = i
		}
		if part < 0 || part >= len(names) {
			mistakes.Addf(f.Pos, "field %s is not a column of this input%s", diag.Quote(f.Column.Name), diag.Suggest(headerName(f), names))
		}
		places[f.Column.Name] = part
	}
	return places
}

func (p lineParts) survey(src *source) (*survey, error) {
	names, err := p.names(src.in)
	if err != nil {
		return nil, err
	}
	places, result := p.place(src.in, src.stored, new(diag.List)), &survey{}
	var parts []int
	for part, name := range names {
		before := len(result.fields)
		for _, f := range src.stored {
			if places[f.Column.Name] == part {
				f.Number = part + 1
				result.fields, parts = append(result.fields, f), append(parts, part)
			}
		}
		if len(result.fields) == before {
			result.fields, parts = append(result.fields, stringField(name)), append(parts, part)
		}
	}
	// The columns are known without a stream, which may keep us waiting.
	if src.file.Stream {
		return result, nil
	}
	result.sample, err = sampleLines(src, len(parts), p.cutter(src.in, parts))
	return result, err
}

// sampleLines cuts the lines that the first read of a file brings.
func sampleLines(src *source, width int, cut lineCutter) ([][]string, error) {
	t, err := src.openLineText()
	if err != nil {
		return nil, err
	}
	t.dropHeader()
	lines, r := column.NewVector(column.StringType), &rows{}
	new(line.Finder).Find(lines, t.head, sampleRows)
	r.lines = src.keepRows(lines, nil, t.line)
	for range width {
		r.cells = append(r.cells, column.NewVector(column.StringType))
	}
	cut(lines, r)
	sample := make([][]string, lines.Len())
	for row := range sample {
		for _, cells := range r.cells {
			sample[row] = append(sample[row], string(cells.Bytes(row)))
		}
	}
	return sample, t.close()
}
