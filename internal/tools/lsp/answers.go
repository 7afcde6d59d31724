package lsp

import (
	"fmt"
	"slices"
	"strings"

	"mrspec/internal/expr/env"
)

func (p *place) complete() []completionItem {
	names, replaced := p.names()
	replaced.end = p.offset
	replaced.start = max(replaced.start, lineStart(p.document.text, p.offset)) // an edit has one line
	items, seen, columns := []completionItem{}, map[string]bool{}, map[string]bool{}
	edited := replaced.in(p.document.text)
	for _, n := range names {
		id := fmt.Sprint(n.kind, n.label)
		if seen[id] || n.kind == kindFile || n.kind == kindAlias && columns[strings.ToLower(n.label)] {
			continue // a nearer name hides it, or it only differs in case
		}
		if n.kind == kindColumn {
			columns[strings.ToLower(n.label)] = true
		}
		seen[id] = true
		if n.insert == "" {
			n.insert = n.label
		}
		items = append(items, completionItem{
			Label: n.label, Kind: n.kind, Detail: n.detail, Documentation: n.doc,
			SortText: fmt.Sprintf("%05d", len(items)), TextEdit: textEdit{edited, n.insert},
		})
	}
	return items
}

// named returns what the name at the cursor stands for.
func (p *place) named() (n name, at stretch, found bool) {
	if p.onKey && keyword(&node{name: p.textOf(p.whole()), parent: p.node.parent}) == "" && !p.under(1, "formats", "given", "expect", "sheets") {
		return p.defined()
	}
	p.asks = true
	names, at := p.names()
	text, isCall := p.textOf(at), p.inExpression() && p.reference().isCall
	if f, builtin := env.Standard().Find(text); builtin && isCall { // even where it does not belong
		names = append(names, builtIn(f))
	}
	i := slices.IndexFunc(names, func(n name) bool { return n.label == text && (n.kind == kindFunction) == isCall })
	if i < 0 {
		return name{}, at, false
	}
	return names[i], at, true
}

// defined is named for a key that gives a table or a column its name.
func (p *place) defined() (n name, at stretch, found bool) {
	p.compileWith("")
	at, pos := p.whole(), p.posOf(p.node)
	if p.under(1, "steps", "inputs") {
		return p.table(p.textOf(at), strings.TrimSuffix(p.node.parent.name, "s"), pos), at, true
	}
	value := p.unmarked(p.node.scalar)
	for expression, t := range p.editor.Types {
		if expression.Source.Name != p.document.path || expression.Line < pos.Line || expression.Line > pos.Line+1 {
			continue
		}
		if start := offsetOf(p.document.text, spanOf(expression).Start); value.start <= start && start < value.end {
			return name{label: p.textOf(at), kind: kindColumn, detail: t.String(), pos: pos}, at, true
		}
	}
	return name{}, at, false
}

// hover answers in plain text, in which no name from a file can turn into a link or a picture.
func (p *place) hover() *hover {
	n, at, found := p.named()
	text := n.label
	switch {
	case !found || n.detail+n.doc == "":
		return nil
	case n.kind == kindFunction:
		text = n.detail
	case n.detail != "":
		text += ": " + n.detail
	}
	if n.doc != "" {
		text += "\n\n" + n.doc
	}
	return &hover{markup{"plaintext", text}, at.in(p.document.text)}
}

func (p *place) definition() []location {
	n, _, found := p.named()
	if !found || n.pos.Source == nil {
		return []location{}
	}
	uri := uriOf(n.pos.Source.Name)
	if d := p.server.document(n.pos.Source.Name); d != nil {
		uri = d.uri
	}
	return []location{{uri, spanOf(n.pos)}}
}
