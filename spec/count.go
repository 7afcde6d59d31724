package spec

import (
	"strings"

	"gopkg.in/yaml.v3"

	"mrspec/internal/lang/job"
)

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
