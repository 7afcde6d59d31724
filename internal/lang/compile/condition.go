package compile

import (
	"slices"
	"strings"
	"unicode/utf8"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/lang/job"
	"mrspec/internal/lang/typecheck"
	"mrspec/internal/plan"
)

// Condition checks the value of a command-line flag as a condition on the rows of a step, which j compiles to with these options.
func Condition(j *job.Job, options Options, step *plan.Table, flag, text string) (*plan.Expr, error) {
	if strings.TrimSpace(text) == "" {
		return nil, diag.Errorf(diag.Pos{}, "%s needs a condition on the columns of %s, which are %s; true matches every row",
			flag, diag.Quote(step.Name), diag.Choices(step.Columns.Names()))
	}
	c := &compiler{job: j, options: options, params: map[string]*plan.Expr{}}
	c.bindParams()
	c.defineFunctions()
	source := &diag.Source{Name: flag, Text: strings.ReplaceAll(text, "\n", " ")}
	at := func(offset, width int) diag.Pos {
		return diag.Pos{Source: source, Line: 1, Column: offset + 1, Width: width}
	}
	r := &rows{fields: collect(step.Columns, fieldOf)}
	e := c.typed(typecheck.Text{Source: text, Pos: at}, c.rowScope(r))
	if e.Kind != plan.Invalid && !slices.Contains([]column.Type{column.BoolType, column.NullType}, e.Type) {
		c.mistakes.Addf(at(0, utf8.RuneCountInString(text)), "%s needs a condition, but this is of type %s; compare it with something", flag, e.Type)
	}
	if err := c.mistakes.Err(); err != nil {
		return nil, err
	}
	return typecheck.Convert(e, column.BoolType), nil
}
