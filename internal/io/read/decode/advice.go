package decode

import (
	"bytes"
	"errors"
	"strings"
	"unicode"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/cell"
	"mrspec/internal/plan"
)

// CellFault words the failure of a cell.Parser.
func CellFault(row int, field plan.Field, text []byte, err error) Fault {
	why := err.Error() + cellAdvice(field, bytes.TrimSpace(text), err)
	return Fault{
		Row: row, Field: field.Column.Name, Cell: string(text), Reason: "cannot read " + diag.Quote(string(text)) + ": " + why,
		Mendable: strings.Contains(why, "; "), // which is how a parser, too, starts its advice
	}
}

// cellAdvice offers the option that reads a cell, unless the failure names it.
func cellAdvice(f plan.Field, text []byte, err error) string {
	t := f.Column.Type
	switch {
	case errors.As(err, new(cell.TooFine)):
		return "; to round it, give the field round: true"
	case t.Kind == column.String || t.Kind == column.List:
		return ""
	case string(text) == `\N`:
		return `; if MySQL or PostgreSQL wrote the file, set escape: \, or else list it under nulls`
	case bytes.HasPrefix(text, []byte("0000-00-00")): // MySQL's
		return "; list it under nulls if it means no value"
	case t.IsNumber() && isUnit(text):
		return "; if it stands in a row of units under the header, drop that with skip: {under_header: 1}"
	case !bytes.ContainsFunc(text, unicode.IsDigit) || text[0] == '#': // as in #DIV/0!
		if _, isZero := cell.DressOf(text); isZero && t.IsNumber() {
			return "; list it under nulls if it means no value, or give the field format: accounting if it means zero"
		}
		return "; list it under nulls if it means no value"
	case t.IsNumber() && errors.As(err, new(cell.NoNumber)):
		return numberAdvice(f, text)
	default:
		return ""
	}
}

func isUnit(text []byte) bool {
	unit := string(bytes.Trim(text, "()[]"))
	return unit != "" && (cell.IsCurrency(unit) || cell.IsMeasure(unit))
}

func numberAdvice(f plan.Field, text []byte) string {
	dress, isNumber := cell.DressOf(text)
	var keys []string
	switch {
	case !isNumber:
		return ""
	case dress.Unit != "" && f.Unit != "" && dress.Unit != f.Unit:
		return "; the field's unit is " + diag.Quote(f.Unit) + "; for several units, declare a string and convert it in a step"
	case dress.Unit != "" && f.Unit == "":
		keys = append(keys, "unit: "+diag.Quote(dress.Unit))
	}
	if dress.Accounting && f.Format != cell.Accounting {
		keys = append(keys, "format: accounting")
	}
	if keys == nil {
		return ""
	}
	advice := "give the field " + strings.Join(keys, " and ")
	if dress.Unit == f.Unit || dress.Unit == "" || cell.IsCurrency(dress.Unit) || cell.IsMeasure(dress.Unit) {
		return "; " + advice
	}
	return "; declare a string and convert it in a step, or if " + diag.Quote(dress.Unit) + " changes neither the number's sign nor its size, " + advice
}
