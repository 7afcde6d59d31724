package plan

import (
	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
)

// ExprKind says what an Expr is.
type ExprKind uint8

// The kinds of expression.
const (
	Invalid   ExprKind = iota // a mistake that has been reported; it causes no further message
	ColumnRef                 // Column
	Literal                   // Value
	Call                      // the function or operator Name of Args
	Lambda                    // Args[0], computed for each element of the list that is its call's first argument
	Element                   // that element (Name "#") or its index (Name "#index"), in the Lambda of the same Level
)

// Expr is a typed expression. Expressions may share parts, as the uses of a let do, and never change once made.
type Expr struct {
	Kind   ExprKind
	Type   column.Type
	Column ColumnID
	Value  *column.Vector // one row
	Name   string
	Func   Function // of a Call of a Go program's function, whose Name starts with "go:"
	Args   []*Expr
	Level  int    // of a Lambda or an Element: how many lambdas lie around that lambda
	Source string // as the job spells it, for messages
	Pos    diag.Pos

	Locale Locale // of a Call
}

// Locale is what a call takes for granted where its arguments are silent.
type Locale struct {
	Zone string // the job's; UTC if empty

	// The rest says how the input that a conversion's text comes from spells its numbers. See cell.Options.
	DecimalMark   string
	Semicolons    bool
	StoredNumbers bool
}

// Function is a function that is not built in. It is code, so another process must find it by its name.
type Function interface{ Name() string }

// Ref returns an expression that reads c.
func Ref(c Column) *Expr { return &Expr{Kind: ColumnRef, Type: c.Type, Column: c.ID, Source: c.Name} }

// Constant returns an expression for the one row of value.
func Constant(value *column.Vector) *Expr {
	return &Expr{Kind: Literal, Type: value.Type, Value: value}
}

// NullOf returns a null of type t.
func NullOf(t column.Type) *Expr {
	value := column.NewVector(t)
	value.AppendNull()
	return Constant(value)
}

// Bool returns a constant bool.
func Bool(x bool) *Expr {
	return Constant(&column.Vector{Type: column.BoolType, Ints: []int64{column.BoolInt(x)}})
}

// Int returns a constant int.
func Int(x int64) *Expr { return Constant(&column.Vector{Type: column.IntType, Ints: []int64{x}}) }

// Text returns a constant string.
func Text(text string) *Expr {
	value := column.NewVector(column.StringType)
	value.AppendString(text)
	return Constant(value)
}

// Condition returns the call of an operator that gives a bool, such as "&&" or ">=". Its operands must fit it as they are.
func Condition(operator string, operands ...*Expr) *Expr {
	return &Expr{Kind: Call, Type: column.BoolType, Name: operator, Args: operands}
}

// IsValue reports whether e is a constant other than null.
func (e *Expr) IsValue() bool { return e.Kind == Literal && !e.Value.IsNull(0) }

// TextValue returns the value of a constant string, and whether e is one.
func (e *Expr) TextValue() (string, bool) {
	if !e.IsValue() || e.Type != column.StringType {
		return "", false
	}
	return string(e.Value.Bytes(0)), true
}

// Reads returns the columns that the expressions read, each once. A nil expression reads none.
func Reads(exprs ...*Expr) []ColumnID {
	var ids []ColumnID
	seen, listed := map[*Expr]bool{nil: true}, map[ColumnID]bool{}
	var visit func(*Expr)
	visit = func(e *Expr) {
		if seen[e] {
			return
		}
		seen[e] = true
		if e.Kind == ColumnRef && !listed[e.Column] {
			listed[e.Column] = true
			ids = append(ids, e.Column)
		}
		for _, arg := range e.Args {
			visit(arg)
		}
	}
	for _, e := range exprs {
		visit(e)
	}
	return ids
}
