package lsp

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/storage"
	"mrspec/internal/lang/compile"
)

// finding is a mistake, a warning or a note.
type finding struct {
	diag.Mistake
	severity int
}

// checked is what a document gave when it was last taken for a job.
type checked struct {
	findings []finding
	includes []string // the paths of the files that it takes in
}

// isJob keeps quiet about the other YAML files that an editor may send.
func isJob(o *outline) bool {
	steps := o.root.child("steps")
	return o.value(o.root.child("version")) == "1" || steps != nil && (len(steps.children) == 0 || steps.children[0].kind != item)
}

// check finds what mrspec check does. What the command line or another file could still settle is only noted.
func (s *server) check(d *document) (c checked) {
	o, text := newOutline(d.text), d.text
	if !isJob(o) {
		return c
	}
	add := func(mistakes diag.List, severity int) {
		for _, m := range mistakes {
			switch {
			case m.Pos.Source != nil && m.Pos.Source.Name == d.path && text != d.text && stretchOf(m.Pos).start > len(d.text):
			case strings.HasPrefix(m.Message, "the job has no steps") || strings.Contains(m.Message, "set it with -D"):
				c.findings = append(c.findings, finding{m, severityInformation})
			default:
				c.findings = append(c.findings, finding{m, severity})
			}
		}
	}
	j, mistakes := s.load(d.path, text)
	if j == nil {
		add(mistakes, severityError)
	}
	if j == nil && o.root.child("steps") == nil {
		text += someStep
		j, _ = s.load(d.path, text)
	}
	if j == nil {
		return c
	}
	editor := compile.NewEditor()
	warnings, err := s.compile(j, editor)
	mistakes, _ = errors.AsType[diag.List](err)
	add(mistakes, severityError)
	add(warnings, severityWarning)
	for _, in := range j.Inputs {
		switch failure := editor.Unseen[in]; {
		case errors.Is(failure, storage.ErrOffline):
			add(diag.List{{Pos: in.Pos, Message: "the editor opens no connection, database or pipe, so it knows this input's columns only if fields lists them all"}}, severityInformation)
		case failure != nil && errors.Is(err, failure):
			add(diag.List{{Pos: in.Pos, Message: failure.Error()}}, severityError)
		case failure != nil: // which check gets to only if the input is read, and nothing else is wrong
			add(diag.List{{Pos: in.Pos, Message: failure.Error()}}, severityWarning)
		}
	}
	c.includes = j.Files()[1:]
	return c
}

// diagnostics returns what to show in a document. An included file has the findings of the open jobs that include it.
func diagnostics(d *document, all map[string]checked) []diagnostic {
	var findings []finding
	included := false
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if slices.Contains(all[path].includes, d.path) && !slices.Contains(all[d.path].includes, path) {
			included = true
			findings = append(findings, slices.DeleteFunc(slices.Clone(all[path].findings), func(f finding) bool { return !f.isIn(d) })...)
		}
	}
	own := all[d.path].findings
	if included && !slices.ContainsFunc(own, func(f finding) bool { return f.severity == severityError && strings.HasPrefix(f.Message, "YAML") }) {
		own = nil
	}
	shown, seen := []diagnostic{}, map[diagnostic]bool{}
	for _, f := range append(findings, own...) {
		next := diagnostic{Severity: f.severity, Source: "mrspec", Message: f.Message}
		if f.isIn(d) {
			next.Range = spanOf(f.Pos)
		} else if f.Pos.Source != nil {
			next.Message = f.Pos.String() + ": " + f.Message
			if include := newOutline(d.text).root.child("include"); include != nil {
				next.Range = include.key.in(d.text)
			}
		}
		if !seen[next] {
			shown, seen[next] = append(shown, next), true
		}
	}
	return shown
}

func (f finding) isIn(d *document) bool { return f.Pos.Source != nil && f.Pos.Source.Name == d.path }

// keepChecking publishes diagnostics until changes is closed. It runs beside the requests, which need not wait for files to be read.
func (s *server) keepChecking() {
	all, published := map[string]checked{}, map[string][]diagnostic{}
	for range s.changes {
		s.mu.Lock()
		open, changed := maps.Clone(s.documents), s.changed
		s.changed = map[string]string{}
		s.mu.Unlock()
		for path, uri := range changed {
			if open[path] == nil {
				delete(all, path)
				delete(published, path)
				s.publish(&document{uri: uri}, []diagnostic{})
			}
		}
		for path, d := range open {
			// While a job does not parse, any other file may be to blame.
			last := all[path]
			dependsOn := func(other string) bool { return changed[other] != "" }
			if dependsOn(path) || slices.ContainsFunc(last.includes, dependsOn) || len(last.includes) == 0 && len(last.findings) > 0 {
				all[path] = s.checkSafely(d)
			}
		}
		for _, path := range slices.Sorted(maps.Keys(open)) {
			if shown := diagnostics(open[path], all); changed[path] != "" || !slices.Equal(shown, published[path]) {
				published[path] = shown
				s.publish(open[path], shown)
			}
		}
	}
}

func (s *server) checkSafely(d *document) (c checked) {
	if failed := safely(func() { c = s.check(d) }); failed != nil {
		c.findings = []finding{{diag.Mistake{Message: failed.Message}, severityWarning}}
	}
	return c
}

func (s *server) publish(d *document, shown []diagnostic) {
	params := map[string]any{"uri": d.uri, "diagnostics": shown}
	if d.path != "" {
		params["version"] = d.version
	}
	_ = s.send(map[string]any{"method": "textDocument/publishDiagnostics", "params": params}) // reading finds out that the editor has gone
}
