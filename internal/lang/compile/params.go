package compile

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/cell"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

func (c *compiler) paramNames() []string {
	return collect(c.job.Params, func(p *job.Param) string { return p.Name.Text })
}

// bindParams gives each param its value: the test's, the command line's, or its default.
func (c *compiler) bindParams() {
	values := map[string]job.Value{}
	for _, name := range slices.Sorted(maps.Keys(c.options.Params)) {
		if !slices.Contains(c.paramNames(), name) {
			c.mistakes.Addf(diag.Pos{}, "-D: the job has no param %s%s", diag.Quote(name), diag.Suggest(name, c.paramNames()))
		}
		values[name] = job.Value{Kind: column.String, Text: c.options.Params[name]}
	}
	if test := c.options.Given; test != nil {
		for _, cell := range test.Params.Cells {
			values[cell.Name.Text] = cell.Value
		}
	}
	for _, p := range c.job.Params {
		e := invalid()
		if !p.Broken {
			e = c.paramValue(p, values)
		}
		if _, set := values[p.Name.Text]; !set && p.Default != nil {
			values[p.Name.Text] = *p.Default
		}
		c.params[p.Name.Text] = e
	}
	c.writtenParams = values
}

func (c *compiler) paramValue(p *job.Param, values map[string]job.Value) *plan.Expr {
	name, e := p.Name.Text, invalid()
	if p.Default != nil {
		c.checkDefault(*p.Default)
		e = c.constant(p, *p.Default)
	}
	value, set := values[name]
	switch {
	case set:
		return c.constant(p, value)
	case p.Default != nil:
	case c.options.Given != nil:
		c.mistakes.Addf(c.options.Given.Name.Pos, "param %s has no default; set it in this test's params", diag.Quote(name))
	default:
		c.mistakes.Addf(p.Name.Pos, "param %s has no default; set it with -D %s=VALUE", diag.Quote(name), diag.Escape(name))
	}
	return e
}

func (c *compiler) constant(p *job.Param, value job.Value) *plan.Expr {
	out := column.NewVector(p.Type.In(c.zone()))
	err := appendValue(out, value, cell.Options{})
	if err == nil && value.Kind != column.Null && out.IsNull(0) {
		err = errEmpty
	}
	if err != nil {
		why := err.Error()
		if strings.Contains(why, "give a format") { // which a param cannot have
			why = "write " + diag.Quote(value.Text) + " with the year first, as in 2024-03-05 or 2024-03-05T14:30:00"
		}
		c.mistakes.Addf(value.Pos, "param %s is of type %s: %s", diag.Quote(p.Name.Text), p.Type, why)
		return invalid()
	}
	e := plan.Constant(out)
	e.Source = "params." + p.Name.Text
	return e
}

func (c *compiler) param(name job.Name) *plan.Expr {
	if e := c.params[name.Text]; e != nil {
		return e
	}
	c.unknown("param", name, c.paramNames())
	return invalid()
}

// paramText spells a param for a path. A number stays as it was written, since 2025.10 and 2025.1 are different folders.
func (c *compiler) paramText(name string) string {
	if e := c.params[name]; !e.Type.IsNumber() {
		return column.Text(e.Value, 0)
	}
	return strings.TrimSpace(c.writtenParams[name].Text)
}

// fillPath replaces each ${name} or ${name:format} in a path by the param's text, as spell gives it. It reports whether it could.
func (c *compiler) fillPath(path plan.Path, spell func(string) string) (plan.Path, bool) {
	var filled strings.Builder
	ok := true
	for rest := path.Text; rest != ""; {
		before, after, found := strings.Cut(rest, "${")
		filled.WriteString(before)
		if !found {
			break
		}
		name, remaining, closed := strings.Cut(after, "}")
		rest = remaining
		if !closed {
			c.mistakes.Addf(path.Pos, "this path has a ${ without its }")
			return path, false
		}
		name, format, formatted := strings.Cut(name, ":")
		switch e := c.param(job.Name{Text: name, Pos: path.Pos}); {
		case e.Kind == plan.Invalid:
			ok = false
		case e.Value.IsNull(0) || e.Type.Kind == column.List:
			c.mistakes.Addf(path.Pos, "a path needs one value for ${%s}, not null or a list", diag.Escape(name))
			ok = false
		case formatted:
			text, err := formatTime(e.Value, format)
			if err != nil {
				c.mistakes.Addf(path.Pos, "in ${%s:%s}: %v", diag.Escape(name), diag.Escape(format), err)
				ok = false
			}
			filled.WriteString(spell(text))
		default:
			filled.WriteString(spell(c.paramText(name)))
		}
	}
	path.Text = filled.String()
	if ok && path.Text == "" {
		c.mistakes.Addf(path.Pos, "this path is empty once its params are filled in")
		ok = false
	}
	return path, ok
}

// formatTime spells a date, or a timestamp in the job's zone.
func formatTime(v *column.Vector, format string) (string, error) {
	var micros int64
	zone := time.UTC
	switch v.Type.Kind {
	case column.Date:
		micros = v.Ints[0] * column.MicrosPerDay
	case column.Timestamp:
		micros, zone = v.Ints[0], v.Type.Zone()
	default:
		return "", fmt.Errorf("a format is for a date or a timestamp, but the param is of type %s; give it type: date", v.Type)
	}
	if err := cell.CheckFormat(format); err != nil {
		return "", err
	}
	return string(cell.AppendTime(nil, time.UnixMicro(micros).In(zone), format)), nil
}

// matchLiterally returns a glob that matches only text.
func matchLiterally(text string) string {
	var glob strings.Builder
	for _, r := range filepath.ToSlash(text) {
		if strings.ContainsRune(`*?[]{},\`, r) {
			glob.WriteByte('\\')
		}
		glob.WriteRune(r)
	}
	return glob.String()
}
