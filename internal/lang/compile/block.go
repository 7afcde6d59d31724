package compile

import (
	"path/filepath"
	"slices"

	"mrspec/internal/base/diag"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

// block is a list of steps: the job's own, an included file's, or a loop's. A name means what it means where it is written,
// so a step of the job can hide an included one without changing what that file's other steps read.
type block struct {
	file    *job.Job
	steps   []*job.Step
	tables  map[string]*table // of the steps so far; nil for one that is being compiled
	results []*plan.Table

	// Of a loop: where it stands, its name, and what that means inside it.
	outer *block
	loop  string
	state *table

	at int // the step being compiled
}

func stepIndex(steps []*job.Step, name string) int {
	return slices.IndexFunc(steps, func(s *job.Step) bool { return s.Name.Text == name })
}

// table returns the input or earlier step of this name. Its result is nil if there is none.
func (c *compiler) table(name job.Name) *table {
	b := c.block
	for ; ; b = b.outer {
		if t := c.findStep(b, name); t != nil {
			return t
		} else if b.outer == nil {
			break
		}
	}
	if t := c.inputs[name.Text]; t != nil {
		c.noteRead(t)
		return t
	}
	files := c.filesWithStep(b.file, name.Text)
	switch len(files) {
	case 0:
		c.unknownTable(b, name)
	case 1:
		return c.stepTable(c.blocks[files[0]], stepIndex(files[0].Steps, name.Text), name.Pos)
	default:
		c.mistakes.Addf(name.Pos, "both %s and %s have a step %s; rename one of them",
			diag.Escape(files[0].Source.Name), diag.Escape(files[1].Source.Name), diag.Quote(name.Text))
	}
	return &table{}
}

// findStep returns nil if a block does not have the name.
func (c *compiler) findStep(b *block, name job.Name) *table {
	switch at := stepIndex(b.steps, name.Text); {
	case name.Text == b.loop:
		return b.state
	case at < 0:
		return nil
	case at < b.at:
		return c.stepTable(b, at, name.Pos)
	case at == b.at:
		c.mistakes.Addf(name.Pos, "step %s cannot read itself; name an input or an earlier step", diag.Quote(name.Text))
	default:
		c.mistakes.Addf(name.Pos, "step %s comes later; move it above %s", diag.Quote(name.Text), diag.Quote(b.steps[b.at].Name.Text))
	}
	return &table{}
}

// unknownTable reports a name that neither the current block nor its file's has.
func (c *compiler) unknownTable(file *block, name job.Name) {
	for _, step := range file.steps {
		if step.Loop != nil && stepIndex(step.Loop.Steps, name.Text) >= 0 {
			c.mistakes.Addf(name.Pos, "step %s exists only inside the loop %s; what comes out of that is its last round's result", diag.Quote(name.Text), diag.Quote(step.Name.Text))
			return
		}
	}
	choices := slices.Concat(c.inputNames(), stepNames(file.steps[:file.at]), c.includedStepNames())
	if b := c.block; b != file {
		choices = slices.Concat(choices, []string{b.loop}, stepNames(b.steps[:b.at]))
	}
	c.unknown("input or step", name, choices)
}

// filesWithStep returns the included files whose step a file may mean: those that it includes, or else any.
func (c *compiler) filesWithStep(from *job.Job, name string) []*job.Job {
	has := func(file *job.Job) bool { return file != c.job && stepIndex(file.Steps, name) >= 0 }
	if files := from.Nearest(has); len(files) > 0 {
		return files
	}
	return c.job.Nearest(has)
}

func (c *compiler) includedStepNames() (names []string) {
	for _, file := range c.job.Reach()[1:] {
		names = append(names, stepNames(file.Steps)...)
	}
	return names
}

func stepNames(steps []*job.Step) []string {
	return collect(steps, func(s *job.Step) string { return s.Name.Text })
}

// stepTable returns a step of a block, and compiles it at its first use.
func (c *compiler) stepTable(b *block, at int, usedAt diag.Pos) *table {
	step := b.steps[at]
	if t, begun := b.tables[step.Name.Text]; t != nil {
		return t
	} else if begun {
		c.mistakes.Addf(usedAt, "step %s reads this one, by way of another file; steps cannot read each other in a circle", diag.Quote(step.Name.Text))
		return &table{}
	}
	outerBlock, outerStep, outerAt := c.block, c.step, b.at
	c.block, c.step, b.at = b, c.planName(b, step.Name.Text), at
	b.tables[step.Name.Text], c.stepPlaces[c.step] = nil, step.Name.Pos
	t := c.showingStep(step, c.compileOrGive)
	b.tables[step.Name.Text] = t
	switch {
	case t.result == nil:
	case b == c.blocks[b.file] && b.file != c.job: // it reads none of the job's own, which come last
		c.plan.Steps = append(c.plan.Steps, t.result)
	default:
		b.results = append(b.results, t.result)
	}
	c.block, c.step, b.at = outerBlock, outerStep, outerAt
	return t
}

// planName returns what messages and tools call a step. One that the job cannot name is called after its file.
func (c *compiler) planName(b *block, name string) string {
	if b.state != nil {
		return b.state.result.Name + "." + name
	}
	hidden := c.inputs[name] != nil || stepIndex(c.job.Steps, name) >= 0 || !slices.Equal(c.filesWithStep(c.job, name), []*job.Job{b.file})
	if b.file == c.job || !hidden {
		return name
	}
	path, err := filepath.Rel(c.job.Dir, b.file.Source.Name)
	if err != nil {
		path = b.file.Source.Name
	}
	return filepath.ToSlash(path) + ":" + name
}

// source returns the name of what a map of the current step reads, or reports why there is none.
func (c *compiler) source(from job.Name, pos diag.Pos) (job.Name, bool) {
	b := c.block
	if from.Text != "" {
		return from, true
	} else if b.at > 0 {
		return job.Name{Text: b.steps[b.at-1].Name.Text, Pos: pos}, true
	}
	if b.state != nil {
		return job.Name{Text: b.loop, Pos: pos}, true
	}
	switch inputs := c.inputsOf(b.file); {
	case len(inputs) == 1:
		return job.Name{Text: inputs[0], Pos: pos}, true
	case len(inputs) > 1:
		c.mistakes.Addf(pos, "the job has several inputs, so the first step's map needs from; the choices are %s", diag.Choices(inputs))
	case len(c.job.Mistakes) == 0:
		c.mistakes.Addf(pos, "this step has nothing to read; add an entry to inputs")
	}
	return job.Name{}, false
}

// inputsOf names the inputs that a file has or includes, or all of the job's if there are none.
func (c *compiler) inputsOf(file *job.Job) (names []string) {
	reach := file.Reach()
	for _, in := range c.job.Inputs {
		if slices.ContainsFunc(reach, func(f *job.Job) bool { return f.Source == in.Pos.Source }) {
			names = append(names, in.Name)
		}
	}
	if len(names) == 0 {
		return c.inputNames()
	}
	return names
}
