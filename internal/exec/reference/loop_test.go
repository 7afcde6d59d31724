package reference

import (
	"fmt"
	"slices"
	"strings"
)

const mostRounds = 6

// tryLoop adds a loop of one or two steps of any kind, and a last one that gives the columns of start again.
func (g *generator) tryLoop() {
	start, outer := g.source(), g.steps
	if len(scalars(start.columns)) < len(start.columns) {
		return
	}
	state := &table{g.fresh("loop"), visible(start.columns), start.rows}
	done := false
	defer func() {
		g.steps, g.state = outer, nil
		if done {
			g.steps = append(g.steps, state)
		}
	}()
	g.steps, g.state = append(slices.Clip(g.steps), state), state
	var body []*step
	for range pick(g, 1, 1, 2) {
		body = append(body, g.step())
		g.steps = append(g.steps, body[len(body)-1].evaluate())
	}
	body = append(body, g.lastOfLoop(state))
	results := append(slices.Clone(g.steps[len(outer)+1:]), &table{})

	rounds, watched := pick(g, 0, 1, 2, 3, 3), g.IntN(len(body))
	ending := pick(g, fmt.Sprint("rounds: ", rounds), fmt.Sprint("rounds: ", rounds), "while: "+body[watched].name, "max_rounds: 6")
	for round, goesOn := 1, ending != "rounds: 0"; goesOn; round++ {
		if round > mostRounds {
			panic(unfit{})
		}
		before := state.rows
		g.runRound(body, results)
		state.rows = results[len(body)-1].rows
		switch ending[0] {
		case 'r':
			goesOn = round < rounds
		case 'w':
			goesOn = len(results[watched].rows) > 0
		default:
			order := ascending(state.columns)
			goesOn = slices.CompareFunc(sorted(before, order), sorted(state.rows, order), comparer(order)) != 0
		}
	}
	var steps strings.Builder
	for _, s := range body {
		s.render(&steps)
	}
	if !strings.Contains(steps.String(), "from: "+state.name+"\n") {
		panic(unfit{})
	}
	fmt.Fprintf(&g.yaml, "  %s:\n    loop:\n      start: %s\n      %s\n      steps:\n", state.name, start.name, ending)
	for line := range strings.Lines(steps.String()) {
		g.yaml.WriteString("      " + line)
	}
	done = true
}

// lastOfLoop returns a step that makes the state's columns of the step before, and may keep the state's rows too.
func (g *generator) lastOfLoop(state *table) *step {
	made := &side{from: g.steps[len(g.steps)-1]}
	kept := &side{from: state}
	for _, c := range state.columns {
		made.value.add(assignment{c.name, g.expr(c.typ, made.from.columns)})
		kept.value.addBare(c)
	}
	s := &step{name: g.fresh("step"), sides: []*side{made}, result: state.columns}
	if g.chance(60) {
		s.sides = []*side{kept, made}
	}
	if g.chance(70) {
		s.distinct = state.columns
	}
	return s
}

// runRound evaluates the steps again. They hold pointers to the tables that they read, which change in place.
func (g *generator) runRound(body []*step, results []*table) {
	for i, s := range body {
		for _, m := range s.sides {
			if m.lookup != nil && !m.lookup.isUnique() {
				panic(unfit{})
			}
		}
		*results[i] = *s.evaluate()
		g.noteAssert(s, results[i])
	}
}
