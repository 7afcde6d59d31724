// Package html writes a report as one page that needs no network and no script.
package html

import (
	"bytes"
	_ "embed"
	"fmt"
	"html"
	"io"
	"strings"

	"mrspec/internal/base/diag"
	"mrspec/internal/base/prose"
	"mrspec/internal/io/format"
	"mrspec/internal/plan"
)

// Format is the format's entry.
var Format = &format.Format{
	Name: "html", Extensions: []string{".html", ".htm"},
	Writer: &format.Writer{Header: format.HeaderAlways, OpenReport: open},
}

//go:embed page.css
var style string

// markup is HTML. What it is given as a string is text, and is escaped.
type markup struct{ bytes.Buffer }

// safe is a string that is markup already.
type safe string

func (m *markup) add(format string, args ...any) {
	for i, arg := range args {
		if text, isText := arg.(string); isText {
			args[i] = escape(text)
		}
	}
	fmt.Fprintf(m, format, args...)
}

// escape also spells out the characters that would be invisible, or turn the text around them.
func escape(text string) string {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\t", " ").Replace(text), "\n")
	for i, line := range lines {
		lines[i] = html.EscapeString(diag.Escape(line))
	}
	return strings.Join(lines, "\n")
}

type page struct {
	markup
	out    io.Writer
	report *plan.Report
	sheets int
}

func open(out io.Writer, r *plan.Report) (format.ReportWriter, error) {
	p := &page{out: out, report: r}
	p.add(`<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s</title>
<style>
%s</style>
</head>
<body>
<h1>%[1]s</h1>
`, r.Title, safe(style))
	if len(r.Sheets) > 2 {
		p.add("<nav>")
		for i, s := range r.Sheets {
			p.add(`<a href="#sheet-%d">%s</a> `, i+1, s.Name)
		}
		p.add("</nav>\n")
	}
	return p, nil
}

func (p *page) Sheet(s *format.Sheet) (format.BatchWriter, error) {
	p.sheets++
	return newSection(p, s), nil
}

func (p *page) flush() error {
	_, err := p.WriteTo(p.out)
	return err
}

func (p *page) Close(inputs []format.InputCount) error {
	p.add("<footer>\n<dl>\n<dt>Job</dt><dd>%s</dd>\n<dt>Hash</dt><dd><code>%s</code></dd>\n", p.report.Job, p.report.Hash)
	for i, param := range p.report.Params {
		p.entry(i, "Params", param.Name+" = "+param.Value)
	}
	for i, in := range inputs {
		count := prose.Count(in.Rows, "row")
		switch {
		case in.Partly:
			count = "only the first rows, as far as a limit needed"
		case in.Skipped > 0:
			count += ", and " + prose.Count(in.Skipped, "bad row") + " skipped"
		}
		p.entry(i, "Inputs", in.Name+": "+count)
	}
	p.add("</dl>\n</footer>\n</body>\n</html>\n")
	return p.flush()
}

func (p *page) entry(index int, term, text string) {
	if index == 0 {
		p.add("<dt>%s</dt>", term)
	}
	p.add("<dd>%s</dd>\n", text)
}
