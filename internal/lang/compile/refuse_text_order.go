package compile

import (
	"context"
	"fmt"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/cell"
	"mrspec/internal/io/input"
	"mrspec/internal/plan"
)

// textUse is a place whose result is wrong if a string stands for a number or a date.
type textUse struct {
	value *plan.Expr
	pos   diag.Pos
	verb  string // ends "it is …"
}

const orderedAsText, addedAsText = "ordered as text", "added as text"

// noteOrdered notes a value that order, sort or an aggregate puts in order.
func (c *compiler) noteOrdered(e *plan.Expr, pos diag.Pos) {
	c.ordered = append(c.ordered, textUse{e, pos, orderedAsText})
}

// textCheck refuses undeclared columns of numbers or dates where they are taken as text.
type textCheck struct {
	c       *compiler
	cells   *tracer
	parts   *tracer // also follows the texts that are joined into one
	tallies map[*origin]*tally
}

func (c *compiler) checkTextOrder(ctx context.Context, l *lineage) {
	k := &textCheck{c: c, cells: l.tracer(sameCells), parts: l.tracer(joinedCells), tallies: map[*origin]*tally{}}
	uses := slices.Concat(c.ordered, c.keyOrders(l, k.cells))
	var sums []*plan.Expr
	for _, call := range l.calls {
		switch call.Name {
		case "<", "<=", ">", ">=", "greatest", "least":
			for _, arg := range call.Args {
				uses = append(uses, textUse{arg, call.Pos, "compared as text"})
			}
		case "sort":
			uses = append(uses, textUse{call.Args[0], call.Pos, orderedAsText})
		case "+":
			if k.mayBeNumber(call.Args[0]) && k.mayBeNumber(call.Args[1]) {
				sums = append(sums, call)
			}
		}
	}
	var values []*plan.Expr
	for _, use := range uses {
		values = append(values, use.value)
	}
	for _, sum := range sums {
		values = append(values, sum.Args...)
	}
	k.count(ctx, undeclaredIn(k.parts, values...))
	for _, use := range uses {
		k.checkOrder(use)
	}
	c.checkExtracts(l, uses)
	for _, sum := range sums {
		k.checkSum(sum)
	}
}

// undeclared returns the undeclared columns whose cells the expressions may give.
func (k *textCheck) undeclared(exprs ...*plan.Expr) []*origin { return undeclaredIn(k.cells, exprs...) }

// joinedCells is the rule for texts that have cells as their parts, as day + " " + time has.
func joinedCells(call *plan.Expr) ([]*plan.Expr, trail) {
	switch {
	case call.Name == "+" && call.Type == column.StringType:
		return call.Args, trail{}
	case call.Name == "join":
		return call.Args[:1], trail{}
	default:
		return sameCells(call)
	}
}

func undeclaredIn(cells *tracer, exprs ...*plan.Expr) []*origin {
	var all trail
	for _, e := range exprs {
		if leafKind(e.Type) == column.String {
			all.merge(cells.trace(e))
		}
	}
	return slices.DeleteFunc(all.origins, func(o *origin) bool { return !o.undeclared })
}

// mayBeNumber is false for the "-" of year + "-" + month, which shows that text is meant.
func (k *textCheck) mayBeNumber(e *plan.Expr) bool {
	if text, ok := e.TextValue(); ok {
		return cell.LikenessOf([]byte(text)) == cell.LikeNumber && cell.HasDigit([]byte(text[len(text)-1:]))
	}
	return len(k.undeclared(e)) > 0
}

