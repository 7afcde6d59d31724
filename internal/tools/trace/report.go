package trace

import (
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"

	"mrspec/internal/base/diag"
	"mrspec/internal/base/prose"
	"mrspec/internal/io/format/table"
)

// Append appends the result as text for people.
func (r *Result) Append(dst []byte, style table.Options) []byte {
	if r.Matches == 0 {
		return r.Skipped.Append(fmt.Appendf(dst, "No row of %s matches.\n", diag.Escape(r.Step.Name)))
	}
	dst = prose.AppendHeading(dst, prose.Count(r.Matches, "matching row")+" of "+r.Step.Name, style.Color)
	dst = prose.AppendRest(table.Append(dst, r.Step.Columns.Names(), r.Sample, style), "", r.Matches-int64(r.Sample.Len), "row")
	for _, in := range r.Inputs {
		heading, unit := fmt.Sprintf("from %s of %s", prose.Count(in.Rows, "row"), in.Name), "file"
		if len(in.Files) > 0 && in.Files[0].Sheet != "" {
			unit = "sheet"
		}
		if in.FileCount > 1 {
			heading += ", in " + prose.Count(in.FileCount, unit)
		}
		dst = prose.AppendHeading(append(dst, '\n'), heading, style.Color)
		for _, f := range in.Files {
			dst = f.append(dst, in.FileCount > 1 || f.Sheet != "", style.Width)
		}
		dst = prose.AppendRest(dst, "", in.FileCount-int64(len(in.Files)), unit)
	}
	return r.Skipped.Append(dst)
}

func (f *File) append(dst []byte, titled bool, width int) []byte {
	path := diag.Escape(f.Path)
	if titled {
		dst = append(dst, path...)
		if f.Sheet != "" {
			dst = append(dst, ", sheet "+diag.Quote(f.Sheet)...)
		}
		dst = fmt.Appendf(dst, ": %s\n", prose.Count(f.Rows, "row"))
	}
	const leastText = 20 // a long path must not crowd the text out
	digits := len(fmt.Sprint(f.Lines[len(f.Lines)-1].Number))
	for _, line := range f.Lines {
		place := fmt.Sprintf("  %s:%-*d  ", path, digits, line.Number)
		text := runewidth.Truncate(diag.Escape(line.Text), max(width-runewidth.StringWidth(place), leastText), "…")
		dst = append(dst, strings.TrimRight(place+text, " ")+"\n"...)
	}
	return prose.AppendRest(dst, "  ", f.Rows-int64(len(f.Lines)), "row")
}
