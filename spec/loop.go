package spec

import (
	"maps"
	"slices"

	"gopkg.in/yaml.v3"

	"mrspec/internal/base/diag"
	"mrspec/internal/lang/job"
)

var loopObject = object[job.Loop]{what: "a loop", required: []string{"steps"}, keys: []key[job.Loop]{
	field("start", name, func(l *job.Loop) *job.Name { return &l.Start }, "What the first round gets. Default: the step before, or the only input."),
	field("steps", nonEmpty(stepsOf(innerStepObject())), func(l *job.Loop) *[]*job.Step { return &l.Steps },
		"One round. In here, the loop's name is the last round's result. The last step is this round's, with the columns of start."),
	field("rounds", count(0), func(l *job.Loop) **job.Count { return &l.Rounds }, "How many rounds to run. Without it or while, the loop ends when a round gives the rows that it got."),
	field("while", name, func(l *job.Loop) *job.Name { return &l.While }, "One of the loop's steps. Another round follows each in which it has rows."),
	field("max_rounds", count(1), func(l *job.Loop) **job.Count { return &l.MaxRounds }, "The job fails if the loop needs more rounds. Default 100."),
}, finish: func(p *parser, l *job.Loop, has written) {
	p.exclusive(has, "to bound a loop with while, write max_rounds", "while", "rounds")
	if len(l.Steps) > maxSteps {
		p.fail(l.Steps[maxSteps].Name.Pos, "a loop may have at most %d steps", maxSteps)
	}
}}

func innerStepObject() object[job.Step] {
	o := stepObject
	o.sql = maps.Clone(o.sql)
	o.sql["loop"] = "a loop cannot hold another"
	return o
}

func outerStepObject() object[job.Step] {
	o, loop := stepObject, loopObject.shape()
	o.nested = maps.Clone(o.nested)
	o.keys = append(slices.Clip(o.keys), field("loop", shape[*job.Loop]{loop.schema, func(p *parser, n *yaml.Node) *job.Loop {
		defer func(outer int) { p.confined = outer }(p.confined) // the whole step is broken, and counts the faults itself
		return optional(loop).read(p, n)
	}}, func(s *job.Step) **job.Loop { return &s.Loop }, "In place of map and reduce: steps that run again and again on their own result."))
	o.nested["loop"] = loopObject.names()
	o.finish = func(p *parser, _ *job.Step, has written) {
		for _, other := range []string{"map", "reduce", "pipe"} {
			p.exclusive(has, "put it among the loop's steps, or in a step of its own", "loop", other)
		}
	}
	return o
}

// checkLoopNames refuses a step in a loop that would hide an input, or a step outside it.
func (l *loader) checkLoopNames(j *job.Job, defined map[string]diag.Pos) {
	for _, step := range j.Steps {
		for i := 0; step.Loop != nil && i < len(step.Loop.Steps); i++ {
			name := step.Loop.Steps[i].Name
			if first, twice := defined[name.Text]; twice {
				l.report(name.Pos, "%s is already the name of an input or a step at %s; rename one of them", diag.Quote(name.Text), first)
			}
		}
	}
}
