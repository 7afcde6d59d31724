package input

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/read/delimited"
	"mrspec/internal/io/read/scan"
	"mrspec/internal/plan"
)

func checkDelimited(in *plan.Input, mistakes *diag.List) {
	checkTable(in, mistakes)
	if q := in.Quote; q != nil && (len(*q) > 1 || strings.ContainsAny(*q, " \t\r\n\x00")) {
		mistakes.Addf(in.Pos, `quote must be one ASCII character other than a space, or "" for none, not %s`, diag.Quote(*q))
	} else if quote := quoteOf(in); quote != 0 && strings.IndexByte(in.Delimiter, quote) >= 0 {
		mistakes.Addf(in.Pos, `delimiter %s holds the quote; set another quote, or quote: ""`, diag.Quote(in.Delimiter))
	}
	if in.Delimiter == `\t` {
		mistakes.Addf(in.Pos, `delimiter is a backslash and a t; for a tab write "\t", in double quotes`)
	}
}

func quoteOf(in *plan.Input) byte {
	switch {
	case in.Quote == nil:
		return '"'
	case *in.Quote == "":
		return 0
	default:
		return (*in.Quote)[0]
	}
}

// delimitedFile is a csv or tsv file.
type delimitedFile struct {
	usual      string   // the format's own delimiter
	delimiters []string // one for each reading of a top row
	text       *text
	top        delimited.Cutter

	dialect delimited.Dialect
	width   delimited.Width
	cells   []int
	advice  string // for a row of another width
}

func (f *delimitedFile) newTop(t *text) (*textTop, error) {
	in := t.src.in
	f.text, f.top.Quote = t, quoteOf(in)
	start := strings.ToLower(string(bytes.TrimSpace(t.head[:min(len(t.head), 64)])))
	if strings.HasPrefix(start, "<!doctype html") || strings.HasPrefix(start, "<html") || strings.HasPrefix(start, "<?xml") {
		return nil, t.src.errorf("this is not %s text, but a web page or XML; download or export the data again", t.src.formatName)
	}
	announced := f.announcedDelimiter()
	switch {
	case in.Delimiter != "":
		f.delimiters = []string{in.Delimiter}
	case announced != "":
		f.delimiters = []string{announced}
	default:
		f.delimiters = []string{f.usual}
		for _, other := range []string{",", ";", "\t", "|"} {
			if hasHeader(in) && other != f.usual && other[0] != f.top.Quote {
				f.delimiters = append(f.delimiters, other)
			}
		}
	}
	return &textTop{text: t, cut: f.cutTop}, nil
}

// announcedDelimiter consumes a first line such as sep=; which tells Excel the delimiter.
func (f *delimitedFile) announcedDelimiter() string {
	end, _ := f.text.lineEnd(0) // reading the header meets a failure again
	line := strings.TrimRight(string(f.text.head[:min(end, 16)]), "\r\n")
	delimiter, found := strings.CutPrefix(strings.ToLower(strings.Trim(line, `"`)), "sep=")
	if !found || len(delimiter) != 1 || !strings.ContainsAny(delimiter, ",;\t|:^~ ") || delimiter[0] == f.top.Quote {
		return ""
	}
	f.text.consume(end)
	return delimiter
}

// cutTop cuts a row in every way. It is as long as the way that finds most cells in its first line says.
func (f *delimitedFile) cutTop(start, end int) ([][]string, int, error) {
	if len(bytes.TrimRight(f.text.head[start:end], "\r\n")) == 0 {
		return make([][]string, len(f.delimiters)), end, nil // no cell, unlike a line of ""
	}
	readings := f.readings(f.text.head[start:end])
	f.top.Delimiter = f.delimiters[widest(readings)]
	if !f.top.Summarize(f.text.head[start:end], false).Quoted {
		return readings, end, nil
	}
	for quoted := true; quoted; {
		next, err := f.text.lineEnd(end)
		switch {
		case errors.Is(err, io.EOF):
			return nil, 0, f.text.unclosedQuote(f.text.lineAt(start))
		case err != nil && len(f.text.head) >= f.text.limit:
			return nil, 0, f.text.tooLong(f.text.lineAt(start), true)
		case err != nil:
			return nil, 0, err
		}
		quoted, end = f.top.Summarize(f.text.head[end:next], true).Quoted, next
	}
	return f.readings(f.text.head[start:end]), end, nil
}

