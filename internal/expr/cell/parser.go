// Package cell reads values from text as people and programs write them. Text with one reading is
// read; text with two is refused, with the option that settles it. Nothing is rounded unasked but a float.
package cell

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
)

// Options says how a field's cells are spelled.
type Options struct {
	Format      string // of a date or timestamp, in strftime notation; or Accounting
	Unit        string
	Round       bool   // digits that the type does not hold are rounded off
	Zone        string // of a timestamp without an offset; if empty, the type's
	DecimalMark string // ".", "," or empty
	Semicolons  bool   // the file is delimited by ";", so a point may well group thousands
	// StoredNumbers says that a cell may be the text of a number that its file stores as one, which has a point whatever the mark.
	StoredNumbers bool
}

// Parser reads cells of one type. It is safe for concurrent use.
type Parser struct {
	typ     column.Type
	numbers numberSyntax
	format  *timeFormat // nil for the usual spellings
	zone    *time.Location
	round   bool

	// A list's elements are JSON strings, which are cells, or bare JSON, which no decimal mark affects.
	quoted, bare *Parser
}

// NewParser returns a parser for cells of type t, or says which option is wrong.
func NewParser(t column.Type, options Options) (*Parser, error) {
	if t.Kind == column.List {
		return newListParser(t, options)
	}
	if mark := options.DecimalMark; mark != "" && mark != "." && mark != "," {
		return nil, fmt.Errorf(`decimal_mark must be "." or ",", not %s`, diag.Quote(mark))
	}
	if err := options.checkFit(t); err != nil {
		return nil, err
	}
	p := &Parser{typ: t, numbers: newNumberSyntax(t, options), zone: t.Zone(), round: options.Round}
	var err error
	if options.Zone != "" {
		p.zone, err = Zone(options.Zone)
		if err != nil {
			return nil, err
		}
	}
	if options.Format != "" && !t.IsNumber() {
		p.format, err = newTimeFormat(options.Format)
		if err != nil {
			return nil, err
		}
		if p.format.zoneName != "" && t.Kind == column.Timestamp && options.Zone == "" && p.zone == time.UTC {
			return nil, fmt.Errorf(`format %s has %s as plain text, so its times would be read in UTC; give the zone, such as America/New_York or "-05:00"`,
				diag.Quote(options.Format), p.format.zoneName)
		}
	}
	return p, nil
}

func (o Options) checkFit(t column.Type) error {
	isTime := t.Kind == column.Date || t.Kind == column.Timestamp
	switch {
	case o.Format == Accounting && !t.IsNumber():
		return fmt.Errorf("format: accounting applies to a number, not to type %s", t)
	case o.Format != "" && o.Format != Accounting && t.IsNumber():
		return fmt.Errorf("format applies to a date or a timestamp; the only one for type %s is accounting", t)
	case o.Format != "" && !isTime && !t.IsNumber():
		return fmt.Errorf("format applies to a date or a timestamp, not to type %s", t)
	case o.Zone != "" && !isTime:
		return fmt.Errorf("zone applies to a timestamp, not to type %s", t)
	case o.Unit != "" && !t.IsNumber():
		return fmt.Errorf("unit applies to a number, not to type %s", t)
	case o.Round && t.Kind != column.Int && t.Kind != column.Decimal && t.Kind != column.Timestamp:
		return fmt.Errorf("round applies to an int, a decimal or a timestamp, not to type %s", t)
	default:
		return Dress{Unit: o.Unit}.check()
	}
}

// TooFine is the failure of a value that Options.Round would read.
type TooFine struct{ error }

// NoNumber is the failure of a cell that is not spelled as a number.
type NoNumber struct{ error }

// Append adds the value of text to out, which has the parser's type. Blank text is null, except that
// a string is taken as it stands. On failure it adds nothing, and the error says what was expected.
func (p *Parser) Append(out *column.Vector, text []byte) error {
	if p.typ.Kind == column.String {
		out.AppendBytes(text)
		return nil
	}
	row := out.Len()
	switch p.typ.Kind {
	case column.Float:
		out.AppendFloat(0)
	case column.Decimal:
		out.AppendDecimal(column.Int128{})
	case column.List:
		out.AppendSpan(0, 0)
	default:
		out.AppendInt(0)
	}
	err := p.set(out, row, text)
	if err != nil {
		out.Truncate(row)
	}
	return err
}

// Column sets out to the values of texts, a string vector. A row that fails is null, and is listed
// in the result, in order. Strings are borrowed from texts.
func (p *Parser) Column(out, texts *column.Vector) []column.RowError {
	rows := texts.Len()
	out.Resize(rows)
	out.Nulls = append(out.Nulls, texts.Nulls...)
	if p.typ.Kind == column.String {
		copy(out.Spans, texts.Spans)
		out.BorrowData(texts.Data)
		return nil
	}
	var failures []column.RowError
	for row := p.setPlain(out, texts, 0); row < rows; row = p.setPlain(out, texts, row+1) {
		if texts.IsNull(row) {
			out.SetNull(row)
		} else if err := p.set(out, row, texts.Bytes(row)); err != nil {
			out.SetNull(row)
			failures = append(failures, column.RowError{Row: row, Err: err})
		}
	}
	return failures
}

// setPlain sets rows of out while they are spelled as programs spell them, and returns the first that is not.
func (p *Parser) setPlain(out, texts *column.Vector, from int) int {
	switch p.typ.Kind {
	case column.Int, column.Float, column.Decimal:
		return p.numbers.setPlain(out, texts, from)
	case column.Date, column.Timestamp:
		if p.format == nil && p.zone == time.UTC {
			return setPlainTimes(out, texts, from)
		}
	}
	return from
}

// set gives an existing row of out the value of text.
func (p *Parser) set(out *column.Vector, row int, text []byte) (err error) {
	text = bytes.TrimSpace(text)
	if len(text) == 0 {
		out.SetNull(row)
		return nil
	}
	switch p.typ.Kind {
	case column.Int, column.Float, column.Decimal:
		err = p.numbers.set(out, row, text)
	case column.Date:
		out.Ints[row], err = p.date(text)
	case column.Timestamp:
		out.Ints[row], err = p.timestamp(text)
	case column.List:
		out.Spans[row], err = p.list(out.Elems, text)
	default:
		out.Ints[row], err = parseBool(text)
	}
	return err
}

var errBool = errors.New("expected a bool: true or false, t or f, yes or no, 1 or 0")

func parseBool(text []byte) (int64, error) {
	switch string(text) { // the usual spellings, without folding
	case "true", "1":
		return 1, nil
	case "false", "0":
		return 0, nil
	}
	for i, word := range [...]string{"false", "true", "no", "yes", "f", "t"} {
		if equalFold(text, word) {
			return int64(i % 2), nil
		}
	}
	return 0, errBool
}

func equalFold(text []byte, word string) bool {
	return len(text) == len(word) && bytes.EqualFold(text, []byte(word))
}
