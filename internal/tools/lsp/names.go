package lsp

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"mrspec/internal/base/diag"
	"mrspec/internal/expr/env"
	"mrspec/internal/lang/compile"
	"mrspec/internal/lang/job"
)

// name is something that can be written at the cursor. Completion lists these, and hover and go to definition pick one.
type name struct {
	label       string
	kind        int
	insert      string // if not the label
	detail, doc string
	pos         diag.Pos // of its definition, if it has one
}

// place finds the names for one cursor.
type place struct {
	*cursor
	server *server
	job    *job.Job // never nil, once compiled
	editor *compile.Editor
	asks   bool // about the name that stands there, rather than for one
}

// compileWith compiles the job with other text at the cursor, or with "" as it is.
func (p *place) compileWith(text string) {
	p.job, p.editor = p.server.mended(p.cursor, p.replacing(text)), compile.NewEditor()
	p.editor.NamesOnly = true
	if p.job == nil {
		p.job = &job.Job{}
		return
	}
	_, _ = p.server.compile(p.job, p.editor) // the mark alone is a mistake
}

// names returns what may stand at the cursor, and the text that it would replace.
func (p *place) names() ([]name, stretch) {
	whole := p.whole()
	before := p.textOf(stretch{whole.start, p.offset})
	switch startsKey := p.onKey || p.node.kind == word; {
	case p.inExpression():
		r := p.reference()
		if p.node.kind == item && p.textOf(r.stretch) == p.textOf(whole) { // as under assert, where a key may follow too
			return append(p.inScope(r), p.keys()...), r.stretch
		}
		return p.inScope(r), r.stretch
	case !p.onKey && strings.LastIndex(before, "${") > strings.LastIndex(before, "}"):
		p.compileWith(mark)
		return p.params(), p.nameAround(p.offset)
	case !startsKey && p.under(1, "include"):
		return p.includes(), whole
	case !p.onKey && p.under(1, "from", "start", "while"), startsKey && p.under(1, "sheets", "given", "expect"):
		p.compileWith(p.placeholder())
		return p.tables(), whole
	case p.within("outputs") && (!p.onKey && p.under(1, "partition_by", "columns", "values", "x", "y") || startsKey && p.under(1, "formats")):
		p.compileWith(p.placeholder())
		return bareColumns(p.outputColumns()), whole
	case p.within("steps") && !p.onKey && p.under(1, "key", "value", "select", "drop", "unique", "except", "columns"):
		p.compileWith(mark)
		return bareColumns(p.editor.AtCursor), whole
	}
	return append(p.keys(), p.values()...), whole
}

// placeholder keeps YAML whole where the name at the cursor is not needed.
func (p *place) placeholder() string {
	switch {
	case p.node.kind == word && !p.under(1, "from", "start", "while", "y", "partition_by"):
		return mark + ": {}"
	case p.asks: // an included step is compiled only if it is read
		return ""
	}
	return mark
}

func (p *place) keys() (names []name) {
	holder := p.node.parent
	switch {
	case p.node.kind == item:
		holder = p.node
	case p.node.kind == entry && !p.onKey:
		return nil
	}
	for _, form := range formsOf(holder) {
		for _, key := range slices.Sorted(maps.Keys(form.Properties)) {
			n := name{label: key, kind: kindKey, doc: form.Properties[key].Description}
			if !p.onKey {
				n.insert = key + ": "
			}
			if holder.child(key) == nil {
				names = append(names, n)
			}
		}
	}
	return names
}

func (p *place) values() (names []name) {
	if p.onKey {
		return nil
	}
	for _, form := range formsOf(p.node) {
		values := slices.Concat(form.Enum, form.Examples)
		if slices.Equal(form.Type, []string{"boolean"}) {
			values = []string{"true", "false"}
		}
		for _, value := range values {
			names = append(names, name{label: value, kind: kindValue})
		}
	}
	return names
}

// includes has the file that is named, to go to it.
func (p *place) includes() []name {
	written := p.textOf(p.whole())
	path := written
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(p.document.path), path)
	}
	if _, err := p.server.readFile(path); err != nil {
		return nil
	}
	return []name{{label: written, kind: kindFile, doc: path, pos: diag.Pos{Source: &diag.Source{Name: path}, Line: 1, Column: 1}}}
}

