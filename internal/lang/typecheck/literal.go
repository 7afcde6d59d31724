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
	switch n := n.(type) {
	case *ast.BoolNode:
		return c.placed(n, plan.Bool(n.Value))
	case *ast.IntegerNode:
		return c.placed(n, plan.Int(int64(n.Value)))
	case *ast.FloatNode:
		return c.placed(n, plan.Constant(fraction(c.source(c.extents[n]), n.Value)))
	case *ast.StringNode:
		if !utf8.ValidString(n.Value) {
			return c.refuse(c.place(n), `this string is not valid UTF-8; write a character as itself or as \u00ff`)
		}
		return c.placed(n, plan.Text(n.Value))
	default:
		return c.placed(n, plan.NullOf(column.NullType))
	}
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
