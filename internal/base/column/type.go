// Package column holds mrspec's data in memory: types, vectors and batches, and the text that a value prints as.
package column

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Kind is a type without its parameters.
type Kind uint8

// The kinds of value. Null is the type of a bare nil, before it meets another type.
const (
	Null Kind = iota
	Bool
	Int
	Float
	Decimal
	String
	Date
	Timestamp
	List
)

var kindNames = [...]string{"nil", "bool", "int", "float", "decimal", "string", "date", "timestamp", "list"}

func (k Kind) String() string { return kindNames[k] }

// ComputedDigits is how many digits a decimal has at most. An int64 holds any number of ReadDigits.
const (
	ComputedDigits = 38
	ReadDigits     = 18
)

// Type is the type of a column. Types compare with ==.
type Type struct {
	Kind  Kind
	Scale uint8 // digits after the point of a decimal, or of the decimals in a list
	leaf  Kind  // a list's innermost element
	depth uint8 // how many lists deep that element is

	zone *time.Location // of a timestamp, or of the timestamps in a list; nil for UTC
}

// The types without parameters.
var (
	NullType      = Type{Kind: Null}
	BoolType      = Type{Kind: Bool}
	IntType       = Type{Kind: Int}
	FloatType     = Type{Kind: Float}
	StringType    = Type{Kind: String}
	DateType      = Type{Kind: Date}
	TimestampType = Type{Kind: Timestamp}
)

// DecimalOf returns decimal(scale).
func DecimalOf(scale int) Type { return Type{Kind: Decimal, Scale: uint8(scale)} }

// ListOf returns list(element).
func ListOf(element Type) Type {
	if element.Kind == List {
		element.depth++
		return element
	}
	return Type{Kind: List, Scale: element.Scale, leaf: element.Kind, depth: 1, zone: element.zone}
}

// Elem returns the element type of a list.
func (t Type) Elem() Type {
	if t.depth > 1 {
		t.depth--
		return t
	}
	return Type{Kind: t.leaf, Scale: t.Scale, zone: t.zone}
}

// IsNumber reports whether t is an int, a float or a decimal.
func (t Type) IsNumber() bool { return t.Kind == Int || t.Kind == Float || t.Kind == Decimal }

// IsTime reports whether t is a date or a timestamp.
func (t Type) IsTime() bool { return t.Kind == Date || t.Kind == Timestamp }

// String spells t as a job does.
func (t Type) String() string {
	switch t.Kind {
	case Decimal:
		return fmt.Sprintf("decimal(%d)", t.Scale)
	case List:
		return "list(" + t.Elem().String() + ")"
	default:
		return t.Kind.String()
	}
}

// TypeNames lists the spellings that ParseType reads, for messages.
var TypeNames = []string{"string", "int", "float", "decimal(2)", "bool", "date", "timestamp", "list(string)"}

const maxListDepth = 16

// ParseType reads a type as a job declares it.
func ParseType(text string) (Type, bool) {
	text = strings.TrimSpace(text)
	name, argument, hasArgument := strings.Cut(text, "(")
	if !hasArgument {
		for _, t := range []Type{BoolType, IntType, FloatType, StringType, DateType, TimestampType} {
			if text == t.String() {
				return t, true
			}
		}
		return Type{}, false
	}
	argument, closed := strings.CutSuffix(argument, ")")
	if !closed || strings.Count(argument, "(") > maxListDepth {
		return Type{}, false
	}
	switch strings.TrimSpace(name) {
	case "decimal":
		scale, err := strconv.Atoi(strings.TrimSpace(argument))
		return DecimalOf(scale), err == nil && scale >= 0 && scale <= ComputedDigits
	case "list":
		element, ok := ParseType(argument)
		return ListOf(element), ok
	}
	return Type{}, false
}

// InInts reports whether a vector of this type keeps its values in Ints.
func (t Type) InInts() bool {
	return t.Kind != Float && t.Kind != Decimal && t.Kind != String && t.Kind != List
}
