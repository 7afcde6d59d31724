package compile

import (
	"context"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/input"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

// CursorName is the name that an editor writes into a job, to learn which columns it could write there.
const CursorName = "ǂ"

// Editor gathers what the compiler knows of a job, also of one that has mistakes.
type Editor struct {
	// Describe takes the place of input.Describe.
	Describe func(context.Context, *plan.Input) (*input.Description, error)
	// NamesOnly ends the compilation after the steps, without a plan, and before the checks that look at rows.
	NamesOnly bool

	AtCursor []KnownColumn
	Tables   map[diag.Pos][]KnownColumn // of inputs and steps, by the place of their names
	Types    map[diag.Pos]column.Type   // of whole expressions
	Unseen   map[*job.Input]error       // the inputs whose files could not be looked at

	steps   []*stepInProgress
	columns map[*table][]KnownColumn
	probed  bool
}

// KnownColumn is a column, and where the job first names it. For one that only a file names, that is its input.
type KnownColumn struct {
	Name, Tag string
	Alias     string // the plain spelling that it also answers to, if any
	NeedsTag  bool
	Type      string // empty after a mistake
	Pos       diag.Pos
}

type stepInProgress struct {
	spec    *job.Step
	sources []namedTable
}

type namedTable struct {
	name string
	*table
}

// NewEditor returns an editor for one compilation.
func NewEditor() *Editor {
	return &Editor{
		Describe: input.Describe, Tables: map[diag.Pos][]KnownColumn{}, Types: map[diag.Pos]column.Type{},
		Unseen: map[*job.Input]error{}, columns: map[*table][]KnownColumn{},
	}
}

func (c *compiler) describe(ctx context.Context, in *plan.Input) (*input.Description, error) {
	if e := c.options.Editor; e != nil {
		return e.Describe(ctx, in)
	}
	return input.Describe(ctx, in)
}

func (c *compiler) known(f field, pos diag.Pos) KnownColumn {
	k := KnownColumn{Name: f.name, Tag: f.tag, Pos: pos}
	if e := c.valueOf(f); e.Kind != plan.Invalid {
		k.Type = e.Type.String()
	}
	return k
}

func (c *compiler) showInput(spec *job.Input, t *table) {
	e := c.options.Editor
	if e == nil {
		return
	}
	if t.failure != nil {
		e.Unseen[spec] = t.failure
	}
	declared := map[string]diag.Pos{}
	for _, f := range spec.Fields {
		declared[f.Column.Name] = f.Pos
	}
	e.columns[t] = collect(visible(t.fields), func(f field) KnownColumn {
		if pos, ok := declared[f.name]; ok {
			return c.known(f, pos)
		}
		return c.known(f, spec.Pos)
	})
	e.Tables[spec.Pos] = e.columns[t]
}

// showingStep compiles a step.
func (c *compiler) showingStep(spec *job.Step, compile func(*job.Step) *table) *table {
	e := c.options.Editor
	if e == nil {
		return compile(spec)
	}
	e.steps = append(e.steps, &stepInProgress{spec: spec})
	t := compile(spec)
	e.columns[t] = collect(t.fields, func(f field) KnownColumn { return c.known(f, e.origin(f, spec.Name.Pos, diag.Pos{})) })
	e.Tables[spec.Name.Pos], e.steps = e.columns[t], e.steps[:len(e.steps)-1]
	return t
}

func (c *compiler) showRead(name job.Name, t *table) {
	if e := c.options.Editor; e != nil && len(e.steps) > 0 {
		step := e.steps[len(e.steps)-1]
		step.sources = append(step.sources, namedTable{name.Text, t})
	}
}

func (c *compiler) showType(text *job.Expr, typed *plan.Expr) {
	if e := c.options.Editor; e != nil && typed.Kind != plan.Invalid {
		e.Types[text.Pos] = typed.Type
	}
}

// showScope lists the columns in reach, if ref is the cursor.
func (c *compiler) showScope(in namespace, ref reference) {
	e := c.options.Editor
	if e == nil || ref.name != CursorName || e.probed || len(e.steps) == 0 {
		return
	}
	e.probed = true
	step := e.steps[len(e.steps)-1]
	var lets []field
	for _, m := range step.spec.Maps {
		for _, l := range m.Lookups {
			in.find(reference{qualifier: l.Name.Text}) // which joins it, if it waits for its first use
		}
		for _, let := range m.Let {
			if found := in.find(reference{name: let.Name.Text}); len(found) == 1 && !slices.ContainsFunc(lets, named(let.Name.Text)) {
				lets = append(lets, found[0])
			}
		}
	}
	others := slices.DeleteFunc(slices.Clone(in.current().fields), func(f field) bool { return !f.qualified && slices.ContainsFunc(lets, named(f.name)) })
	fields := slices.Concat(others, lets)
	spellings := map[string]int{}
	for _, f := range fields {
		spellings[PlainSpelling(f.name)]++
	}
	e.AtCursor = collect(fields, func(f field) KnownColumn {
		k, plain := c.known(f, e.origin(f, diag.Pos{}, ref.pos)), PlainSpelling(f.name)
		if f.qualified || f.shadowed || spellings[plain] > 1 {
			found := in.find(reference{name: f.name})
			k.NeedsTag = len(found) != 1 || found[0].tag != f.tag
		}
		if spellings[plain] == 1 && plain != f.name && isIdentifier(plain) && (!f.hidden || f.spare) {
			k.Alias = plain
		}
		return k
	})
}

// origin returns where a field got its name: in the step, before the cursor if there is one, or else in what the step reads.
func (e *Editor) origin(f field, otherwise, cursor diag.Pos) diag.Pos {
	step := e.steps[len(e.steps)-1]
	var entries []job.Column
	from := f.tag
	for _, m := range step.spec.Maps {
		if m.Tag.Text == f.tag && f.tag != "" {
			from = m.From.Text
		}
		for _, l := range m.Lookups {
			if l.Name.Text == f.tag {
				from = l.From.Text
			}
		}
		entries = slices.Concat(entries, m.Let, m.Explode, m.Key, m.Value)
	}
	if r := step.spec.Reduce; r != nil {
		entries = slices.Concat(entries, r.Aggregate, r.Window, r.Select)
	}
	for _, entry := range slices.Backward(entries) {
		if entry.Name.Text == f.name && entry.Expr != nil && !f.qualified && (cursor.Source == nil || isAbove(entry, cursor)) {
			return entry.Name.Pos
		}
	}
	var sources []namedTable
	for _, outer := range slices.Backward(e.steps) { // within a loop, a column may come from its start
		sources = append(sources, outer.sources...)
	}
	for _, tagged := range []bool{true, false} {
		for _, source := range sources {
			columns := e.columns[source.table]
			if i := slices.IndexFunc(columns, func(k KnownColumn) bool { return k.Name == f.name }); i >= 0 && tagged == (source.name == from) {
				return columns[i].Pos
			}
		}
	}
	return otherwise
}

// isAbove reports whether an entry ends before the cursor's own expression starts.
func isAbove(entry job.Column, cursor diag.Pos) bool {
	at := entry.Expr.Pos
	return at.Line < cursor.Line || at.Line == cursor.Line && at.Column+at.Width <= cursor.Column
}
