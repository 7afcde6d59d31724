// Package env holds the functions that a job can name. The compiler looks every name up in an
// environment, and the plan records what it found, so nothing that runs a plan needs one.
package env

import (
	"maps"
	"slices"
	"sync"

	"mrspec/internal/base/manual"
	"mrspec/internal/expr/aggregate"
	"mrspec/internal/expr/scalar"
	"mrspec/internal/expr/window"
)

// Function is a name and its meaning. Exactly one of the three pointers is set.
type Function struct {
	manual.Function
	Scalar    *scalar.Function
	Aggregate *aggregate.Function
	Window    *window.Function
}

// Sealed hides a Function from the users of a public type that is defined as Sealed.
type Sealed struct{ function Function }

// Seal wraps f.
func Seal(f Function) Sealed { return Sealed{f} }

// Unseal returns the function in s.
func Unseal(s Sealed) Function { return s.function }

// Env is a set of functions. It never changes, so jobs may share one.
type Env struct {
	functions []Function
	byName    map[string]Function
}

// Standard returns the environment of the built-in functions.
var Standard = sync.OnceValue(func() *Env {
	var functions []Function
	for _, f := range scalar.BuiltIn() {
		functions = append(functions, Function{Function: f.Manual(), Scalar: f})
	}
	for _, f := range aggregate.BuiltIn() {
		functions = append(functions, Function{Function: f.Manual(), Aggregate: f})
	}
	for _, f := range window.BuiltIn() {
		functions = append(functions, Function{Function: f.Manual(), Window: f})
	}
	return new(Env).With(functions...)
})

// With returns an environment that also has these functions. They hide others of the same name.
func (e *Env) With(added ...Function) *Env {
	kept := slices.DeleteFunc(slices.Clone(e.functions), func(f Function) bool {
		return slices.ContainsFunc(added, func(other Function) bool { return other.Name == f.Name })
	})
	wider := &Env{functions: append(kept, added...), byName: map[string]Function{}}
	for _, f := range wider.functions {
		if f.Scalar == nil || !f.Scalar.IsOperator() {
			wider.byName[f.Name] = f
		}
	}
	return wider
}

// Find returns the function that is called by this name. An operator is not.
func (e *Env) Find(name string) (Function, bool) {
	f, found := e.byName[name]
	return f, found
}

// IsCustom reports whether a name is that of a Go program's function.
func (e *Env) IsCustom(name string) bool {
	f := e.byName[name].Scalar
	return f != nil && f.IsCustom()
}

// Names lists the names that Find knows, sorted.
func (e *Env) Names() []string { return slices.Sorted(maps.Keys(e.byName)) }

// All returns the functions and operators, in the order of the manual.
func (e *Env) All() []Function { return slices.Clone(e.functions) }
