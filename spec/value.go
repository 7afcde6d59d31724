package spec

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/base/lazy"
	"mrspec/internal/lang/job"
)

var (
	value = shape[job.Value]{schema{}, (*parser).value}
	cells = named("values", value, func(n job.Name, v job.Value) job.Cell { return job.Cell{Name: n, Value: v} })
	row   = shape[job.Row]{cells.schema, func(p *parser, n *yaml.Node) job.Row {
		return job.Row{Pos: p.pos(n), Cells: cells.read(p, n)}
	}}
	rows = shape[[]job.Row]{arrayOf(row.schema), func(p *parser, n *yaml.Node) []job.Row {
		if n.Kind != yaml.SequenceNode {
			p.expected(n, "a list of rows, such as [{id: 1}, {id: 2}]")
			return nil
		}
		defer func(outer string) { p.subject = outer }(p.subject)
		p.subject = "a row"
		read := list(row).read(p, n)
		p.checkSpellings(read)
		return read
	}}
)

// checkSpellings refuses a row that leaves out an earlier row's column and has a new one that nearly spells it.
func (p *parser) checkSpellings(rows []job.Row) {
	const mostCompared = 1000 // each new name is compared with all before it
	var names []string
	known := map[string]bool{}
	for _, r := range rows {
		earlier := names
		for _, cell := range r.Cells {
			name := cell.Name.Text
			if known[name] || len(names) == mostCompared {
				continue
			}
			known[name], names = true, append(names, name)
			for _, other := range earlier {
				if diag.IsSlip(name, other) && !slices.ContainsFunc(r.Cells, func(c job.Cell) bool { return c.Name.Text == other }) {
					p.fail(cell.Name.Pos, "this row has %s where an earlier one has %s; if they are one column, spell them alike; if they are two, add %[2]s: null to this row",
						diag.Quote(name), diag.Quote(other))
				}
			}
		}
	}
}

func (p *parser) value(n *yaml.Node) job.Value {
	v := job.Value{Kind: kindOf(n), Text: n.Value, Pos: p.pos(n)}
	switch {
	case !p.untagged(n) || !p.escapesAsMeant(n):
	case n.Kind == yaml.MappingNode:
		v.Text = string(p.appendJSON(nil, n))
	case n.Kind == yaml.SequenceNode:
		for _, item := range items(n) {
			v.Items = append(v.Items, p.value(item))
		}
	}
	return v
}

var plainFloat = lazy.Pattern(`^[-+]?(0|[1-9]\d*)?(\.\d*|(\.\d*)?[eE][-+]?\d+)$`)

// kindOf gives a node's YAML type. A number that YAML would change, such as 007 or a 20-digit id, is text.
func kindOf(n *yaml.Node) column.Kind {
	switch n.Tag {
	case "!!seq":
		return column.List
	case "!!null":
		return column.Null
	case "!!bool":
		return column.Bool
	case "!!int":
		if number, err := strconv.ParseInt(n.Value, 10, 64); err == nil && strconv.FormatInt(number, 10) == n.Value {
			return column.Int
		}
	case "!!float":
		if plainFloat().MatchString(n.Value) {
			return column.Float
		}
	case "!!timestamp":
		if strings.Contains(n.Value, ":") {
			return column.Timestamp
		}
		return column.Date
	}
	return column.String
}

// appendJSON spells a node as JSON, keeping the order of its keys and the digits of its numbers.
func (p *parser) appendJSON(out []byte, n *yaml.Node) []byte {
	switch kind := kindOf(n); {
	case !p.untagged(n) || kind == column.Null:
		return append(out, "null"...)
	case n.Kind == yaml.MappingNode:
		out = append(out, '{')
		for key, v := range p.entries(n) {
			out = append(column.AppendJSONString(out, []byte(key.Text)), ':')
			out = append(p.appendJSON(out, v), ',')
		}
		return closeJSON(out, '}')
	case kind == column.List:
		out = append(out, '[')
		for _, item := range items(n) {
			out = append(p.appendJSON(out, item), ',')
		}
		return closeJSON(out, ']')
	case kind != column.String && json.Valid([]byte(strings.ToLower(n.Value))):
		return append(out, strings.ToLower(n.Value)...)
	default:
		return column.AppendJSONString(out, []byte(n.Value))
	}
}

func closeJSON(out []byte, bracket byte) []byte {
	if out[len(out)-1] == ',' {
		out = out[:len(out)-1]
	}
	return append(out, bracket)
}
