package database

import (
	"bytes"
	"errors"
	"fmt"
	"math/big"
	"slices"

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
}

func newConverter(from column.Type, to stored, zone string) (*converter, error) {
	c, t := &converter{to: to}, to.typ
	switch {
	case t.Kind == column.Null || t.Kind == column.String || from.Kind == column.Null || from.String() == t.String():
	case t.Kind == column.Decimal && (from.Kind == column.Int || from.Kind == column.Decimal && from.Scale <= t.Scale):
	default:
		location, err := cell.Zone(zone)
		if err != nil {
			return nil, err
		}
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
	if c.to.coarse && v.Type.Kind == column.Timestamp {
		unit := column.BigPow10(6 - c.to.digits).Int64()
		for row, micros := range v.Ints {
			if micros%unit != 0 && !v.IsNull(row) {
				return nil, c.refuse(v, row, fmt.Sprintf("keeps %d digits of a second", c.to.digits))
			}
		}
	}
	return v, nil
}

func (c *converter) refuse(v *column.Vector, row int, why string) *column.RowError {
	return &column.RowError{Row: row, Err: fmt.Errorf("column %s %s, and cannot hold %s as it is; round or convert it in a step, or change the column",
		diag.Quote(c.to.name), why, diag.Quote(column.Text(v, row)))}
}
