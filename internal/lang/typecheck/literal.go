package typecheck

import (
	"math/big"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"

	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

func (c checker) literal(n ast.Node) *plan.Expr {
	var value *column.Vector
	switch n := n.(type) {
	case *ast.BoolNode:
		value = column.NewVector(column.BoolType)
		value.AppendBool(n.Value)
	case *ast.IntegerNode:
		return c.placed(n, intLiteral(int64(n.Value)))
	case *ast.FloatNode:
		value = fraction(c.source(c.extents[n]), n.Value)
	case *ast.StringNode:
		if !utf8.ValidString(n.Value) {
			return c.refuse(c.place(n), `this string is not valid UTF-8; write a character as itself or as \u00ff`)
		}
		value = column.NewVector(column.StringType)
		value.AppendString(n.Value)
	default:
		return c.placed(n, plan.NullOf(column.NullType))
	}
	return c.placed(n, plan.Constant(value))
}

func intLiteral(x int64) *plan.Expr {
	value := column.NewVector(column.IntType)
	value.AppendInt(x)
	return plan.Constant(value)
}

// fraction reads 1.50 as a decimal with the digits as written. With an exponent or too many digits it is a float.
func fraction(text string, rounded float64) *column.Vector {
	whole, after, _ := strings.Cut(strings.ReplaceAll(text, "_", ""), ".")
	if len(after) <= column.ComputedDigits {
		if digits, ok := new(big.Int).SetString(whole+after, 10); ok {
			if exact, fits := column.DecimalFromBig(digits); fits {
				value := column.NewVector(column.DecimalOf(len(after)))
				value.AppendDecimal(exact)
				return value
			}
		}
	}
	value := column.NewVector(column.FloatType)
	value.AppendFloat(rounded)
	return value
}
