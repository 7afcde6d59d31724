package compile

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/scalar"
	"mrspec/internal/plan"
)

// lineage says what each column of a plan takes its values from. A list counts as its elements.
type lineage struct {
	nodes   []*plan.Node
	roots   []*plan.Expr // every whole expression
	calls   []*plan.Expr // every call in them, once
	origins map[plan.ColumnID]*origin
	values  map[plan.ColumnID][]*plan.Expr
	lists   map[*plan.Expr]*plan.Expr // of each # of a lambda
}

// pickingAggregates give values of their first argument.
var pickingAggregates = []string{"min", "max", "first", "last", "minBy", "maxBy", "collect", "collectDistinct", "mode"}

func newLineage(origins map[plan.ColumnID]*origin, nodes []*plan.Node) *lineage {
	l := &lineage{nodes: nodes, origins: origins, values: map[plan.ColumnID][]*plan.Expr{}, lists: map[*plan.Expr]*plan.Expr{}}
	for _, node := range nodes {
		l.addOp(node.Op)
	}
	l.roots = slices.DeleteFunc(l.roots, func(e *plan.Expr) bool { return e == nil })
	seen := map[*plan.Expr]bool{}
	for _, root := range l.roots {
		l.addCalls(root, map[int]*plan.Expr{}, seen)
	}
	return l
}

func (l *lineage) addOp(op plan.Op) {
	switch op := op.(type) {
	case *plan.Compute:
		for _, a := range op.Assignments {
			l.define(a.Column, a.Expr)
		}
	case *plan.Explode:
		l.define(op.Element, op.List)
	case *plan.Filter:
		l.roots = append(l.roots, op.Condition)
	case *plan.Assert:
		l.roots = append(l.roots, op.Conditions()...)
	case *plan.Loop:
		for i, col := range op.Columns {
			l.define(col, plan.Ref(op.Given[0][i]))
			l.define(col, plan.Ref(op.Body.Outputs[0].Table.Columns[i]))
		}
	case *plan.Union:
		for _, sources := range op.Sources {
			for i, col := range op.Columns {
				l.define(col, plan.Ref(plan.Column{ID: sources[i], Type: col.Type}))
			}
		}
	case *plan.Join:
		l.roots = append(l.roots, op.Match)
		for i, col := range op.Key {
			l.define(col, plan.Ref(op.LeftKey[i]))
			// Only these joins have keys that the left side lacks.
			if op.Kind == plan.Right || op.Kind == plan.Full {
				l.define(col, plan.Ref(op.RightKey[i]))
			}
		}
	case *plan.Aggregate:
		for _, call := range op.Calls {
			l.addAggregate(call.Column, call)
		}
	case *plan.Sort:
		for _, w := range op.Windows {
			if w.Aggregate != nil {
				l.addAggregate(w.Column, w.Aggregate)
			} else if w.Arg != nil {
				l.define(w.Column, w.Arg)
			}
		}
	}
}

func (l *lineage) define(col plan.Column, e *plan.Expr) {
	l.values[col.ID] = append(l.values[col.ID], e)
	l.roots = append(l.roots, e)
}

func (l *lineage) addAggregate(result plan.Column, call *plan.AggregateCall) {
	l.roots = append(l.roots, call.Args...)
	if slices.Contains(pickingAggregates, call.Name) {
		l.define(result, call.Args[0])
	}
}

// addCalls visits e inside lambdas over these lists, by level.
func (l *lineage) addCalls(e *plan.Expr, lists map[int]*plan.Expr, seen map[*plan.Expr]bool) {
	if seen[e] {
		return
	}
	seen[e] = true
	if e.Kind == plan.Element && e.Name == "#" {
		l.lists[e] = lists[e.Level]
	}
	for _, arg := range e.Args {
		if arg.Kind != plan.Lambda {
			l.addCalls(arg, lists, seen)
			continue
		}
		outer := lists[arg.Level]
		lists[arg.Level] = e.Args[0]
		l.addCalls(arg, lists, seen)
		lists[arg.Level] = outer
	}
	if e.Kind == plan.Call {
		l.calls = append(l.calls, e)
	}
}

// trail is where the values of an expression come from.
type trail struct {
	origins []*origin
	foreign bool // some of them come from no input's column
	edited  bool // a function on the way has changed them, in a sense that its rule decides
	printed bool // some of them are fractions that the job has turned into text, with a point
}

func (t *trail) merge(other trail) {
	for _, o := range other.origins {
		if !slices.Contains(t.origins, o) {
			t.origins = append(t.origins, o)
		}
	}
	t.foreign, t.edited, t.printed = t.foreign || other.foreign, t.edited || other.edited, t.printed || other.printed
}

// passRule returns the arguments whose values a call hands on, and what the call itself adds to their trail.
type passRule func(call *plan.Expr) (args []*plan.Expr, own trail)

// tracer follows values back through the calls that a rule lets them pass.
type tracer struct {
	lineage *lineage
	rule    passRule
	known   map[*plan.Expr]trail
}

func (l *lineage) tracer(rule passRule) *tracer { return &tracer{l, rule, map[*plan.Expr]trail{}} }

func (t *tracer) trace(e *plan.Expr) trail {
	if found, ok := t.known[e]; ok {
		return found
	}
	sources, found := t.step(e)
	t.known[e] = found // for a loop's column leads back to itself
	for _, source := range sources {
		found.merge(t.trace(source))
	}
	t.known[e] = found
	return found
}

// step goes one step back from e.
func (t *tracer) step(e *plan.Expr) (sources []*plan.Expr, own trail) {
	l := t.lineage
	switch {
	case e.Kind == plan.ColumnRef && l.values[e.Column] != nil:
		return l.values[e.Column], trail{}
	case e.Kind == plan.ColumnRef && l.origins[e.Column] != nil:
		return nil, trail{origins: []*origin{l.origins[e.Column]}}
	case e.Kind == plan.Literal && e.Value.IsNull(0):
		return nil, trail{}
	case e.Kind == plan.Lambda:
		return e.Args, trail{}
	case l.lists[e] != nil:
		return []*plan.Expr{l.lists[e]}, trail{}
	case e.Kind == plan.Call:
		return t.rule(e)
	default:
		return nil, trail{foreign: true}
	}
}

// chosenArgs returns the arguments among whose values a call chooses, without changing any.
func chosenArgs(call *plan.Expr) []*plan.Expr {
	switch call.Name {
	case "??", "try", "greatest", "least", "concat", scalar.ListLiteral:
		return call.Args
	case scalar.Conditional, "map":
		return call.Args[1:]
	case "string":
		if call.Args[0].Type == column.StringType {
			return call.Args
		}
	case scalar.Index, scalar.Slice, "get", "take", "sort", "uniq", "reverse", "filter":
		if call.Args[0].Type.Kind == column.List {
			return call.Args[:1]
		}
	}
	return nil
}

// sameCells is the rule for values that are still a column's cells, though perhaps tidied.
func sameCells(call *plan.Expr) ([]*plan.Expr, trail) {
	switch call.Name {
	case "lower", "upper":
		return call.Args, trail{}
	case "trim", "trimPrefix", "trimSuffix", "replace":
		return call.Args[:1], trail{edited: true}
	}
	args := chosenArgs(call)
	return args, trail{foreign: args == nil}
}

// leafKind returns the kind of t, or of the innermost elements of a list.
func leafKind(t column.Type) column.Kind {
	for t.Kind == column.List {
		t = t.Elem()
	}
	return t.Kind
}
