package compile

import (
	"regexp"
	"regexp/syntax"
	"slices"

	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

// checkExtracts refuses to order as text what a pattern such as (\d+) has taken from a string.
func (c *compiler) checkExtracts(l *lineage, uses []textUse) {
	extracts := l.tracer(extractedNumbers)
	for _, use := range uses {
		origins := extracts.trace(use.value).origins
		if i := slices.IndexFunc(origins, func(o *origin) bool { return o.input == nil }); i >= 0 {
			c.mistakes.Addf(use.pos, `%s gives the text of a number, which is %s, where "9" comes after "10"; put int(…) or float(…) around it, or string(…) if text is meant`,
				diag.Escape(diag.Shorten(origins[i].name())), use.verb)
		}
	}
}

// extractedNumbers is the rule in which a call that extracts numbers counts as a field, of no input.
func extractedNumbers(call *plan.Expr) ([]*plan.Expr, trail) {
	switch call.Name {
	case "string":
		return nil, trail{}
	case "extract", "extractAll":
		if pattern, _ := call.Args[1].TextValue(); extractsNumbers(pattern) {
			return nil, trail{origins: []*origin{{field: plan.Field{Column: plan.Column{Name: call.Source}}}}}
		}
	}
	return chosenArgs(call), trail{}
}

// extractsNumbers tries samples on a pattern's first group, or on the whole if it has none.
// The group must take numbers of different lengths, and no word, address or date.
func extractsNumbers(pattern string) bool {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return false
	}
	if group := firstGroup(tree); group != nil {
		tree = group
	}
	whole, err := regexp.Compile(`^(?:` + tree.String() + `)$`)
	if err != nil {
		return false
	}
	takes := whole.MatchString
	takesNumbers := takes("9") && takes("10") || takes("9.5") && takes("10.5") || takes("9.50") && takes("10.50")
	return takesNumbers && !slices.ContainsFunc([]string{"a", "A", "1a", "1A", "10.0.0.1", "2024-03-05", "2024/03/05", "09:05"}, takes)
}

func firstGroup(tree *syntax.Regexp) *syntax.Regexp {
	if tree.Op == syntax.OpCapture {
		return tree
	}
	for _, part := range tree.Sub {
		if group := firstGroup(part); group != nil {
			return group
		}
	}
	return nil
}
