package sheet

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/read/textfile"
)

// xml2003Reader reads SpreadsheetML: Workbook, Worksheet, Table, Row, Cell and Data, each in the one before.
type xml2003Reader struct {
	file    *textfile.Text
	left    io.LimitedReader // of what one token may take
	decoder *xml.Decoder
	sheets  *[]*sheetNotes

	path             []string
	row              markupRow
	nextRow          int
	column, nextCell int
	isFormula        bool // and has no Data so far
	dataType         string
	data             []byte
}

func newXML2003Reader(file *textfile.Text, notes *[]*sheetNotes) markupReader {
	x := &xml2003Reader{file: file, left: io.LimitedReader{R: file}, sheets: notes}
	x.decoder = xml.NewDecoder(bufio.NewReader(&x.left))
	x.decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	return x
}

// isIn reports whether the open elements start with these, under the workbook.
func (x *xml2003Reader) isIn(names ...string) bool {
	return len(x.path) > len(names) && slices.Equal(x.path[1:1+len(names)], names)
}

func (x *xml2003Reader) isAt(names ...string) bool {
	return len(x.path) == 1+len(names) && x.isIn(names...)
}

func (x *xml2003Reader) sheet() *sheetNotes { return (*x.sheets)[len(*x.sheets)-1] }

func (x *xml2003Reader) next() (int, Row, error) {
	for {
		x.left.N = maxMarkupToken
		token, err := x.decoder.Token()
		var syntax *xml.SyntaxError
		switch {
		case x.left.N == 0:
			err = fmt.Errorf("the workbook has a tag or a text of more than the limit of %d MiB", maxMarkupToken>>20)
		case errors.As(err, &syntax):
			err = Damaged("on line %d of its XML: %s", syntax.Line, diag.Escape(syntax.Msg))
		}
		switch t := token.(type) {
		case xml.StartElement:
			x.path = append(x.path, t.Name.Local)
			err = cmp.Or(err, x.start(t))
		case xml.CharData:
			err = cmp.Or(err, x.addText(t))
		case xml.EndElement:
			endsRow := x.isAt("Worksheet", "Table", "Row")
			err, x.path = cmp.Or(err, x.end()), x.path[:len(x.path)-1]
			if endsRow && len(x.row.Cells) > 0 {
				return len(*x.sheets) - 1, x.row.Row, err
			}
		}
		if err != nil {
			return 0, Row{}, err
		}
	}
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (x *xml2003Reader) start(e xml.StartElement) (err error) {
	const mostSheets = 10_000
	number := func(name string, least, most int) int {
		text := attribute(e, name)
		n, bad := strconv.Atoi(cmp.Or(text, strconv.Itoa(least)))
		if bad != nil || n < least || n > most {
			err = Damaged("after row %d, a %s has the %s %s", x.row.Number, e.Name.Local, name, diag.Quote(strconv.Itoa(n)))
			return least
		}
		return n
	}
	switch {
	case len(x.path) > maxMarkupDepth || len(*x.sheets) > mostSheets:
		return fmt.Errorf("the workbook nests more than %d elements, or has more than %d sheets; those are the limits", maxMarkupDepth, mostSheets)
	case x.isAt("Worksheet"):
		*x.sheets, x.nextRow = append(*x.sheets, &sheetNotes{name: attribute(e, "Name")}), 1
	case x.isAt("Worksheet", "Table", "Row"):
		x.row.reset(number("Index", x.nextRow, maxRows))
		x.nextRow, x.nextCell = x.row.Number+1+number("Span", 0, maxRows), 0
	case x.isAt("Worksheet", "Table", "Row", "Cell"):
		x.column, x.isFormula = number("Index", x.nextCell+1, maxColumns)-1, attribute(e, "Formula") != ""
		x.nextCell = x.column + 1 + number("MergeAcross", 0, maxColumns)
		bottom := x.row.Number + number("MergeDown", 0, maxRows-x.row.Number)
		err = cmp.Or(err, x.sheet().merges.Add(x.column, x.row.Number, bottom, HeldLimit()))
	case x.isAt("Worksheet", "Table", "Row", "Cell", "Data"):
		x.dataType, x.data, x.isFormula = attribute(e, "Type"), x.data[:0], false
	}
	return err
}

func (x *xml2003Reader) addText(text []byte) error {
	if x.isAt("Worksheet", "WorksheetOptions", "Visible") {
		x.sheet().hidden = x.sheet().hidden || bytes.Contains(text, []byte("Hidden"))
	}
	if x.isIn("Worksheet", "Table", "Row", "Cell", "Data") {
		x.data = append(x.data, text...)
	}
	return x.row.checkSize(len(x.data))
}

func (x *xml2003Reader) end() error {
	if x.isAt("Worksheet", "Table", "Row", "Cell") && x.isFormula {
		x.row.Set(x.column, Cell{Kind: Uncomputed})
	}
	if !x.isAt("Worksheet", "Table", "Row", "Cell", "Data") {
		return nil
	}
	text, err := x.row.keep(x.file, x.data)
	x.row.Set(x.column, typedCell(x.dataType, text))
	x.data = x.data[:0]
	return err
}

// typedCell keeps as text what is not of its type, for the field's own type to judge.
func typedCell(dataType string, text []byte) Cell {
	value := strings.TrimSpace(string(text))
	switch dataType {
	case "Number":
		if x, err := strconv.ParseFloat(value, 64); err == nil && !math.IsInf(x, 0) && !math.IsNaN(x) {
			if len(value) > Digits && strings.Trim(value, "-0123456789") == "" {
				return Cell{Kind: Number, Value: x, Text: bytes.TrimSpace(text)}
			}
			return Cell{Kind: Number, Value: x}
		}
	case "Boolean":
		if value == "0" || value == "1" {
			return Cell{Kind: Bool, Value: float64(value[0] - '0')}
		}
	case "DateTime":
		// A time of day, or a length of time, counts from the day before 1900.
		dayZero, firstRealDay := time.Date(1899, 12, 31, 0, 0, 0, 0, time.UTC), time.Date(1900, 3, 1, 0, 0, 0, 0, time.UTC)
		if t, err := time.Parse("2006-01-02T15:04:05", value); err == nil && !t.Before(dayZero) && t.Before(firstRealDay) {
			return Cell{Kind: Duration, Value: float64(t.Sub(dayZero).Milliseconds())}
		} else if err == nil {
			return Cell{Kind: Date, Value: float64(t.UnixMilli())}
		}
	case "Error":
		return ErrorCell(value)
	}
	return Cell{Kind: Text, Text: text}
}
