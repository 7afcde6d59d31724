package compile

import (
	"context"
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

// checkEmptyTests refuses a test for "" of cells that are null when empty.
func (c *compiler) checkEmptyTests(ctx context.Context, l *lineage) {
	cells := l.tracer(sameCells)
	guarded, filters := guardedTests(l, cells), filteringTerms(l)
	for _, call := range l.calls {
		value, isEmpty := emptyTest(call)
		if value == nil || guarded[call] || filters[call] && !isEmpty {
			continue
		}
		// Trimming does make "" of a cell of spaces, but a test for that still misses the empty cells.
		trimmed := isEmpty && isPlainTrim(value)
		if trimmed {
			value = value.Args[0]
		}
		from := cells.trace(value)
		keepsEmpty := func(o *origin) bool { return !o.input.traitsOf(ctx).EmptyIsNull && !slices.Contains(o.input.Nulls, "") }
		if from.foreign || from.edited || len(from.origins) == 0 || slices.ContainsFunc(from.origins, keepsEmpty) {
			continue
		}
		fix := "!= nil"
		if trimmed {
			fix = `trim(x ?? "") == ""`
		} else if isEmpty {
			fix = "== nil"
		}
		c.mistakes.Addf(call.Pos, `an empty cell of %s is null, never ""; write %s`, diag.Quote(from.origins[0].name()), fix)
	}
}

func isPlainTrim(e *plan.Expr) bool {
	return e.Kind == plan.Call && e.Name == "trim" && len(e.Args) == 1
}

// guardedTests returns the tests for "" that stand beside one for null, as in x == nil || x == "", and so do no harm.
func guardedTests(l *lineage, cells *tracer) map[*plan.Expr]bool {
	guarded := map[*plan.Expr]bool{}
	for _, call := range l.calls {
		if call.Name != "||" && call.Name != "&&" {
			continue
		}
		terms := termsOf(call, call.Name, map[*plan.Expr]bool{})
		var tested trail
		for _, term := range terms {
			if term.Name == "== nil" || term.Name == "!= nil" {
				tested.merge(cells.trace(term.Args[0]))
			}
		}
		for _, term := range terms {
			value, _ := emptyTest(term)
			if value != nil && slices.ContainsFunc(cells.trace(value).origins, func(o *origin) bool { return slices.Contains(tested.origins, o) }) {
				guarded[term] = true
			}
		}
	}
	return guarded
}

// filteringTerms returns the conditions whose only use is to drop rows, for which null is as good as false.
// So `where: x != ""` does what it says.
func filteringTerms(l *lineage) map[*plan.Expr]bool {
	uses := map[*plan.Expr]int{}
	for _, root := range l.roots {
		uses[root]++
	}
	for _, call := range l.calls {
		for _, arg := range call.Args {
			uses[arg]++
		}
	}
	terms := map[*plan.Expr]bool{}
	var add func(*plan.Expr)
	add = func(e *plan.Expr) {
		terms[e] = uses[e] == 1
		if terms[e] && e.Kind == plan.Call && (e.Name == "&&" || e.Name == "||") {
			add(e.Args[0])
			add(e.Args[1])
		}
	}
	for _, node := range l.nodes {
		if filter, ok := node.Op.(*plan.Filter); ok {
			add(filter.Condition)
		}
	}
	return terms
}

// termsOf returns the calls that a chain of one operator joins, without any ! before them.
func termsOf(e *plan.Expr, operator string, seen map[*plan.Expr]bool) []*plan.Expr {
	if e.Kind != plan.Call || seen[e] {
		return nil
	}
	seen[e] = true
	if e.Name != operator && e.Name != "!" {
		return []*plan.Expr{e}
	}
	var terms []*plan.Expr
	for _, arg := range e.Args {
		terms = append(terms, termsOf(arg, operator, seen)...)
	}
	return terms
}

// Comparisons of a length that ask whether a text is empty, and the answer that makes each true.
var lengthTests = map[string]bool{"== 0": true, "<= 0": true, "< 1": true, "!= 0": false, "> 0": false, ">= 1": false}

var mirrored = map[string]string{"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

var emptyPatterns = []string{`^$`, `^\s*$`, `^ *$`, `\A\z`}

// emptyTest returns the text that a call tests for being "", or nil, and whether the call is true for "".
func emptyTest(call *plan.Expr) (value *plan.Expr, isEmpty bool) {
	if len(call.Args) != 2 {
		return nil, false
	}
	operator, value, constant := call.Name, call.Args[0], call.Args[1]
	if value.Kind == plan.Literal && mirrored[operator] != "" {
		operator, value, constant = mirrored[operator], constant, value
	}
	// A param that happens to be "" is no mistake in the job.
	if !constant.IsValue() || strings.Contains(constant.Source, "params") {
		return nil, false
	}
	text := column.Text(constant.Value, 0)
	switch {
	case value.Kind == plan.Call && value.Name == "len" && value.Args[0].Type == column.StringType:
		if isEmpty, found := lengthTests[operator+" "+text]; found {
			return value.Args[0], isEmpty
		}
	case value.Type != column.StringType:
	case text == "" && (operator == "==" || operator == "<="),
		operator == "in" && holdsEmpty(constant.Value),
		operator == "matches" && slices.Contains(emptyPatterns, text):
		return value, true
	case text == "" && (operator == "!=" || operator == ">"):
		return value, false
	}
	return nil, false
}

// holdsEmpty reports whether a constant list of strings has "".
func holdsEmpty(list *column.Vector) bool {
	for i := int(list.Spans[0].Start); i < int(list.Spans[0].End); i++ {
		if !list.Elems.IsNull(i) && len(list.Elems.Bytes(i)) == 0 {
			return true
		}
	}
	return false
}
