// Package reference tests the engine against a slow evaluator that shares no code with it, on generated jobs and data.
//
//	go test ./internal/exec/reference -seeds 5000       # more jobs
//	go test ./internal/exec/reference -first 17 -seeds 1 # one job again
package reference

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mrspec/internal/exec/flow"
	"mrspec/internal/exec/local"
	"mrspec/internal/exec/operator"
	"mrspec/internal/exec/spark"
	"mrspec/internal/exec/spark/sparktest"
	"mrspec/internal/io/output"
	"mrspec/internal/lang/compile"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
	"mrspec/internal/plan/physical"
	"mrspec/spec"
)

var (
	firstSeed = flag.Uint64("first", 0, "the first seed")
	seeds     = flag.Uint64("seeds", 200, "how many jobs to generate")
)

const leastMemory = 64 << 10

func TestEngineGivesTheReferenceBytes(t *testing.T) {
	forEachSeed(t, *seeds, func(t *testing.T, seed uint64) {
		g, saved := generate(seed, false)
		dir := g.writeFiles(t)
		for _, way := range g.ways(seed) {
			stdout, err := g.run(t.Context(), dir, way)
			if err == nil {
				err = g.compare(dir, stdout, saved)
			}
			if err != nil {
				t.Fatalf("%v\n%s\n%s", err, way, g.describe())
			}
		}
	})
}

func forEachSeed(t *testing.T, count uint64, test func(t *testing.T, seed uint64)) {
	for seed := *firstSeed; seed < *firstSeed+count; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			test(t, seed)
		})
	}
}

func (g *generator) writeFiles(t *testing.T) (dir string) {
	dir = t.TempDir()
	for name, text := range g.files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// way is an engine and its options.
type way struct {
	name    string
	engine  func(context.Context, *plan.Plan, flow.Options) (*flow.Stats, error)
	options flow.Options
}

func (w way) String() string { return fmt.Sprintf("%s, with %+v", w.name, w.options) }

func (g *generator) ways(seed uint64) []way {
	var ways []way
	for _, options := range g.settings() {
		ways = append(ways, way{"local", local.Run, options})
	}
	onCluster := func(ctx context.Context, p *plan.Plan, options flow.Options) (*flow.Stats, error) {
		return spark.Run(ctx, sparktest.New(seed), p, options)
	}
	// A shuffle has a stream for each pair of tasks, so these take more at a time.
	options := pick(g, g.settings()[1:]...)
	options.SplitSize = int64(16 + g.size()/pick(g, 2, 5, 12))
	return append(ways, way{"on a cluster", onCluster, options})
}

func (g *generator) size() (size int) {
	for _, text := range g.files {
		size += len(text)
	}
	return size
}

// settings returns an easy way to run the job, and ways that force each method, with tiny splits and little memory.
func (g *generator) settings() []flow.Options {
	tiny := int64(1 + g.size()/1000)
	settings := []flow.Options{
		{Workers: 1, SplitSize: 4 << 20, Memory: 256 << 20, Join: physical.JoinAuto, Combine: operator.CombineAuto, Sift: flow.SiftNever},
		{Join: physical.JoinAuto, Combine: operator.CombineAuto, Sift: flow.SiftAlways},
		{Join: physical.JoinHash, Combine: operator.CombineAlways, Sift: flow.Sift(g.IntN(3))},
		{Join: physical.JoinMerge, Combine: operator.CombineNever, Sift: flow.Sift(g.IntN(3))},
	}
	if g.chance(50) {
		settings[2].Combine, settings[3].Combine = settings[3].Combine, settings[2].Combine
	}
	for i := range settings[1:] {
		s := &settings[i+1]
		s.Workers, s.SplitSize, s.Memory = pick(g, 1, 2, 3, 8), tiny*pick[int64](g, 1, 7, 60, 500), pick[int64](g, leastMemory, leastMemory, 1<<20, 64<<20)
	}
	return settings
}

// run runs the job, and returns its standard output.
func (g *generator) run(ctx context.Context, dir string, w way) (string, error) {
	parsed, err := spec.Parse(filepath.Join(dir, "job.yaml"), []byte(g.yaml.String()))
	if err != nil {
		return "", err
	}
	p, _, err := compile.Compile(ctx, job.Unseal((*job.Sealed)(parsed)), compile.Options{AllowCommands: true})
	if err != nil {
		return "", fmt.Errorf("%w: %w", errRefused, err)
	}
	var stdout strings.Builder
	w.options.TempDir, w.options.Output = dir, output.Options{Stdout: &stdout}
	_, err = w.engine(ctx, p, w.options)
	return stdout.String(), err
}

// compare holds each output of a run against what the evaluator gave, and removes its file.
func (g *generator) compare(dir, stdout string, saved []*table) error {
	for _, want := range saved {
		path := filepath.Join(dir, want.name+".csv")
		got, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if err := errors.Join(differ(string(got), want), os.Remove(path)); err != nil {
			return err
		}
	}
	return differ(stdout, g.steps[len(g.steps)-1])
}

func differ(got string, want *table) error {
	gotLines, wantLines := strings.SplitAfter(got, "\n"), strings.SplitAfter(printCSV(want.columns, want.rows), "\n")
	if slices.Equal(gotLines, wantLines) {
		return nil
	}
	line := 0
	for line < min(len(gotLines), len(wantLines))-1 && gotLines[line] == wantLines[line] {
		line++
	}
	return fmt.Errorf("%s differs from line %d on; it has %s-- got --\n%s-- want --\n%s",
		want.name, line+1, wantLines[0], head(gotLines[line:], 6), head(wantLines[line:], 6))
}

func (g *generator) describe() string {
	text := "-- job.yaml --\n" + g.yaml.String()
	for _, name := range slices.Sorted(maps.Keys(g.files)) {
		if strings.HasSuffix(name, parquetFiles.extension) {
			text += fmt.Sprintf("-- %s, %d bytes --\n", name, len(g.files[name]))
			continue
		}
		text += fmt.Sprintf("-- %s --\n%s", name, head(strings.SplitAfter(g.files[name], "\n"), 50))
	}
	return text
}

func head(lines []string, most int) string {
	if len(lines) > most {
		return fmt.Sprintf("%s(%d more lines)\n", strings.Join(lines[:most], ""), len(lines)-most)
	}
	return strings.TrimSuffix(strings.Join(lines, ""), "\n") + "\n"
}
