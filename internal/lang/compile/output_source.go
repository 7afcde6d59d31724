package compile

import (
	"slices"
	"strings"

	"mrspec/internal/base/diag"
	"mrspec/internal/lang/job"
)

// namedSource returns the input or step that an output asks for, by from or by its own name.
func (c *compiler) namedSource(o *job.Output) (job.Name, bool) {
	if o.From.Text != "" {
		return o.From, true
	}
	return job.Name{Text: o.Name, Pos: o.Pos}, slices.Contains(c.stepNames(), o.Name)
}

// outputSource returns what an output writes. That is the last step if it names none, unless another may be meant.
func (c *compiler) outputSource(o *job.Output) job.Name {
	if from, named := c.namedSource(o); named {
		return from
	}
	last := c.job.Steps[len(c.job.Steps)-1].Name
	const fallsBack = "output %s has no from and is not named for a step, so it would get the last one, %s, "
	if meant, found := c.stepLike(o.Name); found && meant != last.Text {
		c.mistakes.Addf(o.Pos, fallsBack+"though its name is like that of %s; write from: %s, or from: %s",
			diag.Quote(o.Name), diag.Quote(last.Text), diag.Quote(meant), diag.Escape(meant), diag.Escape(last.Text))
	} else if unread := c.unreadSteps(); len(unread) > 0 {
		c.mistakes.Addf(o.Pos, fallsBack+"while nothing reads %s; write from: %s, or from: %s",
			diag.Quote(o.Name), diag.Quote(last.Text), diag.Quote(unread[0]), diag.Escape(unread[0]), diag.Escape(last.Text))
	}
	return last
}

// stepLike returns the step whose name this one nearly spells, or else is a word of. Of several, it is the latest.
func (c *compiler) stepLike(name string) (string, bool) {
	misspells := func(step string) bool {
		return diag.IsSlip(name, step) || diag.Nearest(name, []string{step}) != "" && min(len(name), len(step)) > len("out")
	}
	shortens := func(step string) bool { return slices.Contains(strings.Split(step, "_"), name) }
	for _, alike := range []func(string) bool{misspells, shortens} {
		for _, step := range slices.Backward(c.stepNames()) {
			if alike(step) {
				return step, true
			}
		}
	}
	return "", false
}

// unreadSteps returns the steps before the last that would not run. It returns none if a mistake hides what is read.
func (c *compiler) unreadSteps() []string {
	read := map[string]bool{}
	for _, o := range c.job.Outputs {
		if o.Broken {
			return nil
		}
		if from, named := c.namedSource(o); named {
			read[from.Text] = true
		}
		for _, sheet := range o.Sheets {
			read[sheet.From.Text] = true
		}
	}
	for _, step := range c.job.Steps {
		result := c.block.tables[step.Name.Text].result
		if result == nil {
			return nil
		}
		read[step.Name.Text] = read[step.Name.Text] || result.Asserts
		for _, name := range result.From {
			read[name] = true
		}
	}
	return slices.DeleteFunc(c.stepNames()[:len(c.job.Steps)-1], func(name string) bool { return read[name] })
}
