package explain

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

func (p part) title() string { return strings.TrimSpace(string(p.kind) + " " + p.name) }

const unusedNote = "not used: no output or assert needs it"

// Text explains a compiled plan, with a paragraph for each input, step and output, and one for the pipelines.
func Text(compiled *plan.Plan) string {
	var paragraphs []string
	run := planRun(compiled)
	for _, p := range append(describe(compiled, run), pipelineParts(run)...) {
		var out strings.Builder
		out.WriteString(diag.Escape(p.title()))
		if len(p.from) > 0 {
			out.WriteString(", from " + diag.Choices(p.from))
		}
		if p.unused {
			out.WriteString(" (" + unusedNote + ")")
		}
		for _, s := range p.stages {
			fmt.Fprintf(&out, "\n  %-12s  %s", s.name, diag.Escape(s.what))
			if s.how != "" {
				fmt.Fprintf(&out, "\n  %-12s  └ %s", "", diag.Escape(s.how))
			}
		}
		paragraphs = append(paragraphs, out.String()+"\n")
	}
	return strings.Join(paragraphs, "\n")
}

// Mermaid draws a compiled plan as a Mermaid flowchart.
func Mermaid(compiled *plan.Plan) string {
	brackets := map[kind][2]string{inputKind: {"[(", ")]"}, stepKind: {"[", "]"}, outputKind: {"([", "])"}}
	var out strings.Builder
	out.WriteString("flowchart TD\n")
	ids := map[string]int{}
	for id, p := range describe(compiled, planRun(compiled)) {
		lines := []string{"<b>" + label(p.title()) + "</b>"}
		if p.unused {
			lines = append(lines, label(unusedNote))
		}
		for _, s := range p.stages {
			lines = append(lines, label(s.name+": "+s.what))
			if s.how != "" {
				lines = append(lines, "<i>"+label(s.how)+"</i>")
			}
		}
		fmt.Fprintf(&out, "  n%d%s\"%s\"%s\n", id, brackets[p.kind][0], strings.Join(lines, "<br>"), brackets[p.kind][1])
		arrow := "-->"
		if p.unused {
			arrow = "-.->"
		}
		for _, name := range p.from {
			if from, drawn := ids[name]; drawn {
				fmt.Fprintf(&out, "  n%d %s n%d\n", from, arrow, id)
			}
		}
		if p.kind != outputKind {
			ids[p.name] = id
		}
	}
	return out.String()
}

// label makes text plain to Mermaid, which would read quotes, HTML, Markdown, directives and icons in it.
// All ASCII but letters, digits and harmless punctuation becomes an entity code.
func label(text string) string {
	var out strings.Builder
	runes := []rune(diag.Escape(diag.Shorten(text)))
	for i, r := range runes {
		isWord := unicode.IsLetter(r) || unicode.IsDigit(r)
		endsClause := r == ':' && i+1 < len(runes) && runes[i+1] == ' '
		if r >= utf8.RuneSelf || isWord || endsClause || strings.ContainsRune(" ,.()/=+-", r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}
