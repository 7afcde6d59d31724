package csv

import (
	"bytes"
	"math"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/read/chunks"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/delimited"
	"mrspec/internal/io/read/header"
	"mrspec/internal/io/read/scan"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/read/textfile"
	"mrspec/internal/io/read/texttable"
	"mrspec/internal/io/storage"
)

// file is a csv or tsv file.
type file struct {
	usual      string   // the format's own delimiter
	unquoted   bool     // see UnquotedReader
	delimiters []string // one for each reading of a top row
	text       *textfile.Text
	top        delimited.Cutter

	dialect   delimited.Dialect
	width     delimited.Width
	advice    string // for a row of another width
	hiveNulls bool
}

func (f *file) open(src *source.File) (decode.Splitter, error) {
	t, err := texttable.Open(src, f.newTop)
	if err != nil {
		return nil, err
	}
	if t.Found == nil {
		return t.NoRows(), nil
	}
	f.width, f.advice = widthOf(t), t.HeaderAdvice()
	f.width.KeepNulls, f.width.Pad = f.unquoted, src.Input.Pad
	f.dialect = delimited.Dialect{Delimiter: f.delimiters[t.Found.Reading], Quote: f.top.Quote, Escape: f.top.Escape, Comment: src.Input.Comment}
	f.dialect.Trim = src.Input.Trim != nil && *src.Input.Trim
	if record := t.HeaderRecord(t.Found); record != nil {
		f.cutAs(record, f.dialect.Delimiter)
		f.dialect.Trim = f.top.Trim
	}
	f.hiveNulls = f.unquoted && f.dialect.Escape == 0 && (f.dialect.Delimiter == hiveDelimiter || storage.IsHivePart(src.Info.Name))
	t.ConsumeHeader(t.Found, delimited.CellHeader(t.HeaderRecord(t.Found), f.dialect.Quote))
	return chunks.Table{
		Text: t.Text, Dialect: f.dialect, Width: f.width.Min, Cells: t.Found.Cells, Stored: t.Found.Stored,
		Decode: func(src *source.File, cells []int) chunks.DecodeRecords {
			return func(d *decode.Decoder, records []byte, line int64) error {
				return f.decode(d, src, cells, records, line)
			}
		},
	}.Open()
}

// widthOf allows for padding: unnamed columns at the end of the header may be missing from a row, and
// a row may end in as many empty cells as the first does. Any other extra cell may be a delimiter that lacks quotes.
func widthOf(t texttable.Table) delimited.Width {
	cells, more := t.Width()
	if more {
		return delimited.Width{Min: cells, Filled: math.MaxInt32, Max: math.MaxInt32}
	}
	stored := t.Text.Src.Stored
	w := delimited.Width{Min: cells, Filled: cells, Max: cells}
	w.KeepSpaces = cells == 1 && len(stored) > 0 && stored[0].Column.Type == column.StringType
	if t.Found.Header >= 0 {
		w.Min = max(t.Found.Named, slices.Max(append([]int{0}, t.Found.Stored...))+1)
	}
	if row := header.NextFilled(t.Row, t.Found.Header+1, t.Found.Header+header.HeaderRows); row >= 0 {
		if first := t.Row(row)[t.Found.Reading]; header.FilledWidth(first) <= cells {
			w.Max = max(cells, len(first))
		}
	}
	return w
}

func (f *file) decode(d *decode.Decoder, src *source.File, cells []int, records []byte, line int64) error {
	cutter := decode.Kept(d, src, func(*source.File) *delimited.Cutter { return &delimited.Cutter{} })
	cutter.Dialect, cutter.Header = f.dialect, f.text.Header
	text := cutter.Record
	for window := chunks.FirstWindow; len(records) > 0; {
		r := d.Begin(src)
		used, count := cutter.Cut(scan.Lines(records, window), f.width, chunks.BatchLimit(src), &line, &r.Lines)
		if count == 0 {
			window *= 2
			continue
		}
		r.Text, r.Semicolons = text, f.dialect.Delimiter == ";"
		for _, bad := range cutter.Faults {
			r.Faults = append(r.Faults, f.fault(bad, cutter.Record(bad.Row)))
		}
		f.text.CheckEncoding(records[:used], r)
		for i, cell := range cells {
			if cell < 0 {
				r.SetMissing(i)
			} else {
				cutter.Column(r.Cells[i], cell)
			}
			if f.hiveNulls {
				delimited.MarkHiveNulls(r.Cells[i])
			}
		}
		if err := d.Deliver(src, r); err != nil {
			return err
		}
		records, window = records[used:], chunks.NextWindow(used, count)
	}
	return nil
}

func (f *file) fault(bad delimited.Fault, record []byte) decode.Fault {
	escapes := func(text string) bool { return bytes.Contains(record, []byte(`\`+text)) }
	if f.dialect.Escape == 0 && f.dialect.Quote != 0 && escapes(string(f.dialect.Quote)) {
		return decode.Fault{Row: bad.Row, Mendable: true, Reason: `a backslash stands before a quote; if it escapes that, as Spark and MySQL write, set escape: \`}
	}
	if bad.Stray {
		return decode.Fault{Row: bad.Row, Reason: "text follows a closing quote; " + textfile.QuoteAdvice}
	}
	more := f.width.Max == math.MaxInt32
	expected := f.width.Filled
	if bad.Cells < f.width.Min {
		expected = f.width.Min
	}
	advice := " (a cell that holds the delimiter needs quotes)"
	switch {
	case escapes(f.dialect.Delimiter) && f.unquoted:
		advice = ` (if a backslash escapes the delimiter, set escape: \)`
	case escapes(f.dialect.Delimiter):
		advice = ` (if a backslash escapes the delimiter, set escape: \ and quote: "")`
	case f.unquoted:
		advice = " (for cells in quotes, set format: csv or tsv)"
	}
	result := texttable.WrongWidth(bad.Row, bad.Cells, expected, more, advice)
	if bad.Cells == 1 && len(f.delimiters) == 1 {
		result.Reason += " (is the delimiter " + diag.Quote(f.dialect.Delimiter) + "?)"
	}
	if f.width.Filled == 1 {
		result.Reason += "; if the file has one column, set a delimiter that it does not hold"
	}
	result.Reason += f.advice
	result.Mendable = result.Mendable || escapes(f.dialect.Delimiter)
	return result
}
