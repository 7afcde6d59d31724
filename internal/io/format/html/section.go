package html

import (
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"mrspec/internal/base/column"
	"mrspec/internal/io/format"
)

// What a page shows of a table.
const (
	mostRows    = 1000
	mostColumns = 100
	longestCell = 300 // characters

	fewRows  = 40 // more scroll in a box of their own
	longCell = 28 // is wrapped; in the widths of a terminal
)

// section is one sheet. Its chart stands above its table, so the rows that it shows wait for the last.
type section struct {
	*format.Sheet
	page   *page
	number int

	rows     int64
	body     markup
	widths   []int // of the columns that are shown
	cutCells bool
	chart    *chart
}

func newSection(p *page, sheet *format.Sheet) *section {
	s := &section{Sheet: sheet, page: p, number: p.sheets, widths: make([]int, min(len(sheet.Names), mostColumns))}
	if sheet.Chart != nil {
		s.chart = newChart(sheet)
	}
	return s
}

func (s *section) Write(b *column.Batch) error {
	for row := range int(min(int64(b.Len), mostRows-s.rows)) {
		s.body.add("<tr>")
		for i := range s.widths {
			text, color := show(s.Sheet, i, b.Columns[i], row)
			s.cell(&s.body, "td", i, text, color)
		}
		s.body.add("</tr>\n")
	}
	if s.chart != nil {
		s.chart.add(b)
	}
	s.rows += int64(b.Len)
	return nil
}

// show returns a cell of a sheet's column as people read it.
func show(s *format.Sheet, place int, v *column.Vector, row int) (text, color string) {
	switch {
	case v.IsNull(row):
		return "", ""
	case s.Formats[place] != nil:
		return s.Formats[place].Show(v, row)
	case v.Type.Kind == column.Float && math.Abs(v.Floats[row]) < 1e13: // to a workbook's 15 digits, which keep the cents
		x, _ := strconv.ParseFloat(strconv.FormatFloat(v.Floats[row], 'e', 14, 64), 64)
		return string(column.AppendFloatText(nil, x)), ""
	case v.Type.Kind == column.Timestamp:
		return strings.NewReplacer("T", " ", "Z", "").Replace(column.Text(v, row)), ""
	}
	return column.Text(v, row), ""
}

func (s *section) cell(m *markup, tag safe, place int, text, color string) {
	if shown := firstCharacters(text, longestCell); len(shown) < len(text) {
		text, s.cutCells = shown+"…", true
	}
	width, attributes := format.Screen.StringWidth(text), ""
	switch t := s.Types[place]; {
	case width > longCell && tag == "th" && t.IsNumber():
		width, attributes = longCell, ` class="long n"`
	case width > longCell && (tag == "th" || t.Kind == column.String || t.Kind == column.List):
		width, attributes = longCell, ` class="long"`
	case t.IsNumber():
		attributes = ` class="n"`
	}
	if color != "" {
		attributes += ` style="color:` + color + `"`
	}
	s.widths[place] = max(s.widths[place], width)
	m.add("<%s%s>%s</%[1]s>", tag, safe(attributes), text)
}

func firstCharacters(text string, n int) string {
	for i := range text {
		if n == 0 {
			return text[:i]
		}
		n--
	}
	return text
}

func (s *section) Close() error {
	p := s.page
	p.add(`<section id="sheet-%d">`+"\n", s.number)
	if len(p.report.Sheets) > 1 || s.Title != p.report.Title {
		p.add("<h2>%s</h2>\n", s.Title)
	}
	if s.chart != nil && s.rows > 0 {
		s.chart.draw(&p.markup, s.rows)
	}
	var head markup
	for i := range s.widths {
		s.cell(&head, "th", i, s.Names[i], "")
	}
	class := "rows"
	if s.rows > fewRows {
		class = "rows tall"
	}
	p.add(`<div class="%s"><table style="--fit:%.2f">`+"\n<thead><tr>%s</tr></thead>\n<tbody>\n%s</tbody>\n</table></div>\n",
		class, s.printScale(), safe(head.String()), safe(s.body.String()))
	if s.rows == 0 {
		p.note("No rows.")
	}
	if s.rows > fewRows && s.rows <= mostRows {
		p.note(humanize.Comma(s.rows) + " rows.")
	}
	if s.rows > mostRows {
		p.note("The table is cut: it shows the first " + humanize.Comma(mostRows) + " of " + humanize.Comma(s.rows) + " rows.")
	}
	if len(s.Names) > mostColumns {
		p.note("The table is cut: it shows the first " + humanize.Comma(mostColumns) + " of " + humanize.Comma(int64(len(s.Names))) + " columns.")
	}
	if s.cutCells {
		p.note("Text is cut after " + humanize.Comma(longestCell) + " characters, where it ends in “…”.")
	}
	p.add("</section>\n")
	return p.flush()
}

func (m *markup) note(text string) { m.add(`<p class="note">%s</p>`+"\n", text) }

// printScale shrinks a table to the width of paper, which cannot be scrolled.
func (s *section) printScale() float64 {
	const fitting, padding = 88, 3 // characters
	total := 0
	for _, width := range s.widths {
		total += width + padding
	}
	return min(fitting/float64(total), 1)
}
