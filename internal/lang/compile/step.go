package compile

import (
	"cmp"
	"context"
	"slices"

	"mrspec/internal/base/diag"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

func (c *compiler) compileSteps(ctx context.Context) {
	for i, step := range c.job.Steps {
		c.step = step.Name.Text
		t, mistakes := &table{}, len(c.mistakes)
		if !step.Broken {
			t = c.compileStep(step, i)
		}
		if c.guessing && t.missing != "" && len(c.mistakes) > mistakes {
			// The step will not run, and with the real columns it may well be right.
			t, c.mistakes = &table{missing: t.missing}, c.mistakes[:mistakes]
		}
		if fixture := c.given(c.step); fixture != nil && !step.Broken {
			t = c.givenStep(ctx, t, fixture)
		}
		c.tables[c.step] = t
		if t.result != nil {
			c.plan.Steps = append(c.plan.Steps, t.result)
		}
	}
}

// source returns the name of what a map of the step at index reads, or reports why there is none.
func (c *compiler) source(m *job.Map, index int) (job.Name, bool) {
	pos := cmp.Or(m.Pos, c.job.Steps[index].Name.Pos)
	switch {
	case m.From.Text != "":
		return m.From, true
	case index > 0:
		return job.Name{Text: c.job.Steps[index-1].Name.Text, Pos: pos}, true
	case len(c.job.Inputs) == 1:
		return job.Name{Text: c.job.Inputs[0].Name, Pos: pos}, true
	case len(c.job.Inputs) > 1:
		c.mistakes.Addf(pos, "the job has several inputs, so the first step's map needs from; the choices are %s", diag.Choices(c.inputNames()))
	case len(c.job.Mistakes) == 0:
		c.mistakes.Addf(pos, "this step has nothing to read; add an entry to inputs")
	}
	return job.Name{}, false
}

func (c *compiler) compileStep(step *job.Step, index int) *table {
	t := &table{}
	var sides []side
	var sources []string
	var read []field
	reduce := cmp.Or(step.Reduce, &job.Reduce{})
	mistakes := len(c.mistakes)
	for _, m := range step.Maps {
		name, ok := c.source(m, index)
		if !ok {
			continue
		}
		from := c.table(name)
		t.missing, sources = cmp.Or(t.missing, from.missing), append(sources, name.Text)
		for _, l := range m.Lookups {
			t.missing, sources = cmp.Or(t.missing, c.table(l.From).missing), append(sources, l.From.Text)
		}
		if m.Tag.Text != "" {
			name = m.Tag
		}
		if from.result != nil {
			sides, read = append(sides, c.compileMap(m, from, name, reduce.Distinct)), append(read, from.fields...)
		}
	}
	if len(sides) < len(step.Maps) || !c.alignKeys(sides) {
		return t
	}
	c.checkKeys(step, sides, len(sides) > 1 && reduce.Join == "")
	r, ok := rows{}, true
	switch {
	case reduce.Join != "":
		r, ok = c.join(sides, reduce)
	case len(sides) > 1:
		r = c.union(sides)
	default:
		r = c.emit(sides[0])
	}
	if !ok {
		return t
	}
	reduced := c.reduce(&r, reduce)
	reduced.optional = optionalFields(reduced.arriving, sides, reduce.Join)
	end := c.finish(&r, step)
	if len(c.mistakes) == mistakes && !slices.ContainsFunc(read, func(f field) bool { return c.valueOf(f).Kind == plan.Invalid }) {
		c.checkReduceKeys(reduced)
		c.checkStepKeys(step, read, reduced, end)
	}
	if len(r.fields) == 0 && !r.open {
		return t
	}
	t.rows = rows{node: r.node, fields: r.fields, open: r.open}
	t.result = &plan.Table{
		Name: c.step, Node: r.node, Columns: columnsOf(r.fields), Key: r.key, From: sources,
		Reduced: len(r.key) > 0 || step.Reduce != nil, Asserts: len(step.Assert) > 0 && t.missing == "",
	}
	return t
}

// finish applies the keys that follow reduce, and leaves r with the columns of the result.
func (c *compiler) finish(r *rows, step *job.Step) ending {
	sorted, asserted := &watched{namespace: r}, &watched{namespace: r}
	if len(step.Sort) > 0 {
		order := c.orderings(sorted, "sort", step.Sort)
		c.apply(r, "sort", &plan.Sort{Order: order})
	}
	if step.Limit != nil {
		c.apply(r, "limit", &plan.Limit{Rows: *step.Limit})
	}
	if len(step.Assert) > 0 {
		conditions := collect(step.Assert, func(text *job.Expr) *plan.Expr { return c.condition("assert", text, asserted) })
		c.apply(r, "assert", &plan.Assert{Conditions: conditions, Shown: columnsOf(visible(r.fields))})
	}
	kept := visible(r.fields)
	for _, name := range step.Drop {
		dropped := c.bareColumn(name, r)
		kept = slices.DeleteFunc(kept, func(f field) bool { return f.expr == dropped.expr && f.fullName() == dropped.fullName() })
	}
	pos, fix := step.Name.Pos, "use reduce's select to keep one, or to give them different names"
	if step.Reduce != nil {
		pos = cmp.Or(step.Reduce.JoinPos, step.Reduce.Pos, pos)
	}
	kept = c.compute(r, "select", c.withoutRepeats(kept, pos, fix))
	r.fields = collect(kept, func(f field) field { return field{name: f.name, expr: f.expr} })
	if len(r.fields) == 0 && !r.open {
		c.mistakes.Addf(step.Name.Pos, "step %s has no columns in its result; keep at least one", diag.Quote(c.step))
	}
	return ending{sortUses: sorted.found, assertUses: asserted.found}
}
