package input

import (
	"slices"

	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

// lineParts describes a format that cuts every line into the same named parts, whatever the file holds.
type lineParts struct {
	names   func(in *plan.Input) ([]string, error)
	byPlace bool // a field that is not named after a part is the one at its place in fields
	// cutter returns what fills a vector for each of these parts.
	cutter func(in *plan.Input, parts []int) lineCutter
}

// reader returns the reader of a format that takes these options, besides those of any file of lines.
func (p lineParts) reader(options ...string) *formatReader {
	return &formatReader{
		options: append(options, "header", "skip", "comment", "encoding", "rest", "column"),
		check:   func(in *plan.Input, mistakes *diag.List) { p.place(in, in.Fields, mistakes) },
		survey:  p.survey,
		open:    func(src *source) (splitter, error) { return openLines(src, p.newCutter) },
	}
}

func (p lineParts) newCutter(src *source) lineCutter {
	places := p.place(src.in, src.stored, new(diag.List))
	var parts []int
	for _, f := range src.fields {
		parts = append(parts, places[f.Column.Name])
	}
	return p.cutter(src.in, parts)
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
