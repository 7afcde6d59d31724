package spec

import (
	"iter"
	"strings"

	"gopkg.in/yaml.v3"

	"mrspec/internal/base/diag"
	"mrspec/internal/lang/job"
)

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.Tag == "!!null" }

// isMissing reports whether nothing at all is written for a value.
func isMissing(n *yaml.Node) bool { return isNull(n) && n.Value == "" }

// describe names what a node is, for a message that expected something else.
func describe(n *yaml.Node) string {
	switch {
	case n.Kind == yaml.MappingNode:
		return "a mapping"
	case n.Kind == yaml.SequenceNode:
		return "a list"
	case isMissing(n):
		return "nothing"
	default:
		return diag.Quote(n.Value)
	}
}

func (p *parser) expected(n *yaml.Node, what string) {
	p.failAt(n, "%s takes %s, but has %s", p.subject, what, describe(n))
}

// untagged reports a node that starts with "!", unless that is YAML's way to say "text".
// A lone "!" leaves no trace in the node, so only the file shows it.
func (p *parser) untagged(n *yaml.Node) bool {
	tagged := n.Style&yaml.TaggedStyle != 0
	if tagged && n.Tag == "!!str" || !tagged && (n.Kind != yaml.ScalarNode || p.at(p.start(n)) != '!') {
		return true
	}
	written := "! " + n.Value
	if tagged {
		written = strings.TrimSpace(n.Tag + " " + n.Value)
	}
	p.fail(p.span(p.start(n), len([]rune(written))), `YAML takes a leading "!" for a tag and drops it; quote the whole value: %s`, showQuoted(written))
	return false
}

// items returns the elements of a list. Anything else is a list of one.
func items(n *yaml.Node) []*yaml.Node {
	if n.Kind != yaml.SequenceNode {
		return []*yaml.Node{n}
	}
	elements := make([]*yaml.Node, len(n.Content))
	for i, element := range n.Content {
		elements[i] = resolve(element)
	}
	return elements
}

// isMapping reports anything but a mapping, or a null, which stands for an empty one.
func (p *parser) isMapping(n *yaml.Node, what string) bool {
	if !p.untagged(n) {
		return false
	}
	if n.Kind != yaml.MappingNode && !isNull(n) {
		p.expected(n, what)
		return false
	}
	return true
}

// entries yields the keys and values of a mapping, each key once, with merged ones in the place of their "<<".
// While the caller reads a value, its key is the parser's subject.
func (p *parser) entries(n *yaml.Node) iter.Seq2[job.Name, *yaml.Node] {
	return func(yield func(job.Name, *yaml.Node) bool) {
		defer func(outer string) { p.subject = outer }(p.subject)
		taken := map[string]bool{} // a mapping's own keys beat merged ones, wherever they stand
		for i := 0; i < len(n.Content); i += 2 {
			taken[resolve(n.Content[i]).Value] = true
		}
		seen := map[string]int{}
		for i := 0; i < len(n.Content); i += 2 {
			key, value := resolve(n.Content[i]), resolve(n.Content[i+1])
			if !p.isKey(key, value, n) {
				continue
			}
			if line, repeated := seen[key.Value]; repeated {
				p.failAt(key, "repeated key %s; it is already on line %d", diag.Quote(key.Value), line)
				continue
			}
			seen[key.Value] = key.Line
			if key.Tag == "!!merge" {
				if !p.merge(value, taken, yield) {
					return
				}
				continue
			}
			p.subject = diag.Quote(key.Value)
			if !yield(job.Name{Text: key.Value, Pos: p.pos(key)}, value) {
				return
			}
		}
	}
}

func (p *parser) merge(sources *yaml.Node, taken map[string]bool, yield func(job.Name, *yaml.Node) bool) bool {
	for _, source := range items(sources) {
		p.subject = `"<<"`
		if !p.isMapping(source, "a mapping, such as *name") {
			continue
		}
		for name, value := range p.entries(source) {
			if !taken[name.Text] && !yield(name, value) {
				return false
			}
			taken[name.Text] = true
		}
	}
	return true
}

func (p *parser) isKey(key, value, mapping *yaml.Node) bool {
	switch {
	case key.Kind != yaml.ScalarNode || key.Value == "":
		p.failAt(key, "a key must be a name, but this is %s", describe(key))
	case mapping.Style&yaml.FlowStyle != 0 && isMissing(value) && styleOf(key) == job.Plain && p.at(p.after(key)) != ':':
		p.failAt(key, `%s has no value; write ": " after a key, and inside { } quote any text that holds a comma`, diag.Quote(key.Value))
	default:
		return p.untagged(key)
	}
	return false
}
