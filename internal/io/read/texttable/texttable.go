// Package texttable opens a text file that has a header, and moves on to its first row of data.
package texttable

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/delimited"
	"mrspec/internal/io/read/header"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/read/textfile"

	"github.com/dustin/go-humanize/english"
)

// maxTopRows is how many rows may come before the first filled one.
const maxTopRows = 100_000

// Top reads the rows at the top of a text file as they are asked for, without consuming them.
type Top struct {
	Text *textfile.Text
	// Cut returns the readings of the row whose first line is Text.Head[start:end], and where the row ends.
	Cut  func(start, end int) ([][]string, int, error)
	rows []textRow
	end  int
	err  error // why there are no more rows
}

type textRow struct {
	readings   [][]string
	start, end int
}

// Row is a header.TopRows. A failure ends the rows; whoever reads on from there meets it again.
func (t *Top) Row(i int) [][]string {
	for i >= len(t.rows) && t.err == nil {
		row := textRow{start: t.end}
		row.end, t.err = t.Text.LineEnd(row.start)
		if t.err != nil {
			break
		}
		if !textfile.IsComment(t.Text.Head[row.start:], t.Text.Src.Input.Comment) {
			row.readings, row.end, t.err = t.Cut(row.start, row.end)
			if t.err != nil {
				break
			}
			t.rows = append(t.rows, row)
		}
		t.end = row.end
		if len(t.rows) > maxTopRows {
			t.err = t.Text.Src.Errorf("its first %d rows are blank; drop them with skip", maxTopRows)
		}
	}
	if i >= len(t.rows) {
		return nil
	}
	return t.rows[i].readings
}

// findTable finds the table, or returns nil if the file has no rows.
func (t *Top) findTable() (*header.Table, error) {
	src := t.Text.Src
	found, err := header.Find(src, t.Row)
	if found == nil && err == nil && !header.HasHeader(src.Input) && len(t.rows) > 0 {
		// Without a header, rows that look blank may still be nulls.
		found = &header.Table{Header: -1, Names: header.ColumnNames([]string{""})}
		err = header.PlaceFields(src, found)
	}
	if found == nil || err != nil {
		if t.err != nil && !errors.Is(t.err, io.EOF) {
			return nil, t.err
		}
	}
	if found != nil && found.Header >= 0 {
		row := t.rows[found.Header]
		if reason := t.Text.Invalid(t.Text.Head[row.start:row.end]); reason != "" {
			return nil, src.ErrorAt(t.Text.LineAt(row.start), "%s", reason)
		}
		// A header may have a line break in quotes, but then it is LF or CRLF.
		if name := strings.Join(found.Names, " "); strings.Count(name, "\r") > strings.Count(name, "\r\n") {
			return nil, t.Text.CarriageReturns()
		}
	}
	if err != nil {
		// The header may be there, in another encoding and under a title.
		if reason := t.Text.Invalid(t.Text.Head[:t.end]); reason != "" {
			return nil, src.Errorf("the header is not found, and %s", reason)
		}
	}
	return found, err
}

// HeaderRecord returns the header as the file has it, or nothing if there is none.
func (t *Top) HeaderRecord(found *header.Table) []byte {
	if found.Header < 0 {
		return nil
	}
	row := t.rows[found.Header]
	return t.Text.Head[row.start:row.end]
}

// ConsumeHeader moves the text to the first row of data. The top cannot be read after that.
// Repeats is what the format makes of HeaderRecord.
func (t *Top) ConsumeHeader(found *header.Table, repeats delimited.Header) {
	if found.Header < 0 {
		return
	}
	t.Text.Header = repeats
	if found.MayHoldItsName(t.Text.Src) {
		t.Text.Header = t.Text.Header.AfterMark()
	}
	t.Text.Consume(t.rows[found.Header].end)
}

// Table is an open text file in a format that has a header.
type Table struct {
	*Top
	Found *header.Table // nil if there are no rows
}

// Open opens a file and finds its table. newTop prepares to cut the file's first rows.
func Open(src *source.File, newTop func(*textfile.Text) (*Top, error)) (t Table, err error) {
	file, err := textfile.OpenLines(src)
	if err != nil {
		return t, err
	}
	t.Top, err = newTop(file)
	if err == nil {
		t.Found, err = t.findTable()
	}
	if err != nil {
		_ = file.Close()
	}
	return t, err
}

// Survey is the survey of a text format that has a header.
func Survey(src *source.File, newTop func(*textfile.Text) (*Top, error)) (*source.Survey, error) {
	t, err := Open(src, newTop)
	if err != nil {
		return nil, err
	}
	return header.ListColumns(src, t.Found), t.Text.Close()
}

// NoRows returns the splitter of a file that has none.
func (t Table) NoRows() decode.Splitter { return emptyFile{t.Text} }

type emptyFile struct{ text *textfile.Text }

func (emptyFile) Next() *decode.Split { return nil }
func (e emptyFile) Close() error      { return e.text.Close() }

// Width returns how many cells a row has, and whether it may have more.
func (t Table) Width() (cells int, more bool) {
	src := t.Text.Src
	if t.Found.Header >= 0 {
		return len(t.Found.Names), false
	}
	for i, f := range src.Stored {
		cells, more = max(cells, t.Found.Stored[i]+1), more || f.Number > 0
	}
	return max(cells, 1), more && src.Input.Declared && !src.Input.Rest
}

// HeaderAdvice is for rows of the wrong width. If one stands right under the header, or under a blank row
// near it, a title may have been taken for the header.
func (t Table) HeaderAdvice() string {
	top, follows := t.Found.Header, true
	for row := top + 1; t.Found.Guessed && row <= top+header.SampleRows && t.Row(row) != nil; row++ {
		cells := t.Row(row)[t.Found.Reading]
		blank := header.FilledWidth(cells) == 0
		if follows && !blank && len(cells) != len(t.Found.Names) {
			return fmt.Sprintf("; if line %d is not the header, set skip or declare fields", t.Text.LineAt(t.rows[top].start))
		}
		follows = blank
	}
	return ""
}

// WrongWidth words the fault of a row with the wrong number of cells.
func WrongWidth(row, found, expected int, more bool, advice string) decode.Fault {
	atLeast := ""
	if more {
		atLeast = "at least "
	}
	if found == 1 && expected > 1 {
		advice = " (if it is a note under the table, drop it with skip: {bottom: 1}; if the file leaves out empty cells at the end of a row, set pad: true)"
	} else if found < expected {
		advice = " (if the file leaves out empty cells at the end of a row, set pad: true)"
	}
	return decode.Fault{Row: row, Mendable: found < expected, Reason: fmt.Sprintf("expected %s%s, found %d%s", atLeast, english.Plural(expected, "cell", ""), found, advice)}
}
