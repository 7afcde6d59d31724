package jobtest

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/lang/compile"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

// row has a cell for each column of a step, spelled so that different values differ to the eye.
type row []string

// The cells that are no value. No value is spelled like them.
const (
	unlisted = "" // the test leaves the column out
	null     = "null"
)

type expectation struct {
	rows        []row
	emptyIsNull bool // the rows come from a file that has one spelling for both
}

func appendRows(rows []row, b *column.Batch, emptyIsNull bool) []row {
	for i := range b.Len {
		cells := make(row, len(b.Columns))
		for j, v := range b.Columns {
			switch text := column.Text(v, i); {
			case v.IsNull(i) || text == "" && emptyIsNull:
				cells[j] = null
			case text == unlisted || text == null || text[0] == '"' || text != strings.TrimSpace(text) || text != diag.Escape(text):
				cells[j] = strconv.Quote(text)
			default:
				cells[j] = text
			}
		}
		rows = append(rows, cells)
	}
	return rows
}

// expected reads a fixture with the types of the step's columns.
func (t *trial) expected(ctx context.Context, fixture job.Fixture, columns plan.Columns) (expectation, error) {
	if fixture.Kind == job.PathFixture {
		return t.readFile(ctx, fixture, columns)
	}
	b, err := compile.Rows(fixture.Rows, columns)
	if err != nil {
		return expectation{}, err
	}
	rows := appendRows(nil, b, false)
	for i, written := range fixture.Rows {
		for j, c := range columns {
			if !slices.ContainsFunc(written.Cells, func(cell job.Cell) bool { return cell.Name.Text == c.Name }) {
				rows[i][j] = unlisted
			}
		}
	}
	return expectation{rows: rows}, nil
}
