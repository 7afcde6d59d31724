package spec

import (
	"slices"

	"mrspec/internal/base/diag"
	"mrspec/internal/lang/job"
)

var functions = named("functions", part(functionObject.shape(), func(f *job.Function) *bool { return &f.Broken }), func(n job.Name, f *job.Function) *job.Function {
	f.Name = n
	return f
})

var functionObject = object[job.Function]{what: "a function", required: []string{"is"}, keys: []key[job.Function]{
	field("args", list(name), func(f *job.Function) *[]job.Name { return &f.Args }, "The names of its arguments. Their types are those of each call."),
	field("is", expression, func(f *job.Function) **job.Expr { return &f.Is }, "The expression that a call stands for. It sees the arguments and the params."),
}, finish: func(p *parser, f *job.Function, _ written) {
	for i, arg := range f.Args {
		if slices.ContainsFunc(f.Args[:i], func(earlier job.Name) bool { return earlier.Text == arg.Text }) {
			p.fail(arg.Pos, "two arguments are called %s; rename one", diag.Quote(arg.Text))
		}
	}
}}
