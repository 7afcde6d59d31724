package database

import (
	"bytes"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"time"
	"unicode/utf8"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/cell"
)

// hasLongDecimals reports whether some text may have more digits as a decimal than a cell can.
func hasLongDecimals(texts *column.Vector, t column.Type) bool {
	return slices.ContainsFunc(texts.Spans, func(s column.Span) bool { return s.Len()+int(t.Scale) > column.ReadDigits })
}

// parse is Parser.Column, but a decimal may have as many digits as a computed one.
func parse(parser *cell.Parser, out, texts *column.Vector) []column.RowError {
	if out.Type.Kind != column.Decimal {
		return parser.Column(out, texts)
	}
	var failures []column.RowError
	if out.Type.Scale <= column.ReadDigits {
		failures = parser.Column(out, texts)
	} else {
		out.Reset()
		for row := range texts.Len() {
			out.AppendNull()
			if texts.Spans[row].Len() > 0 {
				failures = append(failures, column.RowError{Row: row, Err: errors.New("expected a " + out.Type.String())})
			}
		}
	}
	return slices.DeleteFunc(failures, func(f column.RowError) bool {
		value, ok := longDecimal(texts.Bytes(f.Row), int(out.Type.Scale))
		out.Decimals[f.Row], out.Nulls[f.Row] = value, !ok
		return ok
	})
}

// longDecimal reads digits with a point, if they fit the scale exactly.
func longDecimal(text []byte, scale int) (column.Int128, bool) {
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	fraction = bytes.TrimRight(fraction, "0")
	if len(fraction) > scale || !cell.HasDigit(whole) {
		return column.Int128{}, false
	}
	digits, ok := new(big.Int).SetString(string(whole)+string(fraction), 10)
	if !ok {
		return column.Int128{}, false
	}
	return column.DecimalFromBig(digits.Mul(digits, column.BigPow10(scale-len(fraction))))
}

// converter gives the values of an output's column the type of a table's, and refuses those that it would change.
// Left to itself, a database rounds 1.234 to a decimal(2), and takes 03/05/2024 for a day in March.
type converter struct {
	to            stored
	parser        *cell.Parser // nil if the values go as they are
	texts, values *column.Vector
	text          []byte
	wall          *time.Location // in which the column keeps times without their offsets, unless that is UTC
}

func newConverter(from column.Type, to stored, zone string) (*converter, error) {
	c, t := &converter{to: to}, to.typ
	location, err := cell.Zone(zone)
	if err != nil {
		return nil, err
	}
	if zone != "" && (to.oid == oidTimestamp || elementOf(to.oid) == oidTimestamp) {
		c.wall = location
	}
	switch {
	case t.Kind == column.Null || t.Kind == column.String || from.Kind == column.Null || from.String() == t.String():
	case t.Kind == column.Decimal && (from.Kind == column.Int || from.Kind == column.Decimal && from.Scale <= t.Scale):
	default:
		options := cell.Options{}
		if from.IsNumber() {
			options.DecimalMark = "."
		}
		c.texts, c.values = column.NewVector(column.StringType), column.NewVector(t.In(location))
		c.parser, err = cell.NewParser(c.values.Type, options)
		return c, err
	}
	return c, nil
}

// convert returns a vector that is valid until the next call.
func (c *converter) convert(v *column.Vector) (*column.Vector, *column.RowError) {
	if c.parser != nil {
		c.texts.Reset()
		for row := range v.Len() {
			if v.Type.Kind == column.Bool && c.values.Type.IsNumber() && !v.IsNull(row) {
				c.text = column.AppendIntText(c.text[:0], v.Ints[row])
			} else {
				c.text = column.AppendText(c.text[:0], v, row)
			}
			c.texts.AppendBytes(c.text)
		}
		if failures := parse(c.parser, c.values, c.texts); len(failures) > 0 {
			return nil, c.refuse(v, failures[0].Row, "is of type "+c.to.typ.String())
		}
		v = c.values
	}
	if c.to.coarse || c.to.longest > 0 || c.to.zeros > 0 || c.wall != nil {
		for row := range v.Len() {
			if why := c.loss(v, row); why != "" {
				return nil, c.refuse(v, row, why)
			}
		}
	}
	return v, nil
}

// loss says why the column would not keep a value that has its type, or is "".
func (c *converter) loss(v *column.Vector, row int) string {
	if v.IsNull(row) {
		return ""
	}
	if v.Type.Kind == column.List && c.to.typ.Kind == column.List {
		for i := v.Spans[row].Start; i < v.Spans[row].End; i++ {
			if why := c.loss(v.Elems, int(i)); why != "" {
				return why
			}
		}
		return ""
	}
	if c.wall != nil && isSecondPass(time.UnixMicro(v.Ints[row]).In(c.wall)) {
		return "has no offset for the hour that clocks show twice"
	}
	if !c.to.coarse && c.to.longest == 0 && c.to.zeros == 0 {
		return ""
	}
	c.text = column.AppendText(c.text[:0], v, row)
	switch {
	case c.to.coarse && fractionDigits(c.text) > c.to.digits:
		return fmt.Sprintf("keeps %d digits of a second", c.to.digits)
	case (c.to.oid == oidName || c.to.oid == oidByte) && len(c.text) > c.to.longest:
		return fmt.Sprintf("keeps %d bytes", c.to.longest)
	case c.to.longest > 0 && utf8.RuneCount(c.text) > c.to.longest:
		return fmt.Sprintf("keeps %d characters", c.to.longest)
	case c.to.zeros > 0 && string(c.text) != "0" && !bytes.HasSuffix(c.text, bytes.Repeat([]byte("0"), c.to.zeros)):
		return fmt.Sprintf("rounds off the last %d digits", c.to.zeros)
	}
	return ""
}

// fractionDigits counts those after the last point of a text, without final zeros.
func fractionDigits(text []byte) int {
	point := bytes.LastIndexByte(text, '.')
	if point < 0 {
		return 0
	}
	rest := text[point+1:]
	return len(bytes.TrimRight(rest[:len(rest)-len(bytes.TrimLeft(rest, "0123456789"))], "0"))
}

// isSecondPass reports whether clocks have shown this time before, and been put back.
func isSecondPass(t time.Time) bool {
	change, _ := t.ZoneBounds()
	_, before := change.Add(-time.Second).Zone()
	_, after := t.Zone()
	return !change.IsZero() && t.Sub(change) < time.Duration(before-after)*time.Second
}

func (c *converter) refuse(v *column.Vector, row int, why string) *column.RowError {
	return &column.RowError{Row: row, Err: fmt.Errorf("column %s %s, and cannot hold %s as it is; round or convert it in a step, or change the column",
		diag.Quote(c.to.name), why, diag.Quote(column.Text(v, row)))}
}
