package spark_test

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mrspec/internal/exec/flow"
	"mrspec/internal/exec/local"
	"mrspec/internal/exec/spark"
	"mrspec/internal/io/output"
	"mrspec/internal/lang/compile"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
	"mrspec/spec"
)

// TestMain lets executors run the test binary as they run mrspec.
func TestMain(m *testing.M) {
	if !slices.Contains(os.Args, spark.TaskCommand) {
		os.Exit(m.Run())
	}
	if err := spark.Serve(context.Background(), os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func compileJob(t *testing.T, path string) *plan.Plan {
	t.Helper()
	loaded, err := spec.Load(path)
	must(t, err)
	p, _, err := compile.Compile(t.Context(), job.Unseal((*job.Sealed)(loaded)), compile.Options{AllowCommands: true})
	must(t, err)
	return p
}

// outcome is all that a user sees of a run: files by their names, and "stdout", "error" and "counts".
type outcome map[string]string

// runJob runs on the local engine if cluster is nil. A job's outputs are under out/ beside it, where it finds the old ones.
func runJob(t *testing.T, cluster spark.Cluster, path string, options flow.Options) outcome {
	t.Helper()
	out := filepath.Join(filepath.Dir(path), "out")
	must(t, os.RemoveAll(out))
	must(t, os.Mkdir(out, 0o755))
	must(t, os.WriteFile(filepath.Join(out, "old.csv"), []byte("old\n"), 0o644))
	var stdout strings.Builder
	options.Output, options.Progress = output.Options{Stdout: &stdout}, &flow.Progress{}
	var stats *flow.Stats
	var err error
	if cluster == nil {
		stats, err = local.Run(t.Context(), compileJob(t, path), flow.Options{Output: options.Output})
	} else {
		stats, err = spark.Run(t.Context(), cluster, compileJob(t, path), options)
	}
	seen := outcome{}
	if err != nil {
		seen["error"] = err.Error()
	} else {
		seen["stdout"], seen["counts"] = stdout.String(), counts(t, path, stats)
		if read, total := options.Progress.Read.Load(), options.Progress.Total.Load(); read > total {
			t.Errorf("progress ends at %d of %d bytes", read, total)
		}
	}
	must(t, fs.WalkDir(os.DirFS(out), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(out, name))
		seen[name] = string(content)
		return err
	}))
	return seen
}

// counts leaves out the rows of a job with a limit, which makes engines stop at different rows.
func counts(t *testing.T, path string, stats *flow.Stats) string {
	text := ""
	for _, in := range stats.Inputs {
		text += fmt.Sprintln(in.Name, in.Files, in.Bytes, in.Skipped, in.FirstBad)
	}
	for _, node := range plan.Walk(compileJob(t, path).Roots()...) {
		if _, ok := node.Op.(*plan.Limit); ok {
			return text
		}
	}
	return text + fmt.Sprint(stats.Inputs, stats.Steps)
}

// checkSame runs a job on both engines, and returns what the cluster gave.
func checkSame(t *testing.T, cluster spark.Cluster, path string, options flow.Options) outcome {
	t.Helper()
	want, got := runJob(t, nil, path, options), runJob(t, cluster, path, options)
	if !maps.Equal(got, want) {
		for name, text := range got {
			if wanted, ok := want[name]; text != wanted || !ok {
				t.Errorf("%s differs:\n%.400s\n-- the local engine gives --\n%.400s", name, text, wanted)
			}
		}
		t.Fatalf("got %q, want %q", slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
	}
	return got
}

// sales has 3,000 rows, some over two lines. With bad, the amount of each 400th is no number.
func sales(bad bool) string {
	var text strings.Builder
	text.WriteString("id,shop,amount,note\n")
	for id := 1; id <= 3000; id++ {
		amount := fmt.Sprint(id * 7919 % 1000)
		if bad && id%400 == 0 {
			amount = "n/a"
		}
		fmt.Fprintf(&text, "%d,s%d,%s,%s\n", id, id*id%13, amount, []string{`3" nail`, "\"first\n1,s1,1,second\"", ""}[id%3])
	}
	return text.String()
}

// writeJob returns the path of a job whose text follows the inputs sales and shops.
func writeJob(t *testing.T, salesOptions, text string) string {
	dir := t.TempDir()
	for name, content := range map[string]string{"sales.csv": sales(false), "bad.csv": sales(true), "job.yaml": `version: 1
inputs:
  sales: {fields: {id: int, shop: string, amount: int, note: string}, ` + salesOptions + `}
  shops: {rows: [{shop: s1, city: Oslo}, {shop: s3, city: Lima}]}
` + text} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	return filepath.Join(dir, "job.yaml")
}
