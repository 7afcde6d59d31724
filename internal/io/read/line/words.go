package line

import (
	"math"

	"mrspec/internal/base/column"
	"mrspec/internal/io/read/scan"
)

// Layout says how a line's words make cells.
type Layout struct {
	Cells  int
	More   bool // further words are allowed, and ignored
	Pad    bool // fewer words are allowed
	Greedy int  // the cell that takes the words that the others leave over, or -1
}

// Words cuts lines at runs of spaces and tabs, with the buffers for one worker.
type Words struct {
	blanks, masks []uint64
	edges         []uint32 // the start and the end of every word
	rows          []wordRange
	lines         *column.Vector
	layout        Layout
}

// wordRange is a line's part of Words.edges. It is empty for a line that does not fit the layout.
type wordRange struct{ from, to uint32 }

// Cut finds the words of lines, as a Finder gives them, and calls misfit for each line with the wrong number.
func (w *Words) Cut(lines *column.Vector, layout Layout, misfit func(row, words int)) {
	w.findEdges(lines.Data)
	w.lines, w.layout, w.rows = lines, layout, column.Sized(w.rows, lines.Len())
	edges, rows, at := w.edges, w.rows, 0
	for row, s := range lines.Spans {
		for edges[at] < s.Start { // the words of a comment
			at += 2
		}
		next := at + 2*layout.Cells
		if next >= len(edges) || edges[next-1] > s.End || edges[next] < s.End {
			for next = at; edges[next] < s.End; {
				next += 2
			}
			if words := (next - at) / 2; words < layout.Cells && !layout.Pad || words > layout.Cells && !layout.More && layout.Greedy < 0 {
				misfit(row, words)
				at = next
			}
		}
		rows[row], at = wordRange{uint32(at), uint32(next)}, next
	}
}

func (w *Words) findEdges(text []byte) {
	w.blanks = scan.Masks(w.blanks, text, ' ')
	for _, c := range []byte("\t\r\n") {
		w.masks = scan.Masks(w.masks, text, c)
		for i, mask := range w.masks {
			w.blanks[i] |= mask
		}
	}
	if partial := len(text) % scan.Block; partial > 0 {
		w.blanks[len(w.blanks)-1] |= math.MaxUint64 << partial
	}
	before := uint64(1)
	for i, blanks := range w.blanks {
		w.masks[i], before = blanks^(blanks<<1|before), blanks>>63
	}
	w.edges = append(scan.AppendOffsets(w.edges[:0], w.masks), math.MaxUint32) // a word after every line
}

// Column sets out to one cell of each line of the last Cut. A greedy cell keeps the spaces between its words.
func (w *Words) Column(out *column.Vector, cell int) {
	spans, edges := cellsOf(out, w.lines), w.edges
	greedy := w.layout.Greedy
	fromStart, fromEnd := uint32(2*cell), uint32(2*(w.layout.Cells-cell))
	for i, r := range w.rows {
		switch {
		case r.from+fromStart >= r.to:
			spans[i] = column.Span{}
		case greedy < 0 || cell < greedy:
			spans[i] = column.Span{Start: edges[r.from+fromStart], End: edges[r.from+fromStart+1]}
		case cell == greedy:
			spans[i] = column.Span{Start: edges[r.from+fromStart], End: edges[r.to-fromEnd+1]}
		default:
			spans[i] = column.Span{Start: edges[r.to-fromEnd], End: edges[r.to-fromEnd+1]}
		}
	}
}
