// Package builtins lists the operators and functions that a job's expressions may use.
package builtins

import "mrspec/internal/expr/env"

// Function is one entry of the reference.
type Function struct {
	Name      string
	Kind      string // its section: "Operators", "Text", "Aggregates", …
	Signature string // arguments in square brackets may be left out
	Doc       string // code is between backquotes
	Example   string
	Result    string // what Example prints; for an aggregate or window, over a column x with the rows 1, 2, 2, 5
}

// Functions returns the whole reference, section by section.
func Functions() []Function {
	var functions []Function
	for _, f := range env.Standard().All() {
		functions = append(functions, Function(f.Function))
	}
	return functions
}
