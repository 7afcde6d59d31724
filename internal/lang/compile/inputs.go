package compile

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/input"
	"mrspec/internal/io/storage"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

// metaColumns say where a row stands in its input.
var metaColumns = plan.Columns{
	{Name: "_file", Type: column.StringType},
	{Name: "_path", Type: column.StringType},
	{Name: "_line", Type: column.IntType},
	{Name: "_sheet", Type: column.StringType},
}

func isMeta(name string) bool { return slices.Contains(metaColumns.Names(), name) }

func (c *compiler) compileInputs(ctx context.Context) {
	for _, name := range slices.Sorted(maps.Keys(c.options.Inputs)) {
		if !slices.Contains(c.inputNames(), name) {
			c.mistakes.Addf(diag.Pos{}, "-i: the job has no input %s%s", diag.Quote(name), diag.Suggest(name, c.inputNames()))
		} else if slices.Contains(c.options.Inputs[name], "") {
			c.mistakes.Addf(diag.Pos{}, "-i: input %s needs a path", diag.Quote(name))
		}
	}
	for _, in := range c.job.Inputs {
		c.step = in.Name
		t := &table{}
		if !in.Broken {
			t = c.compileInput(ctx, in)
		}
		c.inputs[in.Name] = t
		c.showInput(in, t)
		if t.result != nil {
			c.plan.Inputs = append(c.plan.Inputs, t.result)
		}
	}
}

func (c *compiler) compileInput(ctx context.Context, spec *job.Input) *table {
	in := spec.Input
	fixture, paths := c.given(in.Name), c.options.Inputs[in.Name]
	switch {
	case spec.Inline && fixture == nil && len(paths) == 0:
		return c.inlineTable(spec)
	case spec.Inline:
		in.Fields, in.Declared = inlineFields(spec), true
	}
	in.Fields = collect(in.Fields, c.withZone) // before their formats are checked
	var ok bool
	in.Database, ok = c.settleDatabase(in.Database, paths...)
	ok = ok && !slices.Contains(paths, "")
	if len(paths) > 0 && in.Database == nil {
		if slices.Equal(paths, []string{storage.Standard}) && len(in.Paths) > 0 {
			// Standard input has no name for the format to follow.
			in.Format = input.FormatName(&in, storage.File{Name: in.Paths[0].Text})
		}
		in.Paths = collect(paths, func(text string) plan.Path { return plan.Path{Text: text} })
	} else {
		in.Paths = collect(in.Paths, func(p plan.Path) plan.Path {
			filled, known := c.fillPath(p, matchLiterally)
			ok = ok && known
			return filled
		})
	}
	if c.options.Given != nil {
		return c.givenInput(ctx, &in, fixture)
	}
	if in.Rejects != nil {
		in.Rejects = c.rejects(*in.Rejects)
	}
	if !ok {
		return c.declaredTable(&in)
	}
	return c.fileTable(ctx, &in)
}

func (c *compiler) fileTable(ctx context.Context, in *plan.Input) *table {
	description, err := c.describe(ctx, in)
	if err == nil {
		return c.scanTable(in, description)
	}
	t := c.declaredTable(in)
	if errors.As(err, new(diag.List)) {
		c.record(in.Pos, err)
		return t
	}
	t.failure = err
	if t.result == nil && c.options.Given == nil { // even if nothing reads its files, no output may replace them
		c.plan.Inputs = append(c.plan.Inputs, c.scanTable(in, &input.Description{}).result)
	}
	return t
}

// declaredTable returns the table of an input that has a mistake. If fields tells all its columns, its readers can still be checked.
func (c *compiler) declaredTable(in *plan.Input) *table {
	if in.Declared && !in.Rest {
		return c.scanTable(in, &input.Description{Fields: in.Fields})
	}
	return &table{}
}

func (c *compiler) scanTable(in *plan.Input, description *input.Description) *table {
	in.Fields = withMeta(description.Fields)
	for i, f := range in.Fields {
		in.Fields[i] = c.newField(f)
	}
	c.noteOrigins(in)
	t := c.sourceTable(&plan.Scan{Input: in}, in.Fields)
	t.open = description.Empty
	return t
}

// carryWhole notes that a reader of the table would miss a column that only a later file has.
func (t *table) carryWhole() {
	if t.result == nil {
		return
	}
	if scan, isInput := t.result.Node.Op.(*plan.Scan); isInput {
		scan.Input.CarriedWhole = true
	}
}

// newField gives a field its column in the plan, and its zone.
func (c *compiler) newField(f plan.Field) plan.Field {
	f.Column = c.plan.NewColumn(f.Column.Name, f.Column.Type.In(c.zone()))
	return c.withZone(f)
}

// withZone gives a field the job's zone, unless it has its own.
func (c *compiler) withZone(f plan.Field) plan.Field {
	// A date needs a zone only where its format counts seconds since 1970.
	if kind := leafKind(f.Column.Type); kind == column.Timestamp || kind == column.Date && f.Format != "" {
		f.Zone = cmp.Or(f.Zone, c.job.Zone)
	}
	return f
}

// withMeta adds the meta columns, but for those whose name the file itself has.
func withMeta(fields []plan.Field) []plan.Field {
	fields = slices.Clone(fields)
	for _, col := range metaColumns {
		if !hasField(fields, col.Name) {
			fields = append(fields, plan.Field{Column: col, Meta: true})
		}
	}
	return fields
}

func hasField(fields []plan.Field, name string) bool {
	return slices.ContainsFunc(fields, func(f plan.Field) bool { return f.Column.Name == name })
}

func fieldColumns(fields []plan.Field) plan.Columns {
	return collect(fields, func(f plan.Field) plan.Column { return f.Column })
}

// sourceTable returns the table of an operation that reads no other.
func (c *compiler) sourceTable(op plan.Op, fields []plan.Field) *table {
	t := &table{}
	t.node = c.node("input", op, fieldColumns(fields))
	t.fields = collect(fields, func(f plan.Field) field {
		return field{name: f.Column.Name, expr: plan.Ref(f.Column), hidden: f.Meta}
	})
	t.result = &plan.Table{Name: c.step, Node: t.node, Columns: columnsOf(visible(t.fields))}
	return t
}
