// Package whitespace reads lines that are cut at runs of spaces and tabs.
package whitespace

import (
	"bytes"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/format"
	"mrspec/internal/io/read/chunks"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/delimited"
	"mrspec/internal/io/read/header"
	"mrspec/internal/io/read/line"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/read/textfile"
	"mrspec/internal/io/read/texttable"
	"mrspec/internal/plan"
)

// Format is the format's entry.
var Format = &format.Format{
	Name: "whitespace",
	Reader: &format.Reader{
		Options: []string{"header", "skip", "comment", "encoding", "rest", "column", "greedy", "optional", "pad"},
		Check:   check,
		Survey:  func(src *source.File) (*source.Survey, error) { return texttable.Survey(src, newWordsTop) },
		Open:    open,
	},
}

func isGreedy(f plan.Field) bool { return f.Greedy }

func check(in *plan.Input, mistakes *diag.List) {
	header.Check(in, mistakes)
	first := slices.IndexFunc(in.Fields, isGreedy)
	for _, f := range in.Fields[first+1:] {
		if f.Greedy {
			mistakes.Addf(f.Pos, "only one field can be greedy, and %s already is", diag.Quote(in.Fields[first].Column.Name))
		}
	}
	if first >= 0 && in.Pad {
		mistakes.Addf(in.Fields[first].Pos, "with a greedy field, nothing tells which words a short row lacks; leave out pad")
	}
	if first >= 0 && in.Rest && !header.HasHeader(in) {
		mistakes.Addf(in.Fields[first].Pos, "greedy takes the words that are left over, so without a header there are none for rest; declare all fields")
	}
}

func newWordsTop(t *textfile.Text) (*texttable.Top, error) {
	return &texttable.Top{Text: t, Cut: func(start, end int) ([][]string, int, error) {
		words := []string{}
		for word := range bytes.FieldsFuncSeq(t.Head[start:end], func(r rune) bool { return r == ' ' || r == '\t' || r == '\r' || r == '\n' }) {
			words = append(words, string(word))
			if len(words) > header.MaxColumns {
				break
			}
		}
		return [][]string{words}, end, nil
	}}, nil
}

func open(src *source.File) (decode.Splitter, error) {
	t, err := texttable.Open(src, newWordsTop)
	if err != nil {
		return nil, err
	}
	if t.Found == nil {
		return t.NoRows(), nil
	}
	layout := line.Layout{Greedy: -1, Pad: src.Input.Pad}
	layout.Cells, layout.More = t.Width()
	if i := slices.IndexFunc(src.Stored, isGreedy); i >= 0 {
		layout.Greedy = t.Found.Stored[i]
	}
	advice := t.HeaderAdvice()
	t.ConsumeHeader(t.Found, delimited.WordHeader(t.HeaderRecord(t.Found)))
	return chunks.Table{
		Text: t.Text, Width: layout.Cells, Cells: t.Found.Cells, Stored: t.Found.Stored,
		Decode: func(src *source.File, cells []int) chunks.DecodeRecords {
			return decodeWords(t.Text, src, layout, cells, advice)
		},
	}.Open()
}

func decodeWords(t *textfile.Text, src *source.File, layout line.Layout, cells []int, advice string) chunks.DecodeRecords {
	return chunks.Lines(t, src, func(d *decode.Decoder, lines *column.Vector, r *decode.Rows) {
		cutter := decode.Kept(d, src, func(*source.File) *line.Words { return &line.Words{} })
		cutter.Cut(lines, layout, func(row, words int) {
			bad := texttable.WrongWidth(row, words, layout.Cells, layout.More || layout.Greedy >= 0, " (a field that holds spaces needs greedy: true)")
			bad.Reason += advice
			r.Faults = append(r.Faults, bad)
		})
		for i, cell := range cells {
			if cell < 0 {
				r.SetMissing(i)
			} else {
				cutter.Column(r.Cells[i], cell)
			}
		}
	})
}
