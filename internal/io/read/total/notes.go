package total

import (
	"bytes"

	"github.com/dustin/go-humanize/english"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/read/source"
)

var noteLabels = setOf("source sources note notes footnote footnotes")

// IsNote reports whether a text starts with a label such as "Source:".
func IsNote(text []byte) bool {
	const longest = len("footnotes :")
	label, _, found := bytes.Cut(text[:min(len(text), longest)], []byte(":"))
	return found && noteLabels[string(bytes.ToLower(bytes.TrimSpace(label)))]
}

// Notes finds notes under a table: fewer than LastRows rows of one text each, set apart by a blank row, of which one is labelled.
type Notes struct {
	inTable  bool  // the latest row before any notes has several cells, or follows one that has
	nextLine int64 // where a row starts that is not set apart
	rows     []Row
	label    string
}

// Add takes the next row, which has no cells if it cannot be read. It starts on line, and goes on over wraps more.
func (n *Notes) Add(line int64, wraps int, cells []Cell) {
	isApart := n.inTable && line > n.nextLine
	n.nextLine = line + int64(wraps) + 1
	filled, text := 0, []byte(nil)
	for _, c := range cells {
		if c.IsNumber || len(c.Text) > 0 {
			filled, text = filled+1, c.Text
		}
	}
	if filled > 1 || len(n.rows) == LastRows-1 {
		n.inTable, n.rows, n.label = filled > 1, n.rows[:0], ""
		return
	}
	if !isApart && len(n.rows) == 0 {
		return
	}
	row := Row{}
	for _, c := range cells {
		row.Cells = append(row.Cells, string(c.Text))
	}
	n.rows = append(n.rows, row)
	if n.label == "" && IsNote(text) {
		n.label = string(text)
	}
}

// Refuse returns an error if the rows so far end in notes that the job would take for data.
// places are the columns of the source's stored fields.
func (n *Notes) Refuse(src *source.File, places []int) error {
	for _, row := range n.rows {
		if n.label != "" && row.Cells != nil && !row.IsLeftOut(src, places) {
			bottom := src.Input.Skip.Bottom + len(n.rows)
			return Error{Bottom: bottom, IsNotes: true, error: src.Errorf(
				"it ends in a note, %s, which would count as data; drop %s with skip: {bottom: %d}, or keep all with skip: {bottom: 0}",
				diag.Quote(n.label), english.Plural(len(n.rows), "row", ""), bottom)}
		}
	}
	return nil
}
