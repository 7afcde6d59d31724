// Package table lays rows out in aligned columns for people to read.
package table

import (
	"slices"
	"strings"
	"unicode/utf8"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/format"
)

// Options say how a table looks. The zero value shows everything, plainly.
type Options struct {
	// Width, if not 0, is the width of the screen. Text is shortened to fit it, and then the last columns are left out.
	Width    int
	Color    bool
	NoHeader bool
}

const (
	gap      = "  "
	ellipsis = "…"

	narrowest = 16  // text is not shortened below this
	widest    = 500 // a longer cell runs over, so that it does not pad every other row to its length

	bold, faint, plain = "\x1b[1m", "\x1b[2m", "\x1b[0m"
)

// Append appends the rows of b as a table with columns of these names.
func Append(dst []byte, names []string, b *column.Batch, options Options) []byte {
	rows := make([][]string, b.Len)
	for row := range rows {
		rows[row] = options.cells(b, row)
	}
	return appendTable(dst, names, b.Types(), rows, options)
}

// AppendText is Append for cells that are text already, which it escapes in place. The types decide the alignment.
func AppendText(dst []byte, names []string, types []column.Type, rows [][]string, options Options) []byte {
	for _, cells := range rows {
		for i, cell := range cells {
			cells[i] = diag.Escape(cell)
		}
	}
	return appendTable(dst, names, types, rows, options)
}

func appendTable(dst []byte, names []string, types []column.Type, rows [][]string, options Options) []byte {
	l := newLayout(names, types, rows, options)
	return l.appendRows(l.appendHeader(dst), rows)
}

// cells returns a row as it is shown.
func (o Options) cells(b *column.Batch, row int) []string {
	cells := make([]string, len(b.Columns))
	for i, v := range b.Columns {
		text := column.Text(v, row)
		if most := 4 * utf8.UTFMax * widest; o.Width > 0 && len(text) > most { // far more than is ever shown
			text = strings.ToValidUTF8(text[:most], "") + ellipsis
		}
		cells[i] = diag.Escape(text)
	}
	return cells
}

// layout is the place of each column.
type layout struct {
	Options
	names  []string
	types  []column.Type
	widths []int // of the columns that are shown
}

func newLayout(names []string, types []column.Type, rows [][]string, options Options) *layout {
	l := &layout{Options: options, types: types}
	least := make([]int, len(names))
	for i, name := range names {
		l.names = append(l.names, diag.Escape(name))
		width := 1
		for _, row := range rows {
			width = max(width, format.Screen.StringWidth(row[i]))
		}
		least[i] = narrowest
		if kind := types[i].Kind; kind != column.String && kind != column.List {
			least[i] = max(width, narrowest) // part of a number would be another number
		}
		if !options.NoHeader {
			width = max(width, format.Screen.StringWidth(l.names[i]))
		}
		l.widths, least[i] = append(l.widths, min(width, widest)), min(least[i], width)
	}
	if options.Width > 0 {
		l.fit(least)
	}
	return l
}

// fit shows as many columns as it can at their least widths, and shares out the room that is left.
func (l *layout) fit(least []int) {
	room, shown := l.Width+len(gap), 0
	for ; shown < len(least); shown++ {
		needed := least[shown] + len(gap)
		if shown < len(least)-1 {
			needed += len(gap) + 1 // for the mark of columns left out
		}
		if needed > room && shown > 0 {
			room -= len(gap) + 1
			break
		}
		room -= least[shown] + len(gap)
	}
	wanted := l.widths
	l.widths = least[:shown]
	for grown := true; grown; {
		grown = false
		for i := range l.widths {
			if room > 0 && l.widths[i] < wanted[i] {
				l.widths[i]++
				room, grown = room-1, true
			}
		}
	}
}

func (l *layout) appendHeader(dst []byte) []byte {
	if l.NoHeader {
		return dst
	}
	rule := make([]string, len(l.widths))
	for i, width := range l.widths {
		rule[i] = strings.Repeat("─", width)
	}
	return l.appendRow(l.appendRow(dst, l.names, bold), rule, faint)
}

func (l *layout) appendRows(dst []byte, rows [][]string) []byte {
	for _, cells := range rows {
		dst = l.appendRow(dst, cells, "")
	}
	return dst
}

// appendBreak marks where rows are left out.
func (l *layout) appendBreak(dst []byte) []byte {
	return l.appendRow(dst, slices.Repeat([]string{"⋮"}, len(l.widths)), faint)
}

func (l *layout) appendRow(dst []byte, cells []string, style string) []byte {
	spaces := 0 // held back, so that no line ends in padding
	put := func(text string) {
		for ; text != "" && spaces > 0; spaces-- {
			dst = append(dst, ' ')
		}
		dst = l.appendStyled(dst, text, style)
	}
	for i, width := range l.widths {
		cell := cells[i]
		if l.Width > 0 {
			cell = format.Screen.Truncate(cell, width, ellipsis)
		}
		padding := max(width-format.Screen.StringWidth(cell), 0)
		if l.types[i].IsNumber() {
			spaces, padding = spaces+padding, 0
		}
		put(cell)
		spaces += padding + len(gap)
	}
	if len(l.widths) < len(l.names) {
		put(ellipsis)
	}
	return append(dst, '\n')
}

func (o Options) appendStyled(dst []byte, text, style string) []byte {
	if !o.Color || style == "" || text == "" {
		return append(dst, text...)
	}
	return append(dst, style+text+plain...)
}
