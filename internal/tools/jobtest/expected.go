package jobtest

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/exec/local"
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
	emptyIsNull bool // the rows come from a file, which may have one spelling for both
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
		rows, err := t.readFile(ctx, fixture, columns)
		return expectation{rows, true}, err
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

func (t *trial) readFile(ctx context.Context, fixture job.Fixture, columns plan.Columns) ([]row, error) {
	// JSON has no header to list columns, so it is a mistake without fields. Any other mistake comes again below.
	names := columns.Names()
	listed := names
	if p, err := t.compileFile(ctx, fixture, nil); err == nil {
		listed = p.Inputs[0].Columns.Names()
	} else if !errors.As(err, new(diag.List)) {
		return nil, err
	}
	var fields []plan.Field
	var places []int
	for _, name := range listed {
		place := slices.Index(names, name)
		if place < 0 {
			return nil, diag.Errorf(fixture.Path.Pos, "step %s lacks this file's column %s%s",
				diag.Quote(fixture.Name.Text), diag.Quote(name), diag.Suggest(name, names))
		}
		fields, places = append(fields, plan.Field{Column: columns[place], Pos: fixture.Path.Pos, Declared: true}), append(places, place)
	}
	p, err := t.compileFile(ctx, fixture, fields)
	if err != nil {
		return nil, err
	}
	var rows []row
	err = local.Rows(ctx, p, p.Inputs[0], t.options, func(b *column.Batch) error {
		for _, read := range appendRows(nil, b, true) {
			cells := make(row, len(columns))
			for i, place := range places {
				cells[place] = read[i]
			}
			rows = append(rows, cells)
		}
		return nil
	})
	return rows, err
}

// compileFile compiles a job whose only input is the fixture's file, so that its path may use the test's params.
func (t *trial) compileFile(ctx context.Context, fixture job.Fixture, fields []plan.Field) (*plan.Plan, error) {
	in := plan.Input{Name: fixture.Name.Text, Pos: fixture.Path.Pos, Fields: fields, Declared: len(fields) > 0, DecimalMark: "."}
	j := *t.job
	j.Inputs, j.Steps, j.Tests = []*job.Input{{Input: in}}, nil, nil
	p, _, err := compile.Compile(ctx, &j, compile.Options{Given: &job.Test{Params: t.test.Params, Given: []job.Fixture{fixture}}})
	return p, err
}
