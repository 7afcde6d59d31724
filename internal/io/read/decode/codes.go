package decode

import (
	"bytes"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
)

// refuseCodes adds a fault for each cell that would have kept its column text, had it been in the sample.
func (c *Converter) refuseCodes(cells *column.Vector, r *Rows) {
	const longCode, phone = 16, 8 // characters
	isFloat := c.field.Column.Type == column.FloatType
	for row, span := range cells.Spans {
		text := cells.Data[span.Start:span.End]
		if len(text) < 2 || text[0] > '0' && (!isFloat || len(text) < longCode) || cells.IsNull(row) {
			continue
		}
		text = bytes.TrimSpace(text)
		digits := bytes.TrimLeft(text, "+-")
		hasZeros := len(digits) > 1 && digits[0] == '0' && '0' <= digits[1] && digits[1] <= '9'
		isLong := len(text) >= phone && text[0] == '+' || isFloat && len(text) >= longCode && len(digits) == len(text)
		if hasZeros || isLong && len(bytes.TrimLeft(digits, "0123456789")) == 0 {
			r.Faults = append(r.Faults, Fault{Row: row, Field: c.field.Column.Name, Cell: string(text),
				Reason: diag.Quote(string(text)) + " looks like a code, which a number would lose a part of"})
		}
	}
}
