// Package scalar holds the operators and the functions of one row: each one's types, manual entry and kernel.
package scalar

import (
	"slices"
	"sync"

	"mrspec/internal/base/column"
	"mrspec/internal/base/manual"
)

// function is a function or an operator. The first of its forms that takes the arguments is used.
type function struct {
	name, signature, doc string
	example, result      string
	forms                []form
	operator             bool // written with a symbol or a keyword, never called by name
	hints                []hint
}

// hint ends the message about an argument of some kinds that no form takes.
type hint struct {
	kinds param
	text  string
}

// form is one way to call a function.
type form struct {
	result column.Type // unless prepare says otherwise
	params []param
	// prepare runs once for each place and worker, so the kernel it returns may keep scratch space.
	prepare func(*site) kernel
}

func takes(result column.Type, prepare func(*site) kernel, params ...param) form {
	return form{result, params, prepare}
}

// computed stands for a result type that prepare sets.
var computed column.Type

// plain is the preparation of a kernel that needs none.
func plain(k kernel) func(*site) kernel { return func(*site) kernel { return k } }

// likeFirst prepares a kernel whose result has the type of its first argument.
func likeFirst(k kernel) func(*site) kernel {
	return func(s *site) kernel {
		s.Type = s.Args[0].Type
		return k
	}
}

// param is the set of kinds that a parameter takes, and how often it occurs.
type param uint16

const (
	aBool      param = 1 << column.Bool
	anInt      param = 1 << column.Int
	aFloat     param = 1 << column.Float
	aDecimal   param = 1 << column.Decimal
	aString    param = 1 << column.String
	aDate      param = 1 << column.Date
	aTimestamp param = 1 << column.Timestamp
	aList      param = 1 << column.List

	aNumber  = anInt | aFloat | aDecimal
	aTime    = aDate | aTimestamp
	anything = aBool | aNumber | aString | aTime | aList

	optional param = 1 << 14
	repeated param = 1 << 15
)

func (p param) has(kind column.Kind) bool { return p&(1<<kind) != 0 }

// param returns the parameter that takes argument i.
func (f form) param(i int) param { return f.params[min(i, len(f.params)-1)] }

func (f form) takesCount(n int) bool {
	if n < len(f.params) {
		return f.params[n]&optional != 0
	}
	return n == len(f.params) || f.param(n)&repeated != 0
}

type section struct {
	title     string
	functions []function
}

var sections = sync.OnceValue(func() []section {
	return []section{
		{"Operators", slices.Concat(arithmeticOperators(), comparisonOperators(), logicOperators(), textOperators(), listOperators())},
		{"Numbers", numberFunctions()},
		{"Conversions", conversionFunctions()},
		{"Text", slices.Concat(textFunctions(), splitFunctions(), patternFunctions())},
		{"Lists", slices.Concat(listFunctions(), lambdaFunctions())},
		{"Time", timeFunctions()},
		{"Durations", durationFunctions()},
	}
})

var functions = sync.OnceValue(func() map[string]*function {
	byName := map[string]*function{}
	for _, s := range sections() {
		for i := range s.functions {
			byName[s.functions[i].name] = &s.functions[i]
		}
	}
	return byName
})

// Names lists the functions that are called by name.
func Names() []string {
	var names []string
	for name, f := range functions() {
		if !f.operator {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Is reports whether a function is called by this name.
func Is(name string) bool { return functions()[name] != nil && !functions()[name].operator }

// Docs returns the manual's entries.
func Docs() []manual.Function {
	var docs []manual.Function
	for _, s := range sections() {
		for _, f := range s.functions {
			docs = append(docs, manual.Function{
				Name: f.name, Kind: s.title, Signature: f.signature, Doc: f.doc, Example: f.example, Result: f.result,
			})
		}
	}
	return docs
}
