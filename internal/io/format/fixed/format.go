// Package fixed reads lines that are cut at given places.
package fixed

import (
	"bytes"
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/format"
	"mrspec/internal/io/read/chunks"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/line"
	"mrspec/internal/io/read/scan"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/read/textfile"
	"mrspec/internal/plan"
)

// Format is the format's entry.
var Format = &format.Format{
	Name: "fixed",
	Reader: &format.Reader{
		Options: []string{"header", "skip", "comment", "encoding", "chars", "bytes"},
		Check:   check,
		Survey:  func(src *source.File) (*source.Survey, error) { return &source.Survey{Fields: src.Stored}, nil },
		Open:    open,
	},
}

func check(in *plan.Input, mistakes *diag.List) {
	if !in.Declared {
		mistakes.Addf(in.Pos, "format fixed needs fields, such as year: {chars: 16-19, type: int}")
	}
	for _, f := range in.Fields {
		if (f.Chars.First > 0) == (f.Bytes.First > 0) {
			mistakes.Addf(f.Pos, "field %s needs either chars or bytes, such as chars: 16-19", diag.Quote(f.Column.Name))
		}
	}
}

// offsets returns a range as offsets from up to to, which no line overflows.
func offsets(r plan.Range) (from, to uint32) {
	return uint32(min(r.First-1, textfile.MaxRecord)), uint32(min(r.Last, textfile.MaxRecord))
}

// open takes the stored fields for the cells of a row.
func open(src *source.File) (decode.Splitter, error) {
	t, err := textfile.OpenLines(src)
	if err != nil {
		return nil, err
	}
	t.DropHeader()
	table := chunks.Table{Text: t, Width: len(src.Stored)}
	for i, f := range src.Stored {
		table.Stored = append(table.Stored, i)
		if len(table.Cells) < len(src.Fields) && src.Fields[len(table.Cells)].Column == f.Column {
			table.Cells = append(table.Cells, i)
		}
	}
	table.Decode = func(src *source.File, cells []int) chunks.DecodeRecords {
		cut := newCutter(src, cells)
		return chunks.Lines(t, src, func(_ *decode.Decoder, lines *column.Vector, r *decode.Rows) { cut(lines, r) })
	}
	return table.Open()
}

func newCutter(src *source.File, places []int) chunks.LineCutter {
	stored, _ := textfile.Encoding(src.Input.Encoding) // it has been checked
	if strings.HasPrefix(strings.ToLower(src.Input.Encoding), "utf") {
		stored = nil
	}
	return func(lines *column.Vector, out *decode.Rows) {
		ascii := scan.IsASCII(lines.Data)
		for i, place := range places {
			f, cells := &src.Stored[place], out.Cells[i]
			from, to := offsets(plan.Range{First: f.Chars.First + f.Bytes.First, Last: f.Chars.Last + f.Bytes.Last})
			switch {
			case ascii:
				line.Bytes(cells, lines, from, to)
			case f.Chars.First > 0:
				line.Chars(cells, lines, from, to)
			default:
				for _, row := range cutBytes(cells, lines, from, to, stored) {
					out.Faults = append(out.Faults, decode.Fault{Row: row, Field: f.Column.Name, Reason: "its bytes cut a character in two; count in chars, or check encoding"})
				}
			}
		}
	}
}

// cutBytes cuts by the bytes that lines have in the file's encoding, which is nil for UTF-8.
// It returns the rows where that cuts a character.
func cutBytes(cells, lines *column.Vector, from, to uint32, stored encoding.Encoding) (broken []int) {
	if stored == nil {
		line.Bytes(cells, lines, from, to)
		for row := range cells.Spans {
			if !utf8.Valid(cells.Bytes(row)) {
				broken = append(broken, row)
			}
		}
		return broken
	}
	encoder := stored.NewEncoder()
	var scratch [16]byte
	for row := range lines.Spans {
		text := lines.Bytes(row)
		var ends [2]int
		at, width := 0, uint32(0)
		for i, target := range [2]uint32{from, to} {
			for width < target && at < len(text) {
				_, size := utf8.DecodeRune(text[at:])
				n, _, _ := encoder.Transform(scratch[:], text[at:at+size], true)
				at, width = at+size, width+uint32(cmp.Or(n, unencodedWidth(text[at:])))
			}
			ends[i] = at
			if width > target {
				broken = append(broken, row)
			}
		}
		cells.AppendBytes(bytes.Trim(text[ends[0]:ends[1]], " "))
	}
	return broken
}

// unencodedWidth returns the bytes of a character that its encoding decodes, but does not encode:
// a control that a code page leaves out, or one that gbk takes from gb18030.
func unencodedWidth(text []byte) int {
	if r, _ := utf8.DecodeRune(text); unicode.IsControl(r) {
		return 1
	}
	return 4
}
