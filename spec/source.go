package spec

import (
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"

	"mrspec/internal/base/diag"
	"mrspec/internal/lang/job"
)

// parser reads one file. An offset counts the characters of its text.
type parser struct {
	*loader
	source     *diag.Source
	dir        string
	tooLong    bool
	text       []rune
	lineStarts []int

	subject string   // the key whose value is being read, for messages
	muted   diag.Pos // the rest of an expression that YAML cut up, whose pieces deserve no messages of their own
}

func newParser(l *loader, name string, saved []byte) *parser {
	p := &parser{loader: l, dir: filepath.Dir(name), tooLong: len(saved) > maxFileBytes, lineStarts: []int{0}, subject: "a job"}
	// Neither decoder fails: what is not valid is replaced, or left for YAML to refuse.
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), saved[:min(len(saved), maxFileBytes)])
	p.source = &diag.Source{Name: name, Text: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(decoded))}
	p.text = []rune(p.source.Text)
	for i, r := range p.text {
		if isBreak(r) {
			p.lineStarts = append(p.lineStarts, i+1)
		}
	}
	return p
}

// isBreak reports whether yaml.v3 counts a new line after r.
func isBreak(r rune) bool { return r == '\n' || r == '\u0085' || r == '\u2028' || r == '\u2029' }

func isBlank(r rune) bool { return r == ' ' || r == '\t' || r == '\r' || isBreak(r) }

func (p *parser) fail(pos diag.Pos, format string, args ...any) {
	if pos.Line == p.muted.Line && pos.Column > p.muted.Column && pos.Column < p.muted.Column+p.muted.Width {
		p.faults++
		return
	}
	p.report(pos, format, args...)
}

func (p *parser) failAt(n *yaml.Node, format string, args ...any) { p.fail(p.pos(n), format, args...) }

// at returns the character at an offset; the text ends in line breaks.
func (p *parser) at(offset int) rune {
	if offset >= len(p.text) {
		return '\n'
	}
	return p.text[offset]
}

// skip returns the first offset from this one on whose character is not unwanted.
func (p *parser) skip(offset int, unwanted func(rune) bool) int {
	for offset < len(p.text) && unwanted(p.text[offset]) {
		offset++
	}
	return offset
}

func (p *parser) lineEnd(offset int) int {
	return p.skip(offset, func(r rune) bool { return !isBreak(r) })
}

func (p *parser) offset(line, column int) int {
	return min(p.lineStarts[min(line, len(p.lineStarts))-1]+column-1, len(p.text))
}

func (p *parser) span(offset, width int) diag.Pos {
	line, _ := slices.BinarySearch(p.lineStarts, offset+1)
	return diag.Pos{Source: p.source, Line: line, Column: offset - p.lineStarts[line-1] + 1, Width: width}
}

// start returns where a node is written, after its anchor.
func (p *parser) start(n *yaml.Node) int {
	offset := p.offset(n.Line, n.Column)
	if n.Anchor != "" && p.at(offset) == '&' {
		return p.skip(offset+len("&")+len(n.Anchor), isBlank)
	}
	return offset
}

// pos returns the place of a scalar, or of the start of a collection.
func (p *parser) pos(n *yaml.Node) diag.Pos {
	width := max(len([]rune(n.Value)), 1)
	switch styleOf(n) {
	case job.SingleQuoted, job.DoubleQuoted:
		width = len([]rune(n.Value)) + len(`""`)
	case job.Block:
		width = 1
	case job.Plain:
	}
	return p.span(p.start(n), width)
}

func styleOf(n *yaml.Node) job.Style {
	switch n.Style &^ yaml.TaggedStyle {
	case yaml.SingleQuotedStyle:
		return job.SingleQuoted
	case yaml.DoubleQuotedStyle:
		return job.DoubleQuoted
	case yaml.LiteralStyle, yaml.FoldedStyle:
		return job.Block
	default:
		return job.Plain
	}
}

// places finds each character of a scalar in the file. YAML only folds white space and undoes escapes,
// so all other characters follow each other in the file as they do in the value.
func (p *parser) places(n *yaml.Node) []job.Place {
	offset, style := p.start(n), styleOf(n)
	if n.Style&yaml.TaggedStyle != 0 {
		return nil
	}
	if style == job.Block {
		offset = p.lineEnd(offset)
	} else if style != job.Plain {
		offset++
	}
	var places []job.Place
	for _, r := range n.Value {
		width, blank := p.spelling(offset, style)
		for blank && !isBlank(r) && offset < len(p.text) {
			offset += width
			width, blank = p.spelling(offset, style)
		}
		pos := p.span(offset, width)
		places = append(places, job.Place{Line: int32(pos.Line), Column: int32(pos.Column), Width: int32(width)})
		if blank == isBlank(r) {
			offset += width
		}
	}
	return places
}

// spelling returns how many characters of the file spell the one at offset, and whether that one is white space.
func (p *parser) spelling(offset int, style job.Style) (width int, blank bool) {
	switch r := p.at(offset); {
	case style == job.SingleQuoted && r == '\'':
		return len(`''`), false
	case style == job.DoubleQuoted && r == '\\':
		escape := p.at(offset + 1)
		digits := map[rune]int{'x': 2, 'u': 4, 'U': 8}[escape]
		return len(`\n`) + digits, isBlank(escape) || strings.ContainsRune("tnrNLP", escape)
	default:
		return 1, isBlank(r)
	}
}

// after returns the offset of the first character that follows a plain scalar, and the spaces behind it.
func (p *parser) after(n *yaml.Node) int {
	offset := p.start(n)
	if places := p.places(n); len(places) > 0 {
		last := places[len(places)-1]
		offset = p.offset(int(last.Line), int(last.Column+last.Width))
	}
	return p.skip(offset, func(r rune) bool { return r == ' ' || r == '\t' })
}
