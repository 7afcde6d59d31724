package compile

import (
	"context"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/input"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

// given returns what the test puts in the place of an input or a step, or nil.
func (c *compiler) given(name string) *job.Fixture {
	if test := c.options.Given; test != nil {
		if i := slices.IndexFunc(test.Given, func(f job.Fixture) bool { return f.Name.Text == name }); i >= 0 {
			return &test.Given[i]
		}
	}
	return nil
}

// givenInput compiles an input for a test. Unless the test gives it as a file, an empty one stands in for it.
func (c *compiler) givenInput(ctx context.Context, in *plan.Input, fixture *job.Fixture) *table {
	in.Rejects = nil
	if fixture != nil && fixture.Kind != job.RowsFixture {
		t := c.givenFile(ctx, in, fixture)
		c.noteRead(t) // a test may read it without a step, as it does the rows that it expects
		return t
	}
	in.Content = []byte{}
	t := c.fileTable(ctx, in)
	if fixture == nil {
		t.missing = in.Name
		c.guessing = c.guessing || t.open
	} else if t.result != nil {
		t = c.givenRows(fixture.Rows, in.Fields, t.open, input.EmptyIsNull(in), &originInput{Input: in})
	}
	return t
}

func (c *compiler) givenFile(ctx context.Context, in *plan.Input, fixture *job.Fixture) *table {
	if fixture.Kind == job.ContentFixture {
		in.Content = append([]byte{}, fixture.Content...)
		return c.fileTable(ctx, in)
	}
	path, ok := c.fillPath(fixture.Path, matchLiterally)
	if !ok {
		return &table{}
	}
	in.Paths = []plan.Path{path}
	in.Database, ok = c.settleDatabase(in.Database, path.Text)
	if !ok {
		return &table{}
	}
	if in.Database != nil {
		in.Paths, in.Database.Address = nil, path
	}
	return c.fileTable(ctx, in)
}

// givenRows returns a table of a test's rows. If the table is open, they may add columns: strings, or of YAML's types.
func (c *compiler) givenRows(written []job.Row, fields []plan.Field, open, asStrings bool, from *originInput) *table {
	names, values := valuesByColumn(written)
	for _, name := range names {
		if open && !hasField(fields, name) {
			added := plan.Column{Name: name, Type: column.StringType}
			if !asStrings {
				added.Type = job.TypeOf(values[name])
			}
			fields = append(slices.Clip(fields), plan.Field{Column: added})
		}
	}
	t := c.valuesTable(written, fields, from)
	t.open = open
	return t
}

// givenStep replaces a step, whose own compilation has told its columns as far as it could.
func (c *compiler) givenStep(ctx context.Context, step *table, fixture *job.Fixture) *table {
	if step.result == nil && step.missing == "" {
		return step
	}
	open := step.open || step.result == nil
	fields := collect(step.fields, func(f field) plan.Field {
		return plan.Field{Column: f.column(), Pos: fixture.Name.Pos, Declared: true}
	})
	if slices.ContainsFunc(step.fields, func(f field) bool { return c.invalid[f.expr.Column] }) {
		return &table{}
	}
	if fixture.Kind == job.RowsFixture {
		from := &originInput{Input: &plan.Input{Name: c.step, Fields: fields}, traits: &input.Traits{}}
		return c.givenRows(fixture.Rows, fields, open, step.result != nil, from)
	}
	in := &plan.Input{Name: c.step, Pos: fixture.Name.Pos, Fields: fields, Declared: len(fields) > 0, MaxErrors: -1}
	in.Rest = open && in.Declared
	return c.givenFile(ctx, in, fixture)
}

// checkTests checks the names in every test, and that the one being compiled gives all that it needs.
func (c *compiler) checkTests() {
	steps := append(c.stepNames(), c.includedStepNames()...)
	tables := append(c.inputNames(), steps...)
	for _, test := range c.job.Tests {
		if test.Broken {
			continue
		}
		for _, cell := range test.Params.Cells {
			c.param(cell.Name)
		}
		for _, fixture := range test.Given {
			if !slices.Contains(tables, fixture.Name.Text) {
				c.unknown("input or step", fixture.Name, tables)
			}
		}
		for _, fixture := range test.Expect {
			if !slices.Contains(steps, fixture.Name.Text) {
				c.unknown("step", fixture.Name, steps)
			} else if c.options.Given == nil || test.Name != c.options.Given.Name {
				continue
			} else if missing := c.table(fixture.Name).missing; missing != "" {
				c.mistakes.Addf(fixture.Name.Pos, "step %s needs input %s, and a test reads no real input; add it to given",
					diag.Quote(fixture.Name.Text), diag.Quote(missing))
			}
		}
	}
}
