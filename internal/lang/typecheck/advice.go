package typecheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"mrspec/internal/base/advice"
	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

// advice ends the message about an unknown function.
func (c checker) advice(name string) string {
	var own []string
	if c.defined != nil {
		own = c.defined.Names()
	}
	return advice.Function(name, own, c.scope.Functions.Names())
}

// adviseQuotes adds to the mistakes about unknown columns that stand where a text would, as in region == West.
func (c checker) adviseQuotes(operator string, n *ast.BinaryNode) {
	if !slices.Contains([]string{"==", "!=", "<", "<=", ">", ">=", "in", "contains", "startsWith", "endsWith", "matches", "??"}, operator) {
		return
	}
	for _, sides := range [][2]ast.Node{{n.Left, n.Right}, {n.Right, n.Left}} {
		// A name before a constant text is a column, misspelled.
		if text := c.check(sides[0]); text.Type != column.StringType || text.Kind == plan.Literal {
			continue
		}
		words := []ast.Node{sides[1]}
		if list, ok := sides[1].(*ast.ArrayNode); ok {
			words = list.Nodes
		}
		for _, word := range words {
			c.offerQuotes(word)
		}
	}
}

// adviseQuotedBranches does so for n > 3 ? big : small.
func (c checker) adviseQuotedBranches(n *ast.ConditionalNode) {
	for _, branches := range [][2]ast.Node{{n.Exp1, n.Exp2}, {n.Exp2, n.Exp1}} {
		if other := c.check(branches[0]); other.Kind == plan.Invalid || other.Type == column.StringType {
			c.offerQuotes(branches[1])
		}
	}
}

func (c checker) offerQuotes(word ast.Node) {
	name, ok := word.(*ast.IdentifierNode)
	for i, m := range *c.mistakes {
		if ok && m.Pos == c.place(word) && strings.HasPrefix(m.Message, "unknown column") && !strings.HasSuffix(m.Message, " nil") {
			problem, choices, _ := strings.Cut(m.Message, "; ")
			if !strings.HasPrefix(choices, "if it is a text") {
				(*c.mistakes)[i].Message = fmt.Sprintf("%s; if it is a text, write %s with its quotes; otherwise, %s", problem, diag.Quote(name.Value), choices)
			}
		}
	}
}
