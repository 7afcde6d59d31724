package physical

import (
	"fmt"

	"mrspec/internal/plan"
)

// Loop stores its inputs, and runs Body on them for each round.
type Loop struct {
	Node   *plan.Node
	Op     *plan.Loop
	Inputs []*Pipeline // in the layouts of Op.Given
	Body   *Plan
}

// How implements Source.
func (l *Loop) How() string {
	if len(l.Inputs) == 1 {
		return ""
	}
	return "what no round changes is computed once, and kept"
}

func (l *Loop) line(number func(*Pipeline) int) string {
	text := fmt.Sprintf("%s from #%d", stageOf(l.Node), number(l.Inputs[0]))
	if len(l.Inputs) > 1 {
		text += ", keeping " + numbers(l.Inputs[1:], " and ", number)
	}
	return text
}

// Given is one of a loop's stored inputs, in its body. Any number of readers can share it.
type Given struct {
	Node   *plan.Node
	Number int
}

// How implements Source.
func (*Given) How() string { return "" }

func (g *Given) line(func(*Pipeline) int) string {
	if g.Number == 0 {
		return "the last round's " + g.Node.Step
	}
	return "kept rows of " + g.Node.Step
}

func (p *planner) loop(node *plan.Node, op *plan.Loop) *Pipeline {
	loop := &Loop{Node: node, Op: op, Body: New(op.Body, p.options)}
	for i, input := range node.Inputs {
		loop.Inputs = append(loop.Inputs, p.pipeline(input).selecting(input.Columns, op.Given[i]))
	}
	return p.start(node, loop).selecting(op.Columns, node.Columns)
}

// given adds no operator if it can, for a run keeps the index or the sorted runs only of rows that it takes as they are.
func (p *planner) given(node *plan.Node, op *plan.LoopInput) *Pipeline {
	rows := p.start(node, &Given{node, op.Number})
	if len(node.Columns) == len(op.Columns) {
		return rows
	}
	return rows.selecting(op.Columns, node.Columns)
}
