package lines

import (
	"regexp"
	"slices"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/format"
	"mrspec/internal/io/read/chunks"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/header"
	"mrspec/internal/io/read/source"
	"mrspec/internal/plan"
)

// Parts describes a format that cuts every line into the same named parts, whatever the file holds.
type Parts struct {
	Names   func(in *plan.Input) ([]string, error)
	ByPlace bool // a field that is not named after a part is the one at its place in fields
	// Cutter returns what fills a vector for each of these parts.
	Cutter func(in *plan.Input, parts []int) chunks.LineCutter
}

// Reader returns the reader of a format that takes these options, besides those of any file of lines.
func (p Parts) Reader(options ...string) *format.Reader {
	return &format.Reader{
		Options: append(options, "header", "skip", "comment", "encoding", "rest", "column"),
		Check:   p.check,
		Survey:  p.survey,
		Columns: p.Names,
		Open:    func(src *source.File) (decode.Splitter, error) { return chunks.OpenLines(src, p.newCutter) },
	}
}

func (p Parts) check(in *plan.Input, mistakes *diag.List) {
	p.place(in, in.Fields, mistakes)
	if _, err := regexp.Compile(in.Starts); err != nil {
		mistakes.Addf(in.Pos, "starts is not a regular expression in Go's (RE2) syntax: %s", diag.Escape(err.Error()))
	}
	if in.Starts != "" && (in.Skip.UnderHeader > 0 || in.Skip.Bottom > 0) {
		mistakes.Addf(in.Pos, "with starts, skip can only drop lines at the top; leave out records with where")
	}
}

func (p Parts) newCutter(src *source.File) chunks.LineCutter {
	places := p.place(src.Input, src.Stored, new(diag.List))
	var parts []int
	for _, f := range src.Fields {
		parts = append(parts, places[f.Column.Name])
	}
	return p.Cutter(src.Input, parts)
}

// place returns the part that each field is, by the field's name.
func (p Parts) place(in *plan.Input, fields []plan.Field, mistakes *diag.List) map[string]int {
	names, err := p.Names(in)
	if err != nil {
		mistakes.Addf(in.Pos, "%v", err)
		return nil
	}
	places := map[string]int{}
	for i, f := range fields {
		part := slices.Index(names, header.NameOf(f))
		taken := func(g plan.Field) bool { return header.NameOf(g) == names[i] || g.Number == i+1 }
		if f.Number > 0 {
			part = f.Number - 1
		} else if part < 0 && p.ByPlace && f.Header == "" && i < len(names) && !slices.ContainsFunc(fields, taken) {
			part = i
		}
		if part < 0 || part >= len(names) {
			mistakes.Addf(f.Pos, "field %s is not a column of this input%s", diag.Quote(f.Column.Name), diag.Suggest(header.NameOf(f), names))
		}
		places[f.Column.Name] = part
	}
	return places
}

func (p Parts) survey(src *source.File) (*source.Survey, error) {
	names, err := p.Names(src.Input)
	if err != nil {
		return nil, err
	}
	places, result := p.place(src.Input, src.Stored, new(diag.List)), &source.Survey{}
	for part, name := range names {
		before := len(result.Fields)
		for _, f := range src.Stored {
			if places[f.Column.Name] == part {
				f.Number = part + 1
				result.Fields = append(result.Fields, f)
			}
		}
		if len(result.Fields) == before {
			result.Fields = append(result.Fields, source.StringField(name))
		}
	}
	return result, nil
}
