// Package scalar holds the operators and the functions of one row: each one's types, manual entry and kernel.
package scalar

import (
	"slices"
	"sync"

	"mrspec/internal/base/column"
	"mrspec/internal/base/manual"
	"mrspec/internal/plan"
)

// Function is a function or an operator. The first of its forms that takes the arguments is used.
type Function struct {
	name, signature, doc string
	example, result      string
	forms                []form
	operator             bool // written with a symbol or a keyword, never called by name
	custom               bool // a Go program has brought it
	hints                []hint
	risk                 Risk   // of all its forms, unless their preparation knows better
	section              string // of the manual
}

// Risk says how a call can fail by itself, when its arguments have not.
type Risk uint8

// The risks. A function that states none is taken to have the greatest.
const (
	AnyFailure Risk = iota // for some values: an overflow, text that cannot be read
	OnlySize               // with ErrTooLarge
	NoFailure
)

// safe prepares a kernel that never fails, of a function whose other forms can.
func safe(prepare func(*site) kernel) func(*site) kernel {
	return func(s *site) kernel {
		s.Risk = NoFailure
		return prepare(s)
	}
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

// BuiltIn returns the operators and functions that every job has, in the order of the manual.
var BuiltIn = sync.OnceValue(func() []*Function {
	var all []*Function
	section := func(title string, groups ...[]Function) {
		for _, f := range slices.Concat(groups...) {
			f.section = title
			all = append(all, &f)
		}
	}
	section("Operators", arithmeticOperators(), comparisonOperators(), logicOperators(), textOperators(), listOperators())
	section("Numbers", numberFunctions(), angleFunctions(), randomFunctions())
	section("Conversions", conversionFunctions())
	section("Text", textFunctions(), likenessFunctions(), splitFunctions(), patternFunctions())
	section("Lists", listFunctions(), lambdaFunctions())
	section("Time", timeFunctions(), periodFunctions())
	section("Durations", durationFunctions())
	return all
})

var builtInByName = sync.OnceValue(func() map[string]*Function {
	byName := map[string]*Function{}
	for _, f := range BuiltIn() {
		byName[f.name] = f
	}
	for _, f := range exactFunctions() {
		byName[f.name] = &f
	}
	return byName
})

// Named returns a built-in. Operators, conversions and rewrites of the plan mean these, whatever a job's environment hides.
func Named(name string) *Function { return builtInByName()[name] }

// Of returns the function of a call.
func Of(call *plan.Expr) *Function {
	if call.Func != nil {
		return call.Func.(*Function)
	}
	return Named(call.Name)
}

// Call returns the expression that calls f with the arguments that it was bound to.
func (f *Function) Call(bound *Bound, locale plan.Locale) *plan.Expr {
	call := &plan.Expr{Kind: plan.Call, Type: bound.Type, Name: f.name, Args: bound.Args, Locale: locale}
	if f.custom { // the prefix keeps every rule about a built-in of its name from applying to it
		call.Func, call.Name = f, "go:"+f.name
	}
	return call
}

// Name returns the name by which f is called, or an operator's symbol.
func (f *Function) Name() string { return f.name }

// IsOperator reports whether f is written with a symbol or a keyword, and so cannot be called by name.
func (f *Function) IsOperator() bool { return f.operator }

// Manual returns the entry of f in the reference.
func (f *Function) Manual() manual.Function {
	return manual.Function{Name: f.name, Kind: f.section, Signature: f.signature, Doc: f.doc, Example: f.example, Result: f.result}
}
