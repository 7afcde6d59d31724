package csv

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/read/header"
	"mrspec/internal/io/read/textfile"
	"mrspec/internal/io/read/texttable"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

func (f *file) check(in *plan.Input, mistakes *diag.List) {
	header.Check(in, mistakes)
	if q := in.Quote; q != nil && (len(*q) > 1 || strings.ContainsAny(*q, " \t\r\n\x00")) {
		mistakes.Addf(in.Pos, `quote must be one ASCII character other than a space, or "" for none, not %s`, diag.Quote(*q))
	} else if quote := f.quoteOf(in); quote != 0 && strings.IndexByte(in.Delimiter, quote) >= 0 {
		mistakes.Addf(in.Pos, `delimiter %s holds the quote; set another quote, or quote: ""`, diag.Quote(in.Delimiter))
	}
	switch escape := in.Escape; {
	case escape == "":
	case len(escape) > 1 || strings.ContainsAny(escape, " \t\r\n\x00") || strings.Contains(in.Delimiter, escape):
		mistakes.Addf(in.Pos, `escape must be one ASCII character other than a space or the delimiter, such as \ or '\', not %s`, diag.Quote(escape))
	case len(in.Delimiter) > 1 && f.quoteOf(in) == 0:
		mistakes.Addf(in.Pos, "without quotes, escape needs a delimiter of one ASCII character")
	case !f.unquoted && in.Quote == nil && cmp.Or(in.Delimiter, f.usual) == "\t" && escape != `"`:
		mistakes.Addf(in.Pos, `a file with tabs and escapes has two readings; set quote: "" if MySQL or PostgreSQL wrote it, or quote: '"' if Spark did`)
	}
	if in.Delimiter == `\t` {
		mistakes.Addf(in.Pos, `delimiter is a backslash and a t; for a tab write "\t", in double quotes`)
	}
}

func (f *file) quoteOf(in *plan.Input) byte {
	switch {
	case f.unquoted:
		return 0
	case in.Quote == nil:
		return '"'
	case *in.Quote == "":
		return 0
	default:
		return (*in.Quote)[0]
	}
}

// escapeOf takes the quote for no escape: that is how Spark is told to double its quotes.
func (f *file) escapeOf(in *plan.Input) byte {
	if in.Escape == "" || in.Escape[0] == f.quoteOf(in) {
		return 0
	}
	return in.Escape[0]
}

// hiveDelimiter stands between the cells of Hive's text, in which \N is null.
const hiveDelimiter = "\x01"

// isHiveLine tells Hive's cells from Hadoop's key and tab, whose value may hold anything.
func isHiveLine(line []byte, fileName string) bool {
	first, _, found := bytes.Cut(line, []byte(hiveDelimiter))
	return found && (storage.IsHivePart(fileName) || bytes.IndexByte(first, '\t') < 0)
}

func (f *file) newTop(t *textfile.Text) (*texttable.Top, error) {
	in := t.Src.Input
	f.text, f.top.Quote, f.top.Escape = t, f.quoteOf(in), f.escapeOf(in)
	if f.unquoted {
		f.delimiters = []string{cmp.Or(in.Delimiter, f.usual)}
		if end, _ := t.LineEnd(0); in.Delimiter == "" && isHiveLine(t.Head[:end], t.Src.Info.Name) {
			f.delimiters[0] = hiveDelimiter
		}
		return &texttable.Top{Text: t, Cut: f.cutTop}, nil
	}
	start := strings.ToLower(string(bytes.TrimSpace(t.Head[:min(len(t.Head), 64)])))
	if strings.HasPrefix(start, "<!doctype html") || strings.HasPrefix(start, "<html") || strings.HasPrefix(start, "<?xml") {
		return nil, t.Src.Errorf("this is not %s text, but a web page or XML; download or export the data again, or set format: xml, or xls for a page with a table", t.Src.FormatName)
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
			if header.HasHeader(in) && other != f.usual && other[0] != f.top.Quote {
				f.delimiters = append(f.delimiters, other)
			}
		}
	}
	return &texttable.Top{Text: t, Cut: f.cutTop}, nil
}

// announcedDelimiter consumes a first line such as sep=; which tells Excel the delimiter.
func (f *file) announcedDelimiter() string {
	end, _ := f.text.LineEnd(0) // reading the header meets a failure again
	line := strings.TrimRight(string(f.text.Head[:min(end, 16)]), "\r\n")
	delimiter, found := strings.CutPrefix(strings.ToLower(strings.Trim(line, `"`)), "sep=")
	if !found || len(delimiter) != 1 || !strings.ContainsAny(delimiter, ",;\t|:^~ ") || delimiter[0] == f.top.Quote {
		return ""
	}
	f.text.Consume(end)
	return delimiter
}

// cutTop cuts a row in every way. It is as long as the way that finds most cells in its first line says.
func (f *file) cutTop(start, end int) ([][]string, int, error) {
	if len(bytes.TrimRight(f.text.Head[start:end], "\r\n")) == 0 {
		return make([][]string, len(f.delimiters)), end, nil // no cell, unlike a line of ""
	}
	readings := f.readings(f.text.Head[start:end])
	f.cutAs(f.text.Head[start:end], f.delimiters[header.Widest(readings)])
	if !f.top.Summarize(f.text.Head[start:end], false).Quoted {
		return readings, end, nil
	}
	for quoted := true; quoted; {
		next, err := f.text.LineEnd(end)
		switch {
		case errors.Is(err, io.EOF):
			return nil, 0, f.text.UnclosedQuote(f.text.LineAt(start))
		case err != nil && len(f.text.Head) >= f.text.Limit:
			return nil, 0, f.text.TooLong(f.text.LineAt(start), true)
		case err != nil:
			return nil, 0, err
		}
		quoted, end = f.top.Summarize(f.text.Head[end:next], true).Quoted, next
	}
	return f.readings(f.text.Head[start:end]), end, nil
}

func (f *file) readings(record []byte) [][]string {
	readings := make([][]string, len(f.delimiters))
	var uncut []string // is the same for all delimiters that the record does not have
	for i, delimiter := range f.delimiters {
		absent := !bytes.Contains(record, []byte(delimiter))
		readings[i] = uncut
		if !absent || uncut == nil {
			readings[i] = f.cutAs(record, delimiter)
		}
		if absent {
			uncut = readings[i]
		}
	}
	return readings
}

// cutAs cuts a row as it would be cut if it were the header, and leaves f.top in that dialect.
func (f *file) cutAs(record []byte, delimiter string) []string {
	in := f.text.Src.Input
	f.top.Delimiter, f.top.Trim = delimiter, in.Trim != nil && *in.Trim
	if in.Trim == nil && header.HasHeader(in) && !strings.Contains(delimiter, " ") && bytes.Contains(record, []byte(delimiter+" ")) {
		f.top.Trim = true
		if cells := f.top.Cells(record, header.MaxColumns+1); f.top.IsSpaced() {
			return cells
		}
		f.top.Trim = false
	}
	return f.top.Cells(record, header.MaxColumns+1)
}
