package compile

import (
	"slices"

	"mrspec/internal/base/diag"
	"mrspec/internal/expr/env"
	"mrspec/internal/lang/job"
	"mrspec/internal/lang/typecheck"
	"mrspec/internal/plan"
)

// fileFunctions is the functions that one of a job's files can call: its own, then those that it includes,
// and then, unless that would hide a built-in from it, any other file's.
type fileFunctions struct {
	c    *compiler
	file *job.Job
}

func functionOf(file *job.Job, name string) *job.Function {
	if at := slices.IndexFunc(file.Functions, func(f *job.Function) bool { return f.Name.Text == name }); at >= 0 {
		return file.Functions[at]
	}
	return nil
}

// Find implements typecheck.Definitions.
func (in fileFunctions) Find(name string) *typecheck.Definition {
	c := in.c
	if len(c.definitions) == 0 {
		return nil
	}
	has := func(file *job.Job) bool { return functionOf(file, name) != nil }
	files := in.file.Nearest(has)
	if _, builtIn := c.functions.Find(name); len(files) == 0 && !builtIn {
		files = c.job.Nearest(has)
	}
	if len(files) == 0 {
		return nil
	}
	first := functionOf(files[0], name)
	for _, other := range files[1:] {
		c.mistakes.Addf(functionOf(other, name).Name.Pos, "%s is already the name of a function at %s; rename one of them", diag.Quote(name), first.Name.Pos)
	}
	return c.definitions[first]
}

// Names implements typecheck.Definitions.
func (in fileFunctions) Names() (names []string) {
	for _, file := range in.c.job.Reach() {
		names = append(names, collect(file.Functions, func(f *job.Function) string { return f.Name.Text })...)
	}
	return names
}

// defineFunctions takes in the functions of the Go program and of all files, and checks what it can without a call.
func (c *compiler) defineFunctions() {
	c.functions, c.definitions = env.Standard(), map[*job.Function]*typecheck.Definition{}
	for i, f := range c.options.Functions {
		if !typecheck.IsName(f.Name) {
			c.mistakes.Addf(diag.Pos{}, "no expression could call a function named %s; use letters, digits and _, and no keyword", diag.Quote(f.Name))
		} else if slices.ContainsFunc(c.options.Functions[:i], func(earlier env.Function) bool { return earlier.Name == f.Name }) {
			c.mistakes.Addf(diag.Pos{}, "two functions are called %s", diag.Quote(f.Name))
		}
	}
	if len(c.options.Functions) > 0 {
		c.functions = c.functions.With(c.options.Functions...)
	}
	var all []*typecheck.Definition
	for _, file := range c.job.Reach() {
		for _, f := range file.Functions {
			c.definitions[f] = c.definition(file, f)
			all = append(all, c.definitions[f])
		}
	}
	// Whether an aggregate may stand in a function depends on where that is called.
	var scope *typecheck.Scope
	scope = c.scope(&rows{}, func(call typecheck.GroupCall) *plan.Expr {
		c.arguments(call.Args, scope)
		return invalid()
	})
	for _, d := range all {
		d.Check(scope, &c.mistakes)
	}
}

func (c *compiler) definition(file *job.Job, f *job.Function) *typecheck.Definition {
	d := &typecheck.Definition{Name: f.Name.Text, Defined: fileFunctions{c, file}, Broken: true}
	if f.Broken {
		return d
	}
	d.Args, d.Body = collect(f.Args, func(arg job.Name) string { return arg.Text }), typecheck.Text{Source: f.Is.Text, Pos: f.Is.At}
	d.Broken = !c.checkSpelling(d.Body)
	for _, name := range append([]job.Name{f.Name}, f.Args...) {
		if !typecheck.IsName(name.Text) {
			c.mistakes.Addf(name.Pos, "an expression could not use the name %s; use letters, digits and _, and no keyword", diag.Quote(name.Text))
			d.Broken = true
		}
	}
	return d
}
