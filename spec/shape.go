package spec

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"mrspec/internal/base/diag"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

// shape is one form of YAML value: how to read it, and how to describe it to an editor.
// read reports its mistakes to the parser, and returns what it can.
type shape[V any] struct {
	schema schema
	read   func(*parser, *yaml.Node) V
}

// convert gives a shape that is written like s, and read as another type.
func convert[V, W any](s shape[V], to func(V) W) shape[W] {
	return shape[W]{s.schema, func(p *parser, n *yaml.Node) W { return to(s.read(p, n)) }}
}

func optional[V any](s shape[V]) shape[*V] { return convert(s, func(v V) *V { return &v }) }

// scalar gives a shape whose parse says whether a scalar's text is what was expected.
func scalar[V any](s schema, expected string, parse func(string) (V, bool)) shape[V] {
	return shape[V]{s, func(p *parser, n *yaml.Node) (none V) {
		if !p.untagged(n) || !p.escapesAsMeant(n) {
			return none
		}
		value, ok := parse(n.Value)
		switch mark := p.at(p.after(n)); {
		case isMissing(n) && mark == '#':
			p.failAt(n, `%s has no value, as YAML takes "#" for the start of a comment; if it is the value, quote it: '#'`, p.subject)
		case styleOf(n) == job.Block && n.Value == "":
			p.failAt(n, "%s has no value, as YAML takes this for the start of a block; quote it: '%c'", p.subject, p.at(p.start(n)))
		case n.Kind != yaml.ScalarNode || isMissing(n) || !ok:
			p.expected(n, expected)
		default:
			return value
		}
		return none
	}}
}

// Text is taken as written, whatever type YAML sees in it.
var (
	anyText = scalar(ofType("string", "number", "boolean"), "text", func(s string) (string, bool) { return s, true })
	text    = scalar(ofType("string", "number"), "text", func(s string) (string, bool) { return s, s != "" })

	boolean = scalar(ofType("boolean"), "true or false", func(s string) (bool, bool) {
		return strings.EqualFold(s, "true"), strings.EqualFold(s, "true") || strings.EqualFold(s, "false")
	})
	name = shape[job.Name]{text.schema, func(p *parser, n *yaml.Node) job.Name {
		return job.Name{Text: text.read(p, n), Pos: p.pos(n)}
	}}
	path = shape[plan.Path]{text.schema, func(p *parser, n *yaml.Node) plan.Path {
		written := text.read(p, n)
		if written != "" {
			p.checkBackslashes(n)
		}
		return plan.Path{Text: written, Dir: p.dir, Pos: p.pos(n)}
	}}
)

func whole[V int | int64](least int) shape[V] {
	s := ofType("integer")
	s.Minimum = &least
	return scalar(s, fmt.Sprintf("a whole number from %d up", least), func(text string) (V, bool) {
		number, err := strconv.Atoi(strings.ReplaceAll(text, "_", ""))
		return V(number), err == nil && number >= least
	})
}

func choice[V ~string](choices ...V) shape[V] {
	s := ofType("string")
	for _, c := range choices {
		s.Enum = append(s.Enum, string(c))
	}
	return shape[V]{s, func(p *parser, n *yaml.Node) V {
		chosen := text.read(p, n)
		if chosen != "" && !slices.Contains(s.Enum, chosen) {
			p.failAt(n, "%s cannot be %s%s", p.subject, diag.Quote(chosen), diag.Suggest(chosen, s.Enum))
		}
		return V(chosen)
	}}
}

// list gives a shape for a list, whose brackets may be left out around a single item.
func list[V any](item shape[V]) shape[[]V] {
	return shape[[]V]{anyOf(item.schema, arrayOf(item.schema)), func(p *parser, n *yaml.Node) []V {
		values := []V{}
		if p.untagged(n) {
			for _, element := range items(n) {
				values = append(values, item.read(p, element))
			}
		}
		return values
	}}
}

func nonEmpty[V any](s shape[[]V]) shape[[]V] {
	return shape[[]V]{s.schema, func(p *parser, n *yaml.Node) []V {
		before := p.faults
		values := s.read(p, n)
		if len(values) == 0 && p.faults == before {
			p.failAt(n, "%s is empty; give it an entry, or leave it out", p.subject)
		}
		return values
	}}
}

// named gives a shape for a mapping whose keys are the user's names. join makes an element of a name and its value.
func named[V, E any](what string, value shape[V], join func(job.Name, V) E) shape[[]E] {
	return shape[[]E]{mappingOf(value.schema), func(p *parser, n *yaml.Node) []E {
		elements := []E{}
		if p.isMapping(n, "a mapping from names to "+what) {
			for key, v := range p.entries(n) {
				elements = append(elements, join(key, value.read(p, v)))
			}
		}
		return elements
	}}
}

// part gives a shape for one of a job's named parts, whose mistakes need not keep the other parts from being checked.
func part[V any](s shape[V], broken func(*V) *bool) shape[*V] {
	return shape[*V]{s.schema, func(p *parser, n *yaml.Node) *V {
		before := p.faults
		value := s.read(p, n)
		*broken(&value) = p.faults > before
		p.confined += p.faults - before
		return &value
	}}
}

// count gives a shape for a whole number that a param may set.
func count(least int) shape[*job.Count] {
	number := whole[int64](least)
	return shape[*job.Count]{anyOf(number.schema, ofType("string")), func(p *parser, n *yaml.Node) *job.Count {
		c := &job.Count{Least: int64(least), Pos: p.pos(n)}
		if strings.Contains(n.Value, "params") || strings.Contains(n.Value, "${") {
			c.Expr = p.expression(n)
		} else {
			c.Value = number.read(p, n)
		}
		return c
	}}
}
