package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/input"
	"mrspec/internal/io/storage"
	"mrspec/internal/lang/compile"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
	"mrspec/internal/tools/runner"
	"mrspec/spec"
)

// load parses a text as the file at path, and takes the files that it includes from the editor where that has them.
// The job is nil if its mistakes leave too little of it.
func (s *server) load(path, text string) (*job.Job, diag.List) {
	loaded, err := spec.LoadWith(path, func(wanted string) ([]byte, error) {
		if wanted == path {
			return []byte(text), nil
		}
		return s.readFile(wanted)
	})
	mistakes, _ := errors.AsType[diag.List](err)
	if loaded == nil {
		return nil, mistakes
	}
	return runner.Unseal(loaded), mistakes
}

func (s *server) readFile(path string) ([]byte, error) {
	const beyondAnyJob = 16 << 20
	if d := s.document(filepath.Clean(path)); d != nil {
		return []byte(d.text), nil
	}
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > beyondAnyJob) {
		return nil, errors.New("it is no plain file of a job's size") // a pipe could keep the server waiting
	}
	return os.ReadFile(path)
}

// someStep lets a file that is only for others to include be compiled.
const someStep = "\nsteps: {" + mark + ": {}}\n"

// compile opens no connection, and reads no pipe.
func (s *server) compile(j *job.Job, editor *compile.Editor) (warnings diag.List, err error) {
	params := maps.Clone(s.params)
	maps.DeleteFunc(params, func(name, _ string) bool {
		return !slices.ContainsFunc(j.Params, func(p *job.Param) bool { return p.Name.Text == name })
	})
	editor.Describe = func(ctx context.Context, in *plan.Input) (*input.Description, error) {
		return s.describe(ctx, in, editor.NamesOnly)
	}
	_, warnings, err = compile.Compile(storage.Offline(s.ctx), j, compile.Options{Params: params, Editor: editor})
	return warnings, err
}

// header is what an input's first file last showed.
type header struct {
	description *input.Description
	err         error
}

// describe keeps what it finds, since a workbook or a large folder takes longer than a user will wait for a completion.
func (s *server) describe(ctx context.Context, in *plan.Input, takesKept bool) (*input.Description, error) {
	const mostKept = 1000
	key := keyOf(*in)
	s.mu.Lock()
	h, kept := s.headers[key]
	s.mu.Unlock()
	if kept && takesKept {
		return h.description, h.err
	}
	h.description, h.err = input.Describe(ctx, in)
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.headers) == mostKept {
		clear(s.headers)
	}
	s.headers[key] = h
	return h.description, h.err
}

// keyOf spells an input without its places, which move with every edit.
func keyOf(in plan.Input) string {
	var types string
	in.Pos, in.Rejects, in.Paths, in.Fields = diag.Pos{}, nil, slices.Clone(in.Paths), slices.Clone(in.Fields)
	for i := range in.Paths {
		in.Paths[i].Pos = diag.Pos{}
	}
	for i, f := range in.Fields {
		in.Fields[i].Pos, types = diag.Pos{}, types+f.Column.Type.String()
	}
	text, _ := json.Marshal(in) // an input is plain data
	return string(text) + types
}

// mended returns what can be made of a half-written job. It drops the entries that have mistakes, but for those around the cursor.
func (s *server) mended(c *cursor, text string) *job.Job {
	const mostRounds = 6
	if c.root.child("version") == nil {
		text += "\nversion: 1\n"
	}
	if steps := c.root.child("steps"); steps == nil {
		text += someStep
	}
	kept := map[int]bool{positionOf(c.text, c.offset).Line: true}
	for _, n := range c.path {
		kept[positionOf(c.text, n.key.start).Line] = true
	}
	var best *job.Job
	for range mostRounds {
		j, mistakes := s.load(c.document.path, text)
		if j != nil {
			best = j
		}
		lines, before := strings.Split(text, "\n"), text
		for _, m := range mistakes {
			if m.Pos.Source != nil && m.Pos.Source.Name == c.document.path {
				dropEntry(lines, spanOf(m.Pos).Start.Line, kept)
			}
		}
		text = strings.Join(lines, "\n")
		if text == before {
			break
		}
	}
	return best
}

// dropEntry empties a line and those under it.
func dropEntry(lines []string, first int, kept map[int]bool) {
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
	if first >= len(lines) || kept[first] || lines[first] == "" {
		return
	}
	own := indent(lines[first])
	for i := first; i < len(lines) && !kept[i] && (i == first || indent(lines[i]) > own || strings.TrimSpace(lines[i]) == ""); i++ {
		lines[i] = ""
	}
}
