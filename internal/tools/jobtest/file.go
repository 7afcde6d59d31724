package jobtest

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/exec/local"
	"mrspec/internal/io/input"
	"mrspec/internal/lang/compile"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

// readFile reads the expected rows of a step from the fixture's file.
func (t *trial) readFile(ctx context.Context, fixture job.Fixture, columns plan.Columns) (expectation, error) {
	names := columns.Names()
	listed, err := t.listedInFile(ctx, fixture, names)
	if err != nil {
		return expectation{}, err
	}
	var fields []plan.Field
	var places []int
	for _, name := range listed {
		place := slices.Index(names, name)
		if place < 0 {
			return expectation{}, lacksColumn(fixture, name, names)
		}
		fields = append(fields, plan.Field{Column: columns[place], Pos: fixture.Path.Pos, Declared: true})
		places = append(places, place)
	}
	p, err := t.compileFile(ctx, fixture, fields)
	if err != nil {
		return expectation{}, err
	}
	want := expectation{emptyIsNull: input.EmptyIsNull(fileOf(p))}
	err = local.Rows(ctx, p, p.Inputs[0], t.options, func(b *column.Batch) error {
		for _, read := range appendRows(nil, b, want.emptyIsNull) {
			cells := make(row, len(columns))
			for i, place := range places {
				cells[place] = read[i]
			}
			want.rows = append(want.rows, cells)
		}
		return nil
	})
	return want, err
}

// listedInFile returns the columns that the file's header has. JSON has none, and lists all of the step's.
func (t *trial) listedInFile(ctx context.Context, fixture job.Fixture, names []string) ([]string, error) {
	p, err := t.compileFile(ctx, fixture, nil)
	if err == nil {
		return p.Inputs[0].Columns.Names(), nil
	}
	if !errors.As(err, new(diag.List)) {
		return nil, err
	}
	return names, t.checkKeys(ctx, fixture, names) // JSON without fields is a mistake
}

// checkKeys refuses JSON that has a key which the step lacks, or a step could lose a column and still pass.
func (t *trial) checkKeys(ctx context.Context, fixture job.Fixture, names []string) error {
	whole := plan.Field{Column: plan.Column{Name: "record", Type: column.StringType}, Pos: fixture.Path.Pos, Declared: true, At: "$"}
	p, err := t.compileFile(ctx, fixture, []plan.Field{whole})
	if err != nil {
		return nil //nolint:nilerr // it is not JSON, and its mistake comes again when its rows are read
	}
	known := map[string]bool{}
	for _, name := range names {
		known[looseSpelling(name)] = true
	}
	return local.Rows(ctx, p, p.Inputs[0], t.options, func(b *column.Batch) error {
		for i := range b.Len {
			var record map[string]json.RawMessage
			_ = json.Unmarshal(b.Columns[0].Bytes(i), &record) // what is no object has no keys
			for _, key := range slices.Sorted(maps.Keys(record)) {
				if !known[looseSpelling(key)] {
					return lacksColumn(fixture, key, names)
				}
			}
		}
		return nil
	})
}

// looseSpelling leaves out what may differ between a field's name and the key that it reads.
func looseSpelling(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

func lacksColumn(fixture job.Fixture, name string, names []string) error {
	return diag.Errorf(fixture.Path.Pos, "step %s lacks this file's column %s%s", diag.Quote(fixture.Name.Text), diag.Quote(name), diag.Suggest(name, names))
}

// compileFile compiles a job whose only input is the fixture's file, so that its path may use the test's params.
func (t *trial) compileFile(ctx context.Context, fixture job.Fixture, fields []plan.Field) (*plan.Plan, error) {
	in := plan.Input{Name: fixture.Name.Text, Pos: fixture.Path.Pos, Fields: fields, Declared: len(fields) > 0, DecimalMark: "."}
	j := *t.job
	j.Inputs, j.Steps, j.Tests = []*job.Input{{Input: in}}, nil, nil
	p, _, err := compile.Compile(ctx, &j, compile.Options{Given: &job.Test{Params: t.test.Params, Given: []job.Fixture{fixture}}})
	return p, err
}

// fileOf returns the only input of a plan from compileFile.
func fileOf(p *plan.Plan) *plan.Input { return plan.Walk(p.Inputs[0].Node)[0].Op.(*plan.Scan).Input }
