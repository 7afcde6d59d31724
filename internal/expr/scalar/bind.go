package scalar

import (
	"fmt"
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/cell"
	"mrspec/internal/plan"
)

// Bound is a function that has been fitted to its arguments. It serves one goroutine.
type Bound struct {
	Type column.Type
	Args []*plan.Expr // widened to the types that the kernel takes

	// Reaches, if set, reports whether a row needs a later argument, given the first.
	Reaches func(arg int, first *column.Vector, row int) bool
	// Settles, if set, reports whether a lambda's result makes those of the later elements needless.
	Settles func(results *column.Vector, element int) bool
	// ShowList, if set, gives the text that a message has for a list among the arguments.
	ShowList func(v *column.Vector, row int) string
	Risk     Risk
	Catches  bool // a row whose argument fails is null
	Cheap    bool // computing every row costs less than picking out the rows that are needed

	kernel    kernel
	seesNulls bool // a null argument need not give null
}

// Misuse is a call that cannot work, whatever the rows hold.
type Misuse struct {
	Arg     int // the argument at fault, or Whole
	Message string
}

// Whole is the Arg of a Misuse that no single argument causes.
const Whole = -1

// Bind picks the form of f that takes args.
func (f *Function) Bind(args []*plan.Expr, locale plan.Locale) (*Bound, *Misuse) {
	chosen, misuse := f.choose(args)
	if misuse != nil {
		return nil, misuse
	}
	zone, err := cell.Zone(locale.Zone)
	if err != nil {
		return nil, &Misuse{Whole, err.Error()}
	}
	s := &site{Bound: Bound{Type: chosen.result.In(zone), Args: slices.Clone(args), Risk: f.risk}, function: f, locale: locale}
	for i, arg := range args {
		if p := chosen.param(i); arg.Type.Kind == column.Null && p&anything != anything {
			s.convert(i, p.someType())
		}
	}
	s.kernel = chosen.prepare(s)
	if s.misuse != nil {
		return nil, s.misuse
	}
	return &s.Bound, nil
}

// choose returns the first form that fits, or else blames the argument that the best forms stop at.
func (f *Function) choose(args []*plan.Expr) (form, *Misuse) {
	furthest, wanted := Whole, param(0)
	for _, candidate := range f.forms {
		if !candidate.takesCount(len(args)) {
			continue
		}
		i := 0
		for i < len(args) && (args[i].Type.Kind == column.Null || candidate.param(i).has(args[i].Type.Kind)) {
			i++
		}
		switch {
		case i == len(args):
			return candidate, nil
		case i > furthest:
			furthest, wanted = i, candidate.param(i)
		case i == furthest:
			wanted |= candidate.param(i)
		}
	}
	if furthest == Whole {
		return form{}, &Misuse{Whole, fmt.Sprintf("wrong number of arguments to %s; write %s", f.name, f.signature)}
	}
	got := args[furthest].Type
	advice := conversionHint(got, wanted)
	if at := slices.IndexFunc(f.hints, func(h hint) bool { return h.kinds.has(got.Kind) }); at >= 0 {
		advice = f.hints[at].text
	}
	return form{}, &Misuse{furthest, fmt.Sprintf("%s needs %s here, not %s%s", f.title(), wanted, withArticle(got), advice)}
}

func (f *Function) title() string {
	if f.operator {
		return "`" + f.signature + "`"
	}
	return f.signature
}

func conversionHint(got column.Type, wanted param) string {
	switch {
	case got.Kind == column.String && wanted&aNumber != 0:
		return "; declare the column's type under fields, or convert it with int(x) or float(x)"
	case got.Kind == column.String && wanted&aTime != 0:
		return "; declare the column's type under fields, or convert it with date(x) or timestamp(x)"
	case got.Kind == column.Int && wanted&aTime != 0 && wanted&aNumber == 0:
		return "; for days such as 20240305, declare the column a date under fields; for seconds since 1970, write fromUnix(x)"
	case got.IsNumber() && wanted&anInt != 0:
		return "; convert it with int(x)"
	case got.Kind != column.List && wanted&anything == aString:
		return "; convert it with string(x)"
	default:
		return ""
	}
}

// withArticle names a type in a sentence: "an int".
func withArticle(t column.Type) string {
	if t.Kind == column.Null {
		return "nil"
	}
	return article(t.Kind) + t.String()
}

func article(kind column.Kind) string {
	if kind == column.Int {
		return "an "
	}
	return "a "
}

func (p param) String() string {
	var names []string
	if p&aNumber == aNumber {
		names, p = append(names, "a number"), p&^aNumber
	}
	for kind := column.Bool; kind <= column.List; kind++ {
		if p.has(kind) {
			names = append(names, article(kind)+kind.String())
		}
	}
	return strings.Join(names, " or ")
}

// someType returns the type that a bare nil takes on as this parameter.
func (p param) someType() column.Type {
	for kind := column.Bool; kind < column.List; kind++ {
		if p.has(kind) {
			return column.Type{Kind: kind}
		}
	}
	return column.ListOf(column.NullType)
}
