package input_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"mrspec/internal/base/column"
	"mrspec/internal/io/input"
	"mrspec/internal/plan"
)

// files maps paths to content.
type files map[string]string

// inputOver writes the files and points in at their folder, unless it has paths.
func inputOver(t testing.TB, in plan.Input, content files) *plan.Input {
	t.Helper()
	dir := t.TempDir()
	for name, text := range content {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	in.Name, in.CarriedWhole = "t", true
	if in.Paths == nil {
		in.Paths = []plan.Path{{Text: "**/*", Dir: dir}}
	}
	return &in
}

// declare returns in with fields written as "name" or "name type", each changed by the edit at its place.
func declare(in plan.Input, fields string, edits ...func(*plan.Field)) plan.Input {
	in.Declared = true
	for i, field := range strings.Split(fields, ",") {
		name, typeName, _ := strings.Cut(field, " ")
		f := plan.Field{Column: plan.Column{Name: name, Type: column.StringType}, Declared: true}
		if typeName != "" {
			f.Column.Type, _ = column.ParseType(typeName)
		}
		if i < len(edits) && edits[i] != nil {
			edits[i](&f)
		}
		in.Fields = append(in.Fields, f)
	}
	return in
}

// complete does what compiling does: it gives the input all its columns, and returns those of the row.
func complete(t testing.TB, declared *plan.Input) (*plan.Input, plan.Columns, error) {
	description, err := input.Describe(t.Context(), declared)
	if err != nil {
		return nil, nil, err
	}
	in := *declared
	in.Fields = description.Fields
	for _, name := range []string{"_file", "_path", "_sheet", "_line"} {
		in.Fields = append(in.Fields, plan.Field{Column: plan.Column{Name: name, Type: column.StringType}, Meta: true})
	}
	in.Fields[len(in.Fields)-1].Column.Type = column.IntType
	var columns plan.Columns
	for i := range in.Fields {
		in.Fields[i].Column.ID = plan.ColumnID(i + 1)
		if !in.Fields[i].Meta {
			columns = append(columns, in.Fields[i].Column)
		}
	}
	return &in, columns, nil
}

// transcript reads an input with three workers. It has a line for each row, rejected row and failure,
// in input order and up to the first failure.
func transcript(t testing.TB, in *plan.Input, want plan.Columns, options input.Options) []string {
	reader, err := input.Open(t.Context(), in, want, options)
	if err != nil {
		return []string{"error: " + err.Error()}
	}
	type result struct {
		lines []string
		err   error
	}
	var (
		mutex   sync.Mutex
		results []*result
		failed  bool
		covered int64
		workers sync.WaitGroup
	)
	next := func(last error) (*input.Split, *result) {
		mutex.Lock()
		defer mutex.Unlock()
		failed = failed || last != nil
		if failed {
			return nil, nil
		}
		split, err := reader.Next()
		if split != nil {
			covered += split.Size
		}
		results = append(results, &result{err: err})
		return split, results[len(results)-1]
	}
	for range 3 {
		workers.Go(func() {
			decoder := reader.NewDecoder()
			for split, r := next(nil); split != nil; split, r = next(r.err) {
				r.err = decoder.Read(split, func(b *column.Batch) error {
					r.lines = appendRows(r.lines, b)
					return nil
				}, func(bad input.BadRow) error {
					r.lines = append(r.lines, fmt.Sprintf("%d: rejected %q for %q", bad.Line, bad.Text, bad.Field))
					return nil
				})
			}
		})
	}
	workers.Wait()
	if err := reader.Close(); err != nil {
		t.Errorf("Close: %v", err)
	}
	var lines []string
	for _, r := range results {
		lines = append(lines, r.lines...)
		if r.err != nil {
			return append(lines, "error: "+r.err.Error())
		}
	}
	for file := range reader.Files().All() {
		covered -= file.Size
		if file.Stream {
			return lines
		}
	}
	if covered != 0 {
		t.Errorf("the splits cover %d bytes more than the files have", covered)
	}
	return lines
}

func appendRows(lines []string, b *column.Batch) []string {
	for row := range b.Len {
		cells := make([]string, len(b.Columns))
		for i, v := range b.Columns {
			cells[i] = column.Text(v, row)
			if v.IsNull(row) {
				cells[i] = "∅"
			}
		}
		lines = append(lines, fmt.Sprintf("%d: %s", b.Lines[row], strings.Join(cells, "|")))
	}
	return lines
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}
