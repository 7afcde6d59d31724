package xlsx

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"unicode/utf16"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/format"
	"mrspec/internal/io/format/sheet"
	"mrspec/internal/plan"
)

const (
	// The widths of the columns come before the rows, so the first rows wait until they are measured.
	measuredRows, measuredBytes = 1000, 1 << 20
	narrowest, widest           = 8, 60 // in characters

	flushSize = 64 << 10
)

// Writer writes a sheet. Text goes into the cells themselves: a table of shared strings would grow with the data.
type Writer struct {
	book    *report
	number  int // from 1
	look    *format.Sheet
	part    io.Writer // nil until the widths are known
	header  bool
	names   []string
	letters []string // of each column
	widths  []int
	styles  []int // of each column that the job gives a format, else 0

	drawn []*drawnColumn

	rows      int
	xml, text []byte
}

// NewWriter starts a workbook of one sheet with these columns, and if header is set, with their names on top.
func NewWriter(out io.Writer, sheetName string, names []string, header bool) (*Writer, error) {
	book := &report{Report: &plan.Report{Sheets: []*plan.Sheet{{Name: sheetName}}}, plain: true}
	if err := book.start(out); err != nil {
		return nil, err
	}
	return book.startSheet(&format.Sheet{Layout: format.Layout{Names: names, Header: header}})
}

func (b *report) startSheet(s *format.Sheet) (*Writer, error) {
	names := s.Names
	if len(names) > MaxColumns {
		return nil, fmt.Errorf("a sheet holds at most %d columns, not %d; write CSV or Parquet", MaxColumns, len(names))
	}
	b.started++
	w := &Writer{book: b, number: b.started, look: s, header: s.Header, names: names, widths: make([]int, len(names)), styles: make([]int, len(names))}
	for i, f := range s.Formats {
		if f != nil {
			w.styles[i] = styleOwn + slices.Index(b.codes, f.Code)
		}
	}
	w.drawn = drawnColumns(s)
	for i := range names {
		w.letters = append(w.letters, lettersOf(i))
	}
	if w.header {
		return w, w.Write(s.NamesAsRow())
	}
	return w, nil
}

// lettersOf names a column, counted from 0: A to Z, and then AA.
func lettersOf(index int) (letters string) {
	for n := index + 1; n > 0; n = (n - 1) / 26 {
		letters = string(rune('A'+(n-1)%26)) + letters
	}
	return letters
}

