package compile

import (
	"cmp"
	"fmt"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/base/lazy"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

// use is a place where an expression names an undeclared column.
type use struct {
	*origin
	pos diag.Pos
}

// undeclaredColumn returns the undeclared column whose cells e gives unchanged, or nil.
func (c *compiler) undeclaredColumn(e *plan.Expr) *origin {
	if o := c.origins[e.Column]; e.Kind == plan.ColumnRef && o != nil && o.undeclared {
		return o
	}
	return nil
}

func (c *compiler) noteUse(e *plan.Expr, pos diag.Pos) {
	if o := c.undeclaredColumn(e); o != nil {
		c.uses = append(c.uses, use{o, pos})
	}
}

func (o *origin) hint(t string) string {
	return fmt.Sprintf("; %s is a string until its type is declared: %s", diag.Quote(o.name()), o.declaration(t))
}

// declareHint ends a message about e, which should have been of type want.
func (c *compiler) declareHint(e *plan.Expr, want column.Type) string {
	if o := c.undeclaredColumn(e); o != nil {
		return o.hint(want.String())
	}
	return ""
}

var typeWord = lazy.Pattern(`\b(?:int|float|decimal|number|(date|timestamp|bool))s?\b`)

// meantAsText reports whether an expression with this mistake looks like plain text, such as n/a, not known or 12:30.
func meantAsText(source, message string) bool {
	if strings.ContainsAny(source, "'\"`()[]<>=&|?*+") {
		return false
	}
	return strings.HasPrefix(message, "unexpected ") ||
		strings.HasPrefix(message, "unknown column ") && !strings.Contains(source, " ")
}

// addHints adds to the mistakes in an expression the likely causes that lie outside it.
func (c *compiler) addHints(text *job.Expr, mistakes diag.List, uses []use) {
	quoted := text.Style == job.SingleQuoted || text.Style == job.DoubleQuoted
	for i, m := range mistakes {
		if quoted && meantAsText(text.Text, m.Message) {
			mistakes[i].Message += fmt.Sprintf(" (YAML takes the quotes away: for a text, quote it twice, as in '%s')", diag.Quote(text.Text))
			continue
		}
		wanted := typeWord().FindStringSubmatch(m.Message)
		if wanted == nil || !strings.Contains(m.Message, "string") || strings.Contains(m.Message, "until its type is declared") {
			continue
		}
		if u, ok := culprit(m.Pos, uses); ok {
			problem, _, _ := strings.Cut(m.Message, "; declare") // advice that names no input
			mistakes[i].Message = problem + u.hint(cmp.Or(wanted[1], "float"))
		}
	}
}

// culprit picks the use that a type mistake at pos is most likely about: one inside it, or else the nearest.
func culprit(pos diag.Pos, uses []use) (nearest use, found bool) {
	const adjacent = 3 // an operator's place ends a space or two from its operands
	least := adjacent + 1
	for _, u := range uses {
		distance := max(pos.Column-u.pos.Column-u.pos.Width, u.pos.Column-pos.Column-pos.Width, 0)
		if u.pos.Line == pos.Line && distance < least {
			nearest, least, found = u, distance, true
		}
	}
	return nearest, found
}
