package compile

import (
	"cmp"
	"slices"

	"mrspec/internal/base/diag"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

// compileSteps compiles the job's own steps, and those of included files that it uses.
func (c *compiler) compileSteps() {
	files := c.job.Reach()
	c.blocks = map[*job.Job]*block{}
	for _, file := range files {
		c.blocks[file] = &block{file: file, steps: file.Steps, tables: map[string]*table{}, at: len(file.Steps)}
	}
	c.block = c.blocks[c.job]
	for i, step := range c.job.Steps {
		c.stepTable(c.block, i, step.Name.Pos)
	}
	for _, name := range c.wantedNames() {
		if slices.Contains(c.includedStepNames(), name.Text) {
			c.table(name)
		}
	}
	c.plan.Steps = append(c.plan.Steps, c.block.results...)
}

// wantedNames returns what the outputs, or the test, ask for.
func (c *compiler) wantedNames() []job.Name {
	if test := c.options.Given; test != nil {
		return collect(test.Expect, func(f job.Fixture) job.Name { return f.Name })
	}
	var names []job.Name
	for _, o := range c.job.Outputs {
		names = append(append(names, o.From), collect(o.Sheets, func(s job.Sheet) job.Name { return s.From })...)
	}
	return names
}

// compileOrGive compiles a step, or what a test puts in its place.
func (c *compiler) compileOrGive(step *job.Step) *table {
	if step.Broken {
		return &table{}
	}
	mistakes := len(c.mistakes)
	t := c.compileStep(step)
	if c.guessing && t.missing != "" && len(c.mistakes) > mistakes {
		// The step will not run, and with the real columns it may well be right.
		t, c.mistakes = &table{missing: t.missing}, c.mistakes[:mistakes]
	}
	if fixture := c.given(c.step); fixture != nil {
		t = c.givenStep(c.ctx, t, fixture)
		c.noteRead(t)
	}
	return t
}

// read returns a table that the step t reads, and adds it to sources.
func (c *compiler) read(name job.Name, t *table, sources *[]string) *table {
	from := c.table(name)
	c.showRead(name, from)
	t.missing = cmp.Or(t.missing, from.missing)
	if from.result != nil {
		*sources = append(*sources, from.result.Name)
	}
	return from
}

func (c *compiler) compileStep(step *job.Step) *table {
	if step.Loop != nil {
		return c.compileLoop(step)
	}
	t := &table{}
	var sides []side
	var sources []string
	var read []field
	reduce := cmp.Or(step.Reduce, &job.Reduce{})
	mistakes := len(c.mistakes)
	for _, m := range step.Maps {
		name, ok := c.source(m.From, cmp.Or(m.Pos, step.Name.Pos))
		if !ok {
			continue
		}
		from := c.read(name, t, &sources)
		for _, l := range m.Lookups {
			c.read(l.From, t, &sources)
		}
		if m.Tag.Text != "" {
			name = m.Tag
		}
		if from.result != nil {
			sides, read = append(sides, c.compileMap(m, from, name, reduce.Distinct)), append(read, from.fields...)
		}
	}
	if len(sides) < len(step.Maps) || !c.alignKeys(sides, reduce.Join != "") {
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
	if step.Pipe != nil {
		c.pipe(&r, step)
	}
	end := c.finish(&r, step, t, &sources)
	if len(c.mistakes) == mistakes && !slices.ContainsFunc(read, func(f field) bool { return c.valueOf(f).Kind == plan.Invalid }) {
		c.checkReduceKeys(reduced)
		c.checkStepKeys(step, read, reduced, end)
	}
	c.complete(t, r, sources, len(step.Assert) > 0)
	if t.result != nil && step.Reduce != nil {
		t.result.Reduced = true
	}
	return t
}

// complete gives the table of a step its rows, unless it has no columns.
func (c *compiler) complete(t *table, r rows, sources []string, asserts bool) {
	if len(r.fields) == 0 && !r.open {
		return
	}
	t.rows = rows{node: r.node, fields: r.fields, open: r.open}
	t.result = &plan.Table{
		Name: c.step, Node: r.node, Columns: columnsOf(r.fields), Key: r.key, From: sources,
		Reduced: len(r.key) > 0, Asserts: asserts && t.missing == "",
	}
}

// finish applies the keys that follow reduce, and leaves r with the columns of the result.
func (c *compiler) finish(r *rows, step *job.Step, t *table, sources *[]string) ending {
	sorted, asserted := &watched{namespace: r}, &watched{namespace: r}
	if len(step.Sort) > 0 {
		order := c.orderings(sorted, "sort", step.Sort)
		c.apply(r, "sort", &plan.Sort{Order: order})
	}
	if step.Limit != nil {
		c.apply(r, "limit", &plan.Limit{Rows: c.count("limit", step.Limit)})
	}
	if len(step.Assert) > 0 {
		c.assert(asserted, step.Assert, t, sources)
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
