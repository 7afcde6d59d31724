package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/base/prose"
	"mrspec/internal/io/format/markdown"
	"mrspec/internal/io/format/table"
)

// section is a sample of one kind of difference.
type section struct {
	title string
	names []string
	rows  *column.Batch
	rest  int64 // the result's rows of this kind that it leaves out
}

// AppendText appends the comparisons as text for a terminal: all summaries, and then the samples.
func AppendText(dst []byte, comparisons []*Comparison, style table.Options) []byte {
	for _, c := range comparisons {
		dst = prose.AppendHeading(dst, c.headline(), style.Color)
		for _, line := range slices.Concat(c.summary(), c.skipped) {
			dst = fmt.Appendf(dst, "  %s\n", diag.Escape(line))
		}
	}
	for _, c := range comparisons {
		for _, s := range c.sections() {
			dst = prose.AppendHeading(append(dst, '\n'), s.title, style.Color)
			dst = prose.AppendRest(table.Append(dst, s.names, s.rows, style), "", s.rest, "row")
		}
	}
	return dst
}

// AppendMarkdown is AppendText for a review comment.
func AppendMarkdown(dst []byte, comparisons []*Comparison) []byte {
	for _, c := range comparisons {
		dst = append(markdown.AppendEscaped(append(dst, "- **"...), c.headline()), "**\n"...)
		for _, line := range slices.Concat(c.summary(), c.skipped) {
			dst = append(markdown.AppendEscaped(append(dst, "  - "...), line), '\n')
		}
	}
	for _, c := range comparisons {
		for _, s := range c.sections() {
			dst = append(markdown.AppendEscaped(append(dst, "\n#### "...), s.title), "\n\n"...)
			dst = prose.AppendRest(markdown.Append(dst, s.names, s.rows), "\n", s.rest, "row")
		}
	}
	return dst
}

func (c *Comparison) headline() string {
	if c.Differs() {
		return c.name + " differs"
	}
	return fmt.Sprintf("%s is the same (%s)", c.name, prose.Count(c.rows[after], "row"))
}

func (c *Comparison) summary() []string {
	lines := c.columnChanges()
	if !c.Differs() || slices.Contains(c.tables[:], nil) {
		return lines
	}
	sizes := fmt.Sprintf("%s before, %s now: ", prose.Count(c.rows[before], "row"), humanize.Comma(c.rows[after]))
	counts := fmt.Sprintf("%s added, %s removed", humanize.Comma(c.unpaired[after]), humanize.Comma(c.unpaired[before]))
	same := "the same rows"
	if len(c.columns) < max(len(c.tables[before].Columns), len(c.tables[after].Columns)) {
		same = "the same in the columns that both have"
	}
	switch {
	case len(c.columns) == 0:
		return append(lines, sizes+"no column to compare")
	case !c.rowsDiffer():
		return append(lines, sizes+same)
	case c.reordered:
		return append(lines, sizes+same+", only the order changed")
	case c.keys > 0:
		return append(lines, fmt.Sprintf("%s%s, %s changed, by %s", sizes, counts, humanize.Comma(c.changed), diag.Choices(c.columns[:c.keys])))
	case c.changed > 0:
		return append(lines, sizes+"1 changed")
	default:
		return append(lines, sizes+counts, "there is no key to tell changed rows by; --key names one")
	}
}

func (c *Comparison) sections() []section {
	var sections []section
	if c.changed > 0 {
		names := slices.Concat(c.columns[:c.keys], []string{"column", "old", "new"})
		sections = append(sections, section{"changed in " + c.name, names, c.changedCells(), c.changed - int64(c.pairs[after].Len)})
	}
	for version, verb := range []string{"removed from ", "added to "} {
		if rows := c.samples[version]; c.unpaired[version] > 0 && len(c.columns) > 0 {
			sections = append(sections, section{verb + c.name, c.columns, shortened(rows), c.unpaired[version] - int64(rows.Len)})
		}
	}
	return slices.DeleteFunc(sections, func(s section) bool { return s.rows.Len == 0 })
}

// changedCells has a row for each changed cell, so that no change lies beyond the edge of the screen.
func (c *Comparison) changedCells() *column.Batch {
	older, newer := c.pairs[before], c.pairs[after]
	cells := column.NewBatch(slices.Concat(newer.Types()[:c.keys], slices.Repeat([]column.Type{column.StringType}, 3)))
	for row := range newer.Len {
		for i, name := range c.columns {
			if column.Compare(older.Columns[i], row, newer.Columns[i], row) == 0 {
				continue
			}
			for k, v := range cells.Columns[:c.keys] {
				v.AppendRow(newer.Columns[k], row)
			}
			was, is := fromDifference(spell(older.Columns[i], row), spell(newer.Columns[i], row))
			for k, text := range []string{name, was, is} {
				cells.Columns[c.keys+k].AppendString(text)
			}
			cells.Len++
		}
	}
	return shortened(cells)
}

// spell shows a value so that null, empty text and spaces at the ends can be told apart.
func spell(v *column.Vector, row int) string {
	switch text := column.Text(v, row); {
	case v.IsNull(row):
		return "nil"
	case text == "" || text == "nil" || text != strings.TrimSpace(text):
		return `"` + text + `"`
	default:
		return text
	}
}

// fromDifference drops most of a long common start, which would be all that is shown.
func fromDifference(a, b string) (_, _ string) {
	const long, kept = 40, 10
	x, y := []rune(a), []rune(b)
	same := 0
	for same < min(len(x), len(y)) && x[same] == y[same] {
		same++
	}
	if same < long {
		return a, b
	}
	return "…" + string(x[same-kept:]), "…" + string(y[same-kept:])
}

// shortened cuts long strings and lists.
func shortened(b *column.Batch) *column.Batch {
	short := &column.Batch{Len: b.Len, Columns: slices.Clone(b.Columns)}
	for i, v := range b.Columns {
		if v.Type.Kind == column.String || v.Type.Kind == column.List {
			short.Columns[i] = column.NewVector(column.StringType)
			for row := range b.Len {
				short.Columns[i].AppendString(diag.Shorten(column.Text(v, row)))
			}
		}
	}
	return short
}
