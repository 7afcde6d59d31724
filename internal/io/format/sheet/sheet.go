// Package sheet holds what the workbook formats share: cells, number formats, serial dates, and the way from a sheet to rows.
// It also reads the web pages and the XML that go by a workbook's name.
package sheet

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"mrspec/internal/base/column"
	"mrspec/internal/base/memory"
	"mrspec/internal/io/storage"
)

// MaxUnpackedSize limits the bytes that one sheet may unpack to, and MaxHeldSize those of a part
// that stays in memory: all of an xls workbook, or an xlsx workbook's shared strings.
const (
	MaxUnpackedSize = 8 << 30
	MaxHeldSize     = 1 << 30
)

// HeldLimit is MaxHeldSize, or all of a smaller memory.
func HeldLimit() int64 { return min(MaxHeldSize, memory.Process()) }

// Digits is how many digits of a number a spreadsheet shows and keeps when the cell is edited.
const Digits = 15

// Book is an open workbook.
type Book interface {
	// Sheets lists the names of the sheets that hold cells, in the order of their tabs.
	Sheets() []string
	// Hidden reports whether one of Sheets has no tab on the screen.
	Hidden(sheet int) bool
	// Rows starts to read one of Sheets.
	Rows(sheet int) (Rows, error)
}

// Rows reads a sheet from top to bottom.
type Rows interface {
	// Next returns the next row that has a filled cell, or io.EOF. The row is valid until the next call.
	Next() (Row, error)
	// Merges returns the sheet's merged cells. It may have to pass over the whole sheet.
	Merges() (*Merges, error)
}

// Row holds the cells from the first column up to the last filled one.
type Row struct {
	Number int // from 1
	Cells  []Cell
}

// Set puts a cell in a column, counted from 0. An empty one changes nothing.
func (r *Row) Set(index int, c Cell) {
	if c.Kind == Empty || c.Kind == Text && len(c.Text) == 0 {
		return
	}
	for len(r.Cells) <= index {
		r.Cells = append(r.Cells, Cell{})
	}
	r.Cells[index] = c
}

// Kind says what a cell holds.
type Kind uint8

// The kinds of cell.
const (
	Empty      Kind = iota
	Error           // such as #N/A, in Cell.Text
	Uncomputed      // a formula whose result is not in the file
	Text            // in Cell.Text
	Number          // in Cell.Value; an id that is too long for a float has its digits in Cell.Text
	Bool            // Value is 0 or 1
	Date            // Value is whole milliseconds since 1970, on a clock without a zone
	Duration        // Value is whole milliseconds; a time of day is one too
)

// ErrorCell returns the cell for an error such as #REF!.
func ErrorCell(name string) Cell { return Cell{Kind: Error, Text: []byte(name)} }

// Cell is a value, or a formula's stored result.
type Cell struct {
	Kind  Kind
	Value float64
	Text  []byte
}

// AppendText appends the cell's value, whatever its display, with a number cleared of noise.
func (c Cell) AppendText(dst []byte) []byte {
	switch c.Kind {
	case Number:
		if len(c.Text) > 0 {
			return append(dst, c.Text...)
		}
		return column.AppendFloatText(dst, withoutNoise(c.Value))
	case Bool:
		return strconv.AppendBool(dst, c.Value != 0)
	case Date:
		layout := "2006-01-02T15:04:05.999"
		if int64(c.Value)%millisPerDay == 0 {
			layout = time.DateOnly
		}
		return time.UnixMilli(int64(c.Value)).UTC().AppendFormat(dst, layout)
	case Duration:
		millis := int64(c.Value)
		if millis < 0 {
			dst, millis = append(dst, '-'), -millis
		}
		dst = strconv.AppendInt(dst, millis/time.Hour.Milliseconds(), 10)
		return time.UnixMilli(millis).UTC().AppendFormat(dst, ":04:05.999")
	default:
		return append(dst, c.Text...)
	}
}

// withoutNoise rounds x to Digits digits, which undoes the noise in a result such as 0.1+0.2.
// It never rounds off whole digits or cents, which a long id or a large amount needs.
func withoutNoise(x float64) float64 {
	const centsAreLast = 1e13 // from here on, Digits digits do not reach them
	if x == math.Trunc(x) {
		return x
	}
	notation, precision := byte('e'), Digits-1
	if math.Abs(x) >= centsAreLast {
		notation, precision = 'f', 2
	}
	var buffer [32]byte
	rounded, _ := strconv.ParseFloat(string(strconv.AppendFloat(buffer[:0], x, notation, precision, 64)), 64)
	return rounded
}

// Damaged returns the error for a workbook that breaks the rules of its format.
// It wraps no cause, so that an io.EOF in the wrong place is not taken for the end of a sheet.
func Damaged(format string, args ...any) error {
	for _, arg := range args {
		if cause, ok := arg.(error); ok && storage.IsPassing(cause) { // which says nothing of the file
			return cause
		}
	}
	return errors.New("the workbook is damaged or cut off: " + fmt.Sprintf(format, args...))
}

// TooLarge returns the error for a part of a workbook that is past one of the limits on size.
func TooLarge(part string, limit int64) error {
	if limit < MaxHeldSize {
		return fmt.Errorf("%s unpacks to more than the %d MiB of --memory; raise that, or save it as CSV", part, limit>>20)
	}
	return fmt.Errorf("%s unpacks to more than the limit of %d GiB; split the workbook, or save it as CSV", part, limit>>30)
}
