package spec

import (
	"gopkg.in/yaml.v3"

	"mrspec/internal/base/column"
	"mrspec/internal/lang/job"
)

var params = named("defaults", part(shape[job.Param]{
	anyOf(ofType("string", "number", "boolean", "array"), longParam.schema), (*parser).param,
}, func(p *job.Param) *bool { return &p.Broken }), func(n job.Name, p *job.Param) *job.Param {
	p.Name = n
	return p
})

var longParam = object[job.Param]{what: "a param", keys: []key[job.Param]{
	field("type", columnType, func(p *job.Param) *column.Type { return &p.Type }, "The param's type. Default: the YAML type of its default."),
	field("default", optional(value), func(p *job.Param) **job.Value { return &p.Default }, "Its value unless -D gives one. Without it, the param is required."),
}}.shape()

func (p *parser) param(n *yaml.Node) (param job.Param) {
	before := p.faults
	if n.Kind == yaml.MappingNode {
		param = longParam.read(p, n)
	} else {
		param.Default = optional(value).read(p, n)
	}
	switch {
	case param.Type != column.NullType || p.faults > before:
	case param.Default == nil || param.Default.Kind == column.Null:
		p.failAt(n, "param %s needs a default, or a type if it is required, as in {type: string}", p.subject)
	default:
		param.Type = job.TypeOf([]job.Value{*param.Default})
	}
	return param
}