// posOf returns the place of an entry's key in the document.
func (p *place) posOf(n *node) diag.Pos {
	key, text := p.unmarked(n.key), p.document.text
	start := strings.LastIndexAny(text[:key.start], "\n\u0085\u2028\u2029")
	lines := 1 + len(slices.DeleteFunc([]rune(text[:key.start]), func(c rune) bool { return !strings.ContainsRune("\n\u0085\u2028\u2029", c) }))
	column := len([]rune(text[max(start, 0):key.start]))
	if start < 0 {
		column++
	}
	return diag.Pos{Source: &diag.Source{Name: p.document.path, Text: text}, Line: lines, Column: column, Width: len([]rune(p.textOf(key)))}
}

func samePlace(a, b diag.Pos) bool {
	return a.Line == b.Line && a.Column == b.Column && a.Source != nil && b.Source != nil && a.Source.Name == b.Source.Name
}

// table returns an input or a step, with its columns if they are known.
func (p *place) table(label, what string, pos diag.Pos) name {
	var lines []string
	for _, c := range p.columnsAt(pos) {
		lines = append(lines, c.Name+": "+cmp.Or(c.Type, "?"))
	}
	return name{label: label, kind: kindTable, detail: what, doc: strings.Join(lines, "\n"), pos: pos}
}

func (p *place) columnsAt(pos diag.Pos) []compile.KnownColumn {
	for at, columns := range p.editor.Tables {
		if samePlace(at, pos) {
			return columns
		}
	}
	return nil
}

// tables returns the inputs and the steps that can be read here, the nearest first.
func (p *place) tables() (names []name) {
	lists := []*node{p.root.child("steps")}
	for i, n := range p.path {
		if p.keywords[i] == "loop" && !p.under(1, "start") {
			lists = append(lists, n.child("steps"))
		}
	}
	for depth, steps := range slices.Backward(lists) {
		if steps == nil {
			continue
		}
		earlier := steps.children
		if own := slices.IndexFunc(earlier, func(step *node) bool { return slices.Contains(p.path, step) }); own >= 0 && depth < len(lists)-1 {
			earlier = earlier[:own+1] // within a loop, its name is the last round's result
		} else if own >= 0 {
			earlier = earlier[:own]
		}
		for _, step := range slices.Backward(earlier) {
			if step.kind == entry {
				names = append(names, p.table(step.name, "step", p.posOf(step)))
			}
		}
	}
	for _, in := range p.job.Inputs {
		names = append(names, p.table(in.Name, "input", in.Pos))
	}
	for _, file := range p.job.Reach()[1:] {
		for _, step := range file.Steps {
			names = append(names, p.table(step.Name.Text, "step of "+filepath.Base(file.Source.Name), step.Name.Pos))
		}
	}
	return names
}

// outputColumns returns the columns of the output or the sheet around the cursor.
func (p *place) outputColumns() []compile.KnownColumn {
	owner, tables := p.path[1], p.tables()
	if len(p.path) > 3 && p.keywords[2] == "sheets" {
		owner = p.path[3]
	}
	from := cmp.Or(p.value(owner.child("from")), owner.name)
	if len(tables) == 0 {
		return nil
	}
	// The first is the last step, which an output falls back to.
	return p.columnsAt(tables[max(slices.IndexFunc(tables, func(n name) bool { return n.label == from }), 0)].pos)
}

func columnName(c compile.KnownColumn) name {
	return name{label: c.Name, kind: kindColumn, detail: c.Type, pos: c.Pos}
}

func aliasOf(c compile.KnownColumn) []name {
	if c.Alias == "" {
		return nil
	}
	return []name{{label: c.Alias, kind: kindAlias, detail: c.Type, doc: "The column " + c.Name, pos: c.Pos}}
}

func hasSeveralTags(columns []compile.KnownColumn) bool {
	tags := map[string]bool{"": true}
	for _, c := range columns {
		tags[c.Tag] = true
	}
	return len(tags) > 2
}

