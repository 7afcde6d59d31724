package input

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// maxTopRows is how many rows may come before the first filled one.
const maxTopRows = 100_000

// textTop reads the rows at the top of a text file as they are asked for, without consuming them.
type textTop struct {
	text *text
	// cut returns the readings of the row whose first line is head[start:end], and where the row ends.
	cut  func(start, end int) ([][]string, int, error)
	rows []textRow
	end  int
	err  error // why there are no more rows
}

type textRow struct {
	readings   [][]string
	start, end int
}

// row is a topRows. A failure ends the rows; whoever reads on from there meets it again.
func (t *textTop) row(i int) [][]string {
	for i >= len(t.rows) && t.err == nil {
		row := textRow{start: t.end}
		if row.end, t.err = t.text.lineEnd(row.start); t.err != nil {
			break
		}
		if !isComment(t.text.head[row.start:], t.text.src.in.Comment) {
			if row.readings, row.end, t.err = t.cut(row.start, row.end); t.err != nil {
				break
			}
			t.rows = append(t.rows, row)
		}
		if t.end = row.end; len(t.rows) > maxTopRows {
			t.err = t.text.src.errorf("its first %d rows are blank; drop them with skip", maxTopRows)
		}
	}
	if i >= len(t.rows) {
		return nil
	}
	return t.rows[i].readings
}

// findTable finds the table, or returns nil if the file has no rows.
func (t *textTop) findTable() (*table, error) {
	src := t.text.src
	found, err := findTable(src, t.row)
	if found == nil && err == nil && !hasHeader(src.in) && len(t.rows) > 0 {
		// Without a header, rows that look blank may still be nulls.
		found = &table{header: -1, names: columnNames([]string{""})}
		err = placeFields(src, found)
	}
	if found == nil || err != nil {
		if t.err != nil && !errors.Is(t.err, io.EOF) {
			return nil, t.err
		}
	}
	if found != nil && found.header >= 0 {
		row := t.rows[found.header]
		if reason := t.text.invalid(t.text.head[row.start:row.end]); reason != "" {
			return nil, src.errorAt(t.text.lineAt(row.start), "%s", reason)
		}
		// A header may have a line break in quotes, but then it is LF or CRLF.
		if name := strings.Join(found.names, " "); strings.Count(name, "\r") > strings.Count(name, "\r\n") {
			return nil, t.text.carriageReturns()
		}
	}
	if err != nil {
		// The header may be there, in another encoding and under a title.
		if reason := t.text.invalid(t.text.head[:t.end]); reason != "" {
			return nil, src.errorf("the header is not found, and %s", reason)
		}
	}
	return found, err
}

// consumeHeader moves the text to the first row of data. The top cannot be read after that.
func (t *textTop) consumeHeader(found *table) {
	if found.header >= 0 {
		t.text.consume(t.rows[found.header].end)
	}
}

// textTable is an open text file in a format that has a header.
type textTable struct {
	*textTop
	found *table // nil if there are no rows
}

// openTable opens a file and finds its table. newTop prepares to cut the file's first rows.
func openTable(src *source, newTop func(*text) (*textTop, error)) (t textTable, err error) {
	file, err := openLineText(src)
	if err != nil {
		return t, err
	}
	if t.textTop, err = newTop(file); err == nil {
		t.found, err = t.findTable()
	}
	if err != nil {
		_ = file.close()
	}
	return t, err
}

// surveyText is the survey of a text format that has a header.
func surveyText(src *source, newTop func(*text) (*textTop, error)) (*survey, error) {
	t, err := openTable(src, newTop)
	if err != nil {
		return nil, err
	}
	return listColumns(src, t.found, t.row), t.text.close()
}

// noRows returns the splitter of a file that has none.
func (t textTable) noRows() splitter { return emptyFile{t.text} }

type emptyFile struct{ text *text }

func (emptyFile) next() *Split   { return nil }
func (e emptyFile) close() error { return e.text.close() }

// width returns how many cells a row has, and whether it may have more.
func (t textTable) width() (cells int, more bool) {
	src := t.text.src
	if t.found.header >= 0 {
		return len(t.found.names), false
	}
	for i, f := range src.stored {
		cells, more = max(cells, t.found.stored[i]+1), more || f.Number > 0
	}
	return max(cells, 1), more && src.in.Declared && !src.in.Rest
}

// headerAdvice is for rows of the wrong width. If one stands right under the header, or under a blank row
// near it, a title may have been taken for the header.
func (t textTable) headerAdvice() string {
	header, follows := t.found.header, true
	for row := header + 1; t.found.guessed && row <= header+sampleRows && t.row(row) != nil; row++ {
		cells := t.row(row)[t.found.reading]
		blank := filledWidth(cells) == 0
		if follows && !blank && len(cells) != len(t.found.names) {
			return fmt.Sprintf("; if line %d is not the header, set skip or declare fields", t.text.lineAt(t.rows[header].start))
		}
		follows = blank
	}
	return ""
}

// wrongWidth words the fault of a row with the wrong number of cells.
func wrongWidth(row, found, expected int, more bool, advice string) fault {
	atLeast := ""
	if more {
		atLeast = "at least "
	}
	if found < expected {
		advice = ""
	}
	return fault{row: row, reason: fmt.Sprintf("expected %s%s, found %d%s", atLeast, english.Plural(expected, "cell", ""), found, advice)}
}
