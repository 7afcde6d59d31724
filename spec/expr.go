package spec

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"mrspec/internal/base/diag"
	"mrspec/internal/base/lazy"
	"mrspec/internal/lang/job"
)

var (
	expression = shape[*job.Expr]{ofType("string", "number", "boolean"), (*parser).expression}
	orderings  = list(shape[job.Ordering]{ofType("string"), (*parser).ordering})

	assignments = named("expressions", expression, func(n job.Name, e *job.Expr) job.Column { return job.Column{Name: n, Expr: e} })
	columnGroup = anyOf(name.schema, assignments.schema)
	columns     = shape[[]job.Column]{anyOf(columnGroup, arrayOf(columnGroup)), (*parser).columns}
)

// Texts that are better explained here than as the number or the sum that an expression would make of them.
var (
	codeOrDate     = lazy.Pattern(`^(0\d+|\d{4}-\d\d(-\d\d?)?([T ]\d\d:.*)?|\d+/\d+/\d{4}|\d{4}/\d\d?/\d\d?)$`)
	numberInQuotes = lazy.Pattern(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+|(-\d+)*)$`)
)

// expression reads an expression, unless YAML has made something else of what the user wrote.
func (p *parser) expression(n *yaml.Node) *job.Expr {
	if !p.untagged(n) || !p.escapesAsMeant(n) || p.isCutShort(n) {
		return nil
	}
	style, asText := styleOf(n), showQuoted(strconv.Quote(n.Value))
	switch {
	case n.Kind != yaml.ScalarNode:
		p.failAt(n, `%s takes an expression, but YAML reads this as %s; quote the whole expression, as in 'n > 3 ? "big" : "small"' or '[1, 2]'`, p.subject, describe(n))
	case isMissing(n):
		p.expected(n, "an expression")
	case isNull(n):
		p.failAt(n, "an expression spells null as nil")
	case strings.TrimSpace(n.Value) == "":
		p.failAt(n, "YAML removes these quotes, which leaves no expression; for text, quote it twice: %s", asText)
	case codeOrDate().MatchString(n.Value):
		p.failAt(n, "as an expression, %s is a number or arithmetic, even in YAML's quotes; for text, quote it twice: %s%s", diag.Escape(diag.Shorten(n.Value)), asText, dateAdvice(n.Value))
	case style != job.Plain && style != job.Block && numberInQuotes().MatchString(n.Value):
		p.failAt(n, "YAML removes these quotes, which leaves a number; drop them if that is meant, or for text quote it twice: %s", asText)
	default:
		e := &job.Expr{Text: n.Value, Style: style, Pos: p.pos(n), Places: p.places(n)}
		return prefix(e, len(strings.TrimRightFunc(e.Text, isBlank)))
	}
	return nil
}

func dateAdvice(text string) string {
	if len(text) != len("2024-03-01") || text[4] != '-' {
		return ""
	}
	return "; for a date, write date(" + diag.Quote(text) + ")"
}

// prefix cuts an expression to its first bytes.
func prefix(e *job.Expr, bytes int) *job.Expr {
	e.Text = e.Text[:bytes]
	e.Places = e.Places[:min(len(e.Places), utf8.RuneCountInString(e.Text))]
	e.Pos = e.At(0, len(e.Places))
	return e
}

// nesting follows the brackets and strings of an expression.
type nesting struct {
	depth   int
	quote   rune
	escaped bool
}

func (s *nesting) open() bool { return s.depth > 0 || s.quote != 0 }

func (s *nesting) add(r rune) {
	switch {
	case s.escaped:
		s.escaped = false
	case s.quote != 0:
		s.escaped = r == '\\' && s.quote != '`'
		if r == s.quote {
			s.quote = 0
		}
	case strings.ContainsRune("\"'`", r):
		s.quote = r
	case strings.ContainsRune("([{", r):
		s.depth++
	case strings.ContainsRune(")]}", r):
		s.depth--
	}
}

// isCutShort reports an unquoted expression that YAML ended inside its brackets or quotes, at a comma or a comment.
func (p *parser) isCutShort(n *yaml.Node) bool {
	if n.Kind != yaml.ScalarNode || styleOf(n) != job.Plain {
		return false
	}
	var state nesting
	for _, r := range n.Value {
		state.add(r)
	}
	end := p.after(n)
	cause := map[rune]string{',': "the comma, which separates entries inside { } and [ ]", '#': `" #", which starts a comment`}[p.at(end)]
	if !state.open() || cause == "" {
		return false
	}
	const farthest = 1000 // keeps a line full of open brackets from being scanned again and again
	for limit := end + farthest; end < limit && !isBreak(p.at(end)); end++ {
		if r := p.at(end); !state.open() && (strings.ContainsRune(",]}", r) || r == '#' && isBlank(p.at(end-1))) {
			break
		}
		state.add(p.at(end))
	}
	meant := strings.TrimSpace(string(p.text[p.start(n):end]))
	pos := p.span(p.start(n), utf8.RuneCountInString(meant))
	p.fail(pos, "YAML cuts this expression at %s; quote all of it: %s", cause, showQuoted(meant))
	p.muted = pos
	return true
}

func (p *parser) ordering(n *yaml.Node) job.Ordering {
	if n.Kind == yaml.MappingNode {
		p.expected(n, `an expression such as "price desc", in quotes if it holds ": ", or a list of those`)
		return job.Ordering{}
	}
	e := p.expression(n)
	if e == nil {
		return job.Ordering{}
	}
	var state nesting
	for _, r := range e.Text {
		state.add(r)
		if r == ',' && !state.open() {
			p.failAt(n, "to order by several things, write a list: [%s]", diag.Escape(diag.Shorten(e.Text)))
			break
		}
	}
	cut := strings.LastIndexAny(e.Text, " \t\n") + 1
	rest, direction := strings.TrimRightFunc(e.Text[:cut], isBlank), strings.ToLower(e.Text[cut:])
	// After an operator, or alone, the word is a column's name.
	if direction != "asc" && direction != "desc" || rest == "" || strings.ContainsAny(rest[len(rest)-1:], "+-*/%<>=&|?:!") {
		return job.Ordering{Expr: e}
	}
	return job.Ordering{Expr: prefix(e, len(rest)), Descending: direction == "desc"}
}

func (p *parser) columns(n *yaml.Node) []job.Column {
	all, seen := []job.Column{}, map[string]bool{}
	for _, item := range items(n) {
		for _, c := range p.columnGroup(item) {
			if seen[c.Name.Text] && c.Name.Text != "" {
				p.fail(c.Name.Pos, "%s lists %s twice; remove or rename one", p.subject, diag.Quote(c.Name.Text))
			}
			seen[c.Name.Text] = true
			all = append(all, c)
		}
	}
	return all
}

func (p *parser) columnGroup(n *yaml.Node) []job.Column {
	if n.Kind == yaml.MappingNode {
		return assignments.read(p, n)
	}
	bare := name.read(p, n)
	return []job.Column{{Name: bare, Star: bare.Text == "*"}}
}