// bareColumns returns columns as a list of them has them, where a name may hold spaces.
func bareColumns(columns []compile.KnownColumn) (names []name) {
	for _, c := range columns {
		if !c.NeedsTag {
			names = append(append(names, columnName(c)), aliasOf(c)...)
		}
	}
	tagged := hasSeveralTags(columns)
	for _, c := range columns {
		if tagged && c.Tag != "" {
			c.Name = c.Tag + "." + c.Name
			names = append(names, columnName(c))
		}
	}
	return names
}

// inScope returns the names that an expression can use.
func (p *place) inScope(r reference) (names []name) {
	switch {
	case r.isText:
		return nil
	case r.inAggregate && p.under(2, "aggregate"):
		p.compileWith("count(" + mark + ")")
	default:
		p.compileWith(mark)
	}
	if r.qualifier == "params" {
		return p.params()
	}
	var tags []name
	tagged := hasSeveralTags(p.editor.AtCursor)
	for _, c := range p.editor.AtCursor {
		n := columnName(c)
		if !isName(c.Name) && !r.quoted {
			n.insert = p.spelledOut(c.Name)
		}
		if r.qualifier == "" && !c.NeedsTag || r.qualifier != "" && r.qualifier == c.Tag {
			if isName(c.Name) || r.qualifier == "" {
				names = append(names, n)
			}
			names = append(names, aliasOf(c)...)
		}
		if isName(c.Tag) && tagged {
			tags = append(tags, name{label: c.Tag, kind: kindTag, detail: "the columns of " + c.Tag})
		}
	}
	if r.quoted || r.qualifier != "" {
		return names
	}
	if len(p.job.Params) > 0 {
		tags = append(tags, name{label: "params", kind: kindTag, detail: "the job's params"})
	}
	return slices.Concat(p.arguments(), names, tags, p.functions())
}

// spelledOut names a column that is no identifier, within whatever quotes YAML has around the expression.
func (p *place) spelledOut(column string) string {
	spelled := fmt.Sprintf("$env[%q]", column)
	switch p.quote() {
	case '\'':
		return strings.ReplaceAll(spelled, "'", "''")
	case '"':
		return strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(spelled)
	}
	return spelled
}

func (p *place) params() (names []name) {
	for _, param := range p.job.Params {
		n := name{label: param.Name.Text, kind: kindVariable, detail: param.Type.String(), doc: "A required param.", pos: param.Name.Pos}
		if param.Default != nil {
			n.doc = strings.TrimSuffix("A param, by default "+param.Default.Text, ", by default ")
		}
		names = append(names, n)
	}
	return names
}

// arguments returns those of the function whose body the cursor is in.
func (p *place) arguments() (names []name) {
	for _, f := range p.job.Functions {
		for _, arg := range f.Args {
			if p.within("functions") && len(p.path) > 1 && p.path[1].name == f.Name.Text {
				names = append(names, name{label: arg.Text, kind: kindVariable, detail: "an argument of " + f.Name.Text, pos: arg.Pos})
			}
		}
	}
	return names
}

// functions leaves out the aggregates and the window functions where they cannot be called.
func (p *place) functions() (names []name) {
	for _, file := range p.job.Reach() {
		for _, f := range file.Functions {
			var args []string
			for _, arg := range f.Args {
				args = append(args, arg.Text)
			}
			n := name{label: f.Name.Text, kind: kindFunction, detail: f.Name.Text + "(" + strings.Join(args, ", ") + ")", pos: f.Name.Pos}
			if f.Is != nil {
				n.doc = f.Is.Text
			}
			names = append(names, n)
		}
	}
	windows := p.under(2, "window") || p.within("functions")
	for _, label := range env.Standard().Names() {
		f, _ := env.Standard().Find(label)
		if f.Scalar != nil || windows || f.Aggregate != nil && p.under(2, "aggregate") {
			names = append(names, builtIn(f))
		}
	}
	return names
}

func builtIn(f env.Function) name {
	return name{label: f.Name, kind: kindFunction, detail: f.Signature, doc: f.Doc + "\n\n" + f.Example + " gives " + f.Result}
}
