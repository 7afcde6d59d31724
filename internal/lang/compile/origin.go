package compile

import (
	"context"
	"fmt"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/cell"
	"mrspec/internal/io/input"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

// origin is a column of an input, as the place that values come from.
type origin struct {
	input      *originInput
	field      plan.Field
	undeclared bool     // a string for want of a declared type
	written    []string // its cells, if the job or a test holds the rows
}

// originInput is an input, and what has been found out about it.
type originInput struct {
	*plan.Input
	isWritten  bool          // its rows stand in the job
	traits     *input.Traits // nil until somebody asks
	semicolons *bool         // likewise
}

func (o *origin) name() string { return o.field.Column.Name }

// noteOrigins makes origins of the fields of an input that is read from files.
func (c *compiler) noteOrigins(in *plan.Input) {
	from := &originInput{Input: in}
	for _, f := range in.Fields {
		if !f.Meta {
			c.origins[f.Column.ID] = &origin{input: from, field: f, undeclared: (!f.Declared || f.Guessed) && f.Column.Type == column.StringType}
		}
	}
}

// noteWrittenOrigins makes origins of the fields of rows that stand in the job.
func (c *compiler) noteWrittenOrigins(from *originInput, fields []plan.Field, written []job.Row) {
	from.isWritten = true
	_, values := valuesByColumn(written)
	for _, f := range fields {
		if f.Meta {
			continue
		}
		declared := slices.ContainsFunc(from.Fields, func(g plan.Field) bool { return g.Declared && g.Column.Name == f.Column.Name })
		o := &origin{input: from, field: f, undeclared: !declared && f.Column.Type == column.StringType}
		for _, value := range values[f.Column.Name] {
			// In an input's own rows, quotes around a number say that text is meant.
			quoted := len(from.Paths) == 0 && value.Kind == column.String && cell.LikenessOf([]byte(value.Text)) == cell.LikeNumber
			if !quoted {
				o.written = append(o.written, value.Text)
			}
		}
		c.origins[f.Column.ID] = o
	}
}

func (in *originInput) traitsOf(ctx context.Context) *input.Traits {
	if in.traits == nil {
		in.traits = input.TraitsOf(ctx, in.Input)
	}
	return in.traits
}

func (in *originInput) hasSemicolons(ctx context.Context) bool {
	if in.semicolons == nil {
		found := !in.isWritten && input.HasSemicolons(ctx, in.Input)
		in.semicolons = &found
	}
	return *in.semicolons
}

// declaration says how to give the column a type.
func (o *origin) declaration(t string) string {
	entry := diag.Escape(diag.Shorten(o.name())) + ": " + t
	if slices.ContainsFunc(o.input.Fields, func(f plan.Field) bool { return f.Guessed }) { // there is no job to edit
		return "add --type " + diag.Quote(o.name()+"="+t)
	}
	if o.input.Declared {
		return fmt.Sprintf("add %s to the fields of input %s", entry, diag.Quote(o.input.Name))
	}
	return fmt.Sprintf("give input %s fields: {%s} and rest: true", diag.Quote(o.input.Name), entry)
}

// checkOrigins settles, once all steps are compiled, what depends on the input that a value comes from.
func (c *compiler) checkOrigins(ctx context.Context) {
	l := newLineage(c.origins, plan.WalkWithBodies(collect(c.plan.Steps, func(t *plan.Table) *plan.Node { return t.Node })...))
	c.checkTextOrder(ctx, l)
	c.checkEmptyTests(ctx, l)
	c.checkZones(l)
	c.checkYears(l)
	setDecimalMarks(ctx, l)
	doubtPoints(ctx, l)
}