// count tallies the first cells of the columns, with one look at each input.
func (k *textCheck) count(ctx context.Context, origins []*origin) {
	var inputs []*originInput
	byInput := map[*originInput][]*origin{}
	for _, o := range origins {
		k.tallies[o] = newTally()
		switch {
		case o.input.traitsOf(ctx).Typed(o.field):
			k.tallies[o].isText = true
		case o.input.isWritten:
			for _, text := range o.written {
				k.tallies[o].add([]byte(text))
			}
		default:
			if byInput[o.input] == nil {
				inputs = append(inputs, o.input)
			}
			byInput[o.input] = append(byInput[o.input], o)
		}
	}
	for _, in := range inputs {
		origins := byInput[in]
		want := collect(origins, func(o *origin) plan.Column { return o.field.Column })
		input.Glance(ctx, in.Input, want, func(batch *column.Batch) (enough bool) {
			enough = true
			for i, o := range origins {
				k.tallies[o].addAll(batch.Columns[i])
				enough = enough && k.tallies[o].isFull()
			}
			return enough
		})
	}
}

func (k *textCheck) checkOrder(use textUse) {
	whole := k.undeclared(use.value)
	for _, o := range undeclaredIn(k.parts, use.value) {
		t := k.tallies[o]
		switch digits := t.codeDigits(); {
		case !slices.Contains(whole, o):
			// A number in a longer text is often an id, whose order means nothing.
			if t.likeness() == cell.LikeDate || t.likeness() == cell.LikeClock {
				k.refuse(o, use)
			}
		case digits > 0:
			o.watch(use, digits)
		case t.likeness() == cell.LikeNothing:
			o.watch(use, 0)
		case t.likeness() != cell.LikeText:
			k.refuse(o, use)
		}
	}
}

// checkSum refuses a + b unless one of them is text, as in name + id.
func (k *textCheck) checkSum(sum *plan.Expr) {
	use := textUse{sum, sum.Pos, addedAsText}
	unsettled := false
	for _, arg := range sum.Args {
		if arg.Kind == plan.Literal {
			continue
		}
		origins := k.undeclared(arg)
		if slices.ContainsFunc(origins, k.holdsValues) {
			continue
		}
		if !slices.ContainsFunc(origins, func(o *origin) bool { return k.tallies[o].isEmpty() }) {
			return
		}
		unsettled = true
	}
	for _, o := range k.undeclared(sum.Args...) {
		if unsettled && k.tallies[o].isEmpty() {
			o.watch(use, 0)
		} else if !unsettled && k.holdsValues(o) {
			k.refuse(o, use)
		}
	}
}

func (k *textCheck) holdsValues(o *origin) bool {
	likeness := k.tallies[o].likeness()
	return likeness == cell.LikeNumber || likeness == cell.LikeDate
}

func (k *textCheck) refuse(o *origin, use textUse) {
	t := k.tallies[o]
	what, harm := "numbers", `"9" comes after "10"`
	switch t.likeness() {
	case cell.LikeDate:
		what, harm = "dates", "they are not in the order of time"
	case cell.LikeClock:
		what, harm = "times", `"9:05" comes after "10:30"`
	}
	if use.verb == addedAsText {
		harm = `"5" + "1" is "51"`
	}
	k.c.mistakes.Addf(use.pos, "%s holds %s such as %s but has no type, so it is %s, where %s; %s%s; if text is meant, declare it a string",
		diag.Quote(o.name()), what, diag.Quote(t.example()), use.verb, harm, o.declaration(t.suggestedType()), t.advice())
}

// watch leaves to the run what the column's first cells could not settle.
func (o *origin) watch(use textUse, codeDigits int) {
	if o.input.isWritten {
		return // all its cells have been seen
	}
	i := slices.IndexFunc(o.input.Fields, func(f plan.Field) bool { return f.Column.ID == o.field.Column.ID })
	if o.input.Fields[i].Watch != nil {
		return
	}
	o.input.Fields[i].Watch = &plan.Watch{CodeDigits: codeDigits, Reason: fmt.Sprintf(
		"but the column has no type, so at line %d of the job it is %s; %s, or another type; if text is meant, declare it a string",
		use.pos.Line, use.verb, o.declaration("float"))}
}