// Write adds the rows of b.
func (w *Writer) Write(b *column.Batch) error {
	for row := range b.Len {
		w.rows++
		if w.rows > MaxRows {
			return fmt.Errorf("a sheet holds at most %d rows, and the result has more; write CSV or Parquet, or cut it up with partition_by", MaxRows)
		}
		var buffer [8]byte
		number := strconv.AppendInt(buffer[:0], int64(w.rows), 10)
		w.xml = append(append(append(w.xml, `<row r="`...), number...), `">`...)
		for i := range w.names {
			if err := w.appendCell(i, number, b.Columns[i], row); err != nil {
				return err
			}
		}
		w.xml = append(w.xml, "</row>"...)
		if len(w.xml) >= measuredBytes || len(w.xml) >= flushSize && !w.measuring() {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *Writer) measuring() bool { return w.part == nil && w.rows <= measuredRows }

func (w *Writer) appendCell(index int, rowNumber []byte, v *column.Vector, row int) error {
	w.text = column.AppendText(w.text[:0], v, row)
	if len(w.text) == 0 {
		return nil
	}
	if len(w.text) > MaxCellLength {
		if length := len(utf16.Encode([]rune(string(w.text)))); length > MaxCellLength {
			return fmt.Errorf("a cell holds at most %d characters, but column %s has %d in row %d; shorten the text, or write CSV or Parquet",
				MaxCellLength, diag.Quote(w.names[index]), length, w.rows)
		}
	}
	if w.measuring() {
		shown := string(w.text)
		if w.styles[index] != 0 && w.rows > 1 {
			shown, _ = w.look.Formats[index].Show(v, row)
		}
		w.widths[index] = max(w.widths[index], format.Screen.StringWidth(shown))
	}
	w.xml = append(append(append(w.xml, `<c r="`...), w.letters[index]...), rowNumber...)
	style, isNumber := w.asNumber(index, v, row)
	switch {
	case v.Type.Kind == column.Bool:
		w.xml = append(append(append(w.xml, `" t="b"><v>`...), '0'+byte(v.Ints[row])), "</v></c>"...)
	case isNumber:
		w.xml = strconv.AppendInt(append(w.xml, `" s="`...), int64(cmp.Or(w.styles[index], style)), 10)
		w.xml = append(append(append(w.xml, `"><v>`...), w.text...), "</v></c>"...)
	default:
		if w.header && w.rows == 1 {
			w.xml = strconv.AppendInt(append(w.xml, `" s="`...), int64(w.headerStyle(index)), 10)
		}
		w.xml = append(appendEscaped(append(w.xml, `" t="inlineStr"><is><t xml:space="preserve">`...), w.text), "</t></is></c>"...)
	}
	return w.noteDrawn(index, isNumber)
}

// headerStyle sets a report's names over their numbers and dates, which stand to the right.
func (w *Writer) headerStyle(index int) int {
	if w.book.plain || holdsText(w.look.Types[index]) {
		return styleHeader
	}
	return styleOwn + len(w.book.codes)
}

func holdsText(t column.Type) bool { return !t.IsNumber() && !t.IsTime() }

func (w *Writer) name() string { return w.book.names[w.number-1] }

// asNumber reports whether a number cell holds a value exactly. If so it leaves that number in w.text.
func (w *Writer) asNumber(index int, v *column.Vector, row int) (style int, exact bool) {
	short := func(x int64) bool { return x > -column.Pow10[sheet.Digits] && x < column.Pow10[sheet.Digits] }
	switch v.Type.Kind {
	case column.Int:
		return styleDecimal, short(v.Ints[row])
	case column.Decimal:
		digits, fits := v.Decimals[row].Int64()
		exact = fits && short(digits)
		if !exact && v.Type.Scale > 0 && (w.styles[index] != 0 || w.drawn[index] != nil) { // a number is wanted here, more than its last zeros
			significant := bytes.TrimLeft(bytes.TrimRight(w.text, "0"), "-0.")
			exact = len(significant)-bytes.Count(significant, []byte(".")) <= sheet.Digits
		}
		return styleDecimal + int(v.Type.Scale), exact && v.Type.Scale <= maxScale
	case column.Float:
		size := math.Abs(v.Floats[row])
		return styleGeneral, size == 0 || size >= 1e-307 && size < 1e308
	case column.Date, column.Timestamp:
		micros := column.Wall(v.Ints[row], v.Type.Zone()) // a cell has no offset
		style = styleSeconds
		switch {
		case v.Type.Kind == column.Date:
			style, micros = styleDate, micros*column.MicrosPerDay
		case micros%column.MicrosPerSecond != 0:
			style = styleMillis
		}
		if serial, exact := sheet.Serial(micros); exact {
			w.text = column.AppendFloatText(w.text[:0], serial)
			return style, true
		}
	}
	return 0, false
}

func (w *Writer) flush() (err error) {
	if w.part == nil {
		w.part, err = w.book.write([2]string{fmt.Sprintf("xl/worksheets/sheet%d.xml", w.number), w.sheetHead()})
		if err != nil {
			return err
		}
	}
	_, err = w.part.Write(w.xml)
	w.xml = w.xml[:0]
	return err
}

// Close ends the sheet, and the workbook if that has no other.
func (w *Writer) Close() error {
	w.xml = append(w.xml, w.sheetEnd()...)
	err := w.flush()
	switch {
	case err != nil:
	case w.book.plain:
		err = w.book.archive.Close()
	case w.look.Chart != nil:
		_, err = w.book.write(w.chartParts()...)
	}
	return err
}
