package physical

import (
	"fmt"
	"slices"
	"strings"

	"mrspec/internal/plan"
)

// Listing returns a line for each pipeline, after those that it reads. Lines refer to each other by number, from #1.
// The names in them are not escaped.
func (p *Plan) Listing() []string {
	l := &listing{numbers: map[*Pipeline]int{}}
	for _, check := range p.Checks {
		l.number(check)
	}
	for _, o := range p.Outputs {
		l.end(l.number(o.Rows), strings.TrimSpace("output "+o.Name))
	}
	texts := make([]string, len(l.lines))
	for i, line := range l.lines {
		texts[i] = strings.Join(line.parts, " → ")
		if len(line.ends) > 0 {
			texts[i] += " → " + strings.Join(line.ends, ", ")
		}
	}
	return texts
}

type line struct{ parts, ends []string }

type listing struct {
	lines   []line
	numbers map[*Pipeline]int
}

// number lists a pipeline if it is new, and returns its number.
func (l *listing) number(p *Pipeline) int {
	if l.numbers[p] == 0 {
		l.numbers[p] = l.add(p)
	}
	return l.numbers[p]
}

func (l *listing) add(p *Pipeline) int {
	parts := []string{p.Source.line(l.number)}
	for _, op := range p.Operators {
		if op.Kind == Tally || op.Kind == Apply && op.Node.Op.Describe() != "" && op.Node.Stage != "assert" {
			parts = append(parts, stageOf(op.Node))
		}
	}
	if store, ok := p.Source.(*Store); ok && store.Limit == Unlimited {
		stored := l.number(store.Rows)
		l.end(stored, "stored")
		if len(parts) == 1 {
			return stored // reading it back needs no line
		}
	}
	l.lines = append(l.lines, line{parts: slices.Compact(parts)})
	return len(l.lines)
}

// end notes a place that the rows of a line go to.
func (l *listing) end(number int, place string) {
	if ends := &l.lines[number-1].ends; !slices.Contains(*ends, place) {
		*ends = append(*ends, place)
	}
}

func numbers(pipelines []*Pipeline, separator string, number func(*Pipeline) int) string {
	texts := make([]string, len(pipelines))
	for i, p := range pipelines {
		texts[i] = fmt.Sprint("#", number(p))
	}
	return strings.Join(texts, separator)
}

func stageOf(node *plan.Node) string { return node.Step + "." + node.Stage }