func (f *delimitedFile) readings(record []byte) [][]string {
	readings := make([][]string, len(f.delimiters))
	var uncut []string // is the same for all delimiters that the record does not have
	for i, delimiter := range f.delimiters {
		absent := !bytes.Contains(record, []byte(delimiter))
		if readings[i] = uncut; !absent || uncut == nil {
			f.top.Delimiter = delimiter
			readings[i] = f.top.Cells(record, maxColumns+1)
		}
		if absent {
			uncut = readings[i]
		}
	}
	return readings
}

func (f *delimitedFile) open(src *source) (splitter, error) {
	t, err := openTable(src, f.newTop)
	if err != nil {
		return nil, err
	}
	if t.found == nil {
		return t.noRows(), nil
	}
	f.dialect = delimited.Dialect{Delimiter: f.delimiters[t.found.reading], Quote: f.top.Quote, Comment: src.in.Comment}
	f.width, f.cells, f.advice = delimitedWidth(t), t.found.cells, t.headerAdvice()
	t.consumeHeader(t.found)
	return chunks(t.text, f.dialect, f.decode), nil
}

// delimitedWidth allows for padding: unnamed columns at the end of the header may be missing from a row, and
// a row may end in as many empty cells as the first does. Any other extra cell may be a delimiter that lacks quotes.
func delimitedWidth(t textTable) delimited.Width {
	cells, more := t.width()
	if more {
		return delimited.Width{Min: cells, Filled: math.MaxInt32, Max: math.MaxInt32}
	}
	stored := t.text.src.stored
	w := delimited.Width{Min: cells, Filled: cells, Max: cells}
	w.KeepSpaces = cells == 1 && len(stored) > 0 && stored[0].Column.Type == column.StringType
	if t.found.header >= 0 {
		w.Min = max(t.found.named, slices.Max(append([]int{0}, t.found.stored...))+1)
	}
	if row := nextFilled(t.row, t.found.header+1, t.found.header+headerRows); row >= 0 {
		if first := t.row(row)[t.found.reading]; filledWidth(first) <= cells {
			w.Max = max(cells, len(first))
		}
	}
	return w
}

func (f *delimitedFile) decode(d *Decoder, records []byte, line int64) error {
	src := f.text.src
	cutter := kept(d, src, func(*source) *delimited.Cutter { return &delimited.Cutter{} })
	cutter.Dialect = f.dialect
	text := cutter.Record
	for window := firstWindow; len(records) > 0; {
		r := d.begin(src)
		used, count := cutter.Cut(scan.Lines(records, window), f.width, batchLimit(src), &line, &r.lines)
		if count == 0 {
			window *= 2
			continue
		}
		r.text, r.semicolons = text, f.dialect.Delimiter == ";"
		for _, bad := range cutter.Faults {
			r.faults = append(r.faults, f.fault(bad))
		}
		f.text.checkEncoding(records[:used], r)
		for i, cell := range f.cells {
			cutter.Column(r.cells[i], cell)
		}
		if err := d.deliver(src, r); err != nil {
			return err
		}
		records, window = records[used:], nextWindow(used, count)
	}
	return nil
}

func (f *delimitedFile) fault(bad delimited.Fault) fault {
	if bad.Stray {
		return fault{row: bad.Row, reason: "text follows a closing quote; " + quoteAdvice}
	}
	more := f.width.Max == math.MaxInt32
	expected := f.width.Filled
	if bad.Cells < f.width.Min {
		expected = f.width.Min
	}
	result := wrongWidth(bad.Row, bad.Cells, expected, more, " (a cell that holds the delimiter needs quotes)")
	if bad.Cells == 1 && len(f.delimiters) == 1 {
		result.reason += " (is the delimiter " + diag.Quote(f.dialect.Delimiter) + "?)"
	}
	if f.width.Filled == 1 {
		result.reason += "; if the file has one column, set a delimiter that it does not hold"
	}
	result.reason += f.advice
	return result
}
