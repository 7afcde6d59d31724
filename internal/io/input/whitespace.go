package input

import (
	"bytes"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/read/line"
	"mrspec/internal/plan"
)

// whitespaceFormat is the format's entry.
var whitespaceFormat = &format{
	name: "whitespace",
	reader: &formatReader{
		options: []string{"header", "skip", "comment", "encoding", "rest", "column", "greedy"},
		check:   checkWhitespace,
		survey:  func(src *source) (*survey, error) { return surveyText(src, newWordsTop) },
		open:    openWhitespace,
	},
}

func isGreedy(f plan.Field) bool { return f.Greedy }

func checkWhitespace(in *plan.Input, mistakes *diag.List) {
	checkTable(in, mistakes)
	first := slices.IndexFunc(in.Fields, isGreedy)
	for _, f := range in.Fields[first+1:] {
		if f.Greedy {
			mistakes.Addf(f.Pos, "only one field can be greedy, and %s already is", diag.Quote(in.Fields[first].Column.Name))
		}
	}
	if first >= 0 && in.Rest && !hasHeader(in) {
		mistakes.Addf(in.Fields[first].Pos, "greedy takes the words that are left over, so without a header there are none for rest; declare all fields")
	}
}

func newWordsTop(t *text) (*textTop, error) {
	return &textTop{text: t, cut: func(start, end int) ([][]string, int, error) {
		words := []string{}
		for word := range bytes.FieldsFuncSeq(t.head[start:end], func(r rune) bool { return r == ' ' || r == '\t' || r == '\r' || r == '\n' }) {
			if words = append(words, string(word)); len(words) > maxColumns {
				break
			}
		}
		return [][]string{words}, end, nil
	}}, nil
}

func openWhitespace(src *source) (splitter, error) {
	t, err := openTable(src, newWordsTop)
	if err != nil {
		return nil, err
	}
	if t.found == nil {
		return t.noRows(), nil
	}
	layout, cells := line.Layout{Greedy: -1}, t.found.cells
	layout.Cells, layout.More = t.width()
	if i := slices.IndexFunc(src.stored, isGreedy); i >= 0 {
		layout.Greedy = t.found.stored[i]
	}
	advice := t.headerAdvice()
	t.consumeHeader(t.found)
	return lineChunks(t.text, func(d *Decoder, lines *column.Vector, r *rows) {
		cutter := kept(d, src, func(*source) *line.Words { return &line.Words{} })
		cutter.Cut(lines, layout, func(row, words int) {
			bad := wrongWidth(row, words, layout.Cells, layout.More || layout.Greedy >= 0, " (a field that holds spaces needs greedy: true)")
			bad.reason += advice
			r.faults = append(r.faults, bad)
		})
		for i, cell := range cells {
			cutter.Column(r.cells[i], cell)
		}
	}), nil
}
