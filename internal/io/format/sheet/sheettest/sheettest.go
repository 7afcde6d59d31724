// Package sheettest helps to test the readers of workbooks.
package sheettest

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"mrspec/internal/io/format/sheet"
)

// Dump shows each row of a sheet as its number and its cells, such as `3: "text"|1.5||#N/A`.
// Text is quoted, and = is a formula without a result.
func Dump(book sheet.Book, index int) ([]string, error) {
	rows, err := book.Rows(index)
	var lines []string
	for err == nil {
		var row sheet.Row
		row, err = rows.Next()
		if err != nil {
			break
		}
		cells := make([]string, len(row.Cells))
		for i, c := range row.Cells {
			switch c.Kind {
			case sheet.Text:
				cells[i] = fmt.Sprintf("%q", c.Text)
			case sheet.Uncomputed:
				cells[i] = "="
			default:
				cells[i] = string(c.AppendText(nil))
			}
		}
		lines = append(lines, fmt.Sprintf("%d: %s", row.Number, strings.Join(cells, "|")))
	}
	if errors.Is(err, io.EOF) {
		return lines, nil
	}
	return lines, err
}
