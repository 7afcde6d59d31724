package reference

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"mrspec/internal/exec/flow"
	"mrspec/internal/exec/local"
	"mrspec/internal/io/storage/cache"
	"mrspec/internal/io/storage/workspace"
	"mrspec/internal/plan"
)

// TestRerunGivesAFreshRunsBytes edits a generated job and its files again and again, and harms the cache in between.
func TestRerunGivesAFreshRunsBytes(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	var reused, files atomic.Int64
	t.Cleanup(func() {
		t.Logf("%d of %d files were reused", reused.Load(), files.Load())
		if *seeds >= 50 && 3*reused.Load() <= files.Load() {
			t.Error("too little was reused to show anything")
		}
	})
	forEachSeed(t, *seeds/2+1, func(t *testing.T, seed uint64) {
		g, _ := generate(seed, seed%3 == 0)
		g.skipBadRows()
		if seed%2 == 0 {
			g.addCheckedTotal()
		}
		h := &history{generator: g, t: t, dir: g.writeFiles(t)}
		settings := g.settings()
		for round := range 8 {
			options := pick(g, settings...)
			if round > 0 {
				pick(g, h.addFile, h.addFile, h.changeFile, h.changeFile, h.removeFile, h.editJob, func() {})()
			}
			if g.chance(25) {
				pick(g, h.damage, func() { h.kill(options) })()
			}
			h.size = 0
			if g.chance(20) {
				h.size = 1 + g.Int64N(pick[int64](g, 1000, 20_000))
			}
			want, _ := h.run(t.Context(), settings[0], nil)
			kept := h.openCache()
			got, stats := h.run(t.Context(), options, kept)
			h.save(t.Context(), kept)
			kept.Close()
			if got != want {
				t.Fatalf("after %q, with %+v\n-- got --\n%s\n-- want --\n%s\n%s", h.events, options, got, want, g.describe())
			}
			for _, in := range stats.Inputs {
				if in.Reuse != nil {
					reused.Add(int64(in.Reuse.Reused))
					files.Add(int64(in.Files))
				}
			}
		}
	})
}

// skipBadRows has some of the inputs skip their bad rows, in each of the ways.
func (g *generator) skipBadRows() {
	text := regexp.MustCompile(`, rest: `).ReplaceAllStringFunc(g.yaml.String(), func(rest string) string {
		const skip = ", on_error: skip"
		return pick(g, "", "", skip, skip+", max_errors: 3", skip+", rejects: "+g.fresh("step-rejects")+".csv") + rest
	})
	g.yaml.Reset()
	g.yaml.WriteString(text)
}

// addCheckedTotal adds what nightly jobs have, and generated ones seldom: checks on an input's rows that hold at first, and then an aggregate.
func (g *generator) addCheckedTotal() {
	in := pick(g, g.inputs...)
	checks := []string{pick(g, "id >= 0", fmt.Sprint("id < ", len(in.rows)), "id % 10 != 1 || id % 3 != 0")}
	for range 3 {
		func() {
			defer func() {
				if failure := recover(); failure != nil && failure != (unfit{}) {
					panic(failure)
				}
			}()
			if c := g.check(in.columns); c.holds(in.rows) {
				checks = append(checks, c.text)
			}
		}()
	}
	steps := fmt.Sprintf(`  checked: {map: {from: %s}, assert: [%s]}
  total: {map: {key: {part: id %% 3}}, reduce: {aggregate: {rows: count(), opens: first(id), ends: last(id), middle: median(id)}}}
outputs:
  total: {path: step-total.csv}
`, in.name, strings.Join(checks, ", "))
	text := strings.Replace(g.yaml.String(), "outputs:\n", steps, 1)
	g.yaml.Reset()
	g.yaml.WriteString(text)
}

// history is a job's folder over several runs.
type history struct {
	*generator
	t      *testing.T
	dir    string
	size   int64 // of the cache, if that may fill up
	events []string
}

func (h *history) must(err error) {
	if err != nil {
		h.t.Fatal(err)
	}
}

func (h *history) openCache() *cache.Cache {
	return cache.Open(cache.Options{Folder: h.dir, Size: h.size})
}

func (h *history) save(ctx context.Context, kept *cache.Cache) {
	if err := kept.Save(ctx); h.size == 0 {
		h.must(err)
	}
}

// run returns all that a user sees of a run, and removes its outputs.
func (h *history) run(ctx context.Context, options flow.Options, kept *cache.Cache) (string, *flow.Stats) {
	stats := &flow.Stats{}
	options.Cache = kept
	seen, err := h.generator.run(ctx, h.dir, way{options: options, engine: func(ctx context.Context, p *plan.Plan, options flow.Options) (_ *flow.Stats, err error) {
		stats, err = local.Run(ctx, p, options)
		return stats, err
	}})
	if err != nil {
		return err.Error(), stats
	}
	outputs, _ := filepath.Glob(filepath.Join(h.dir, "step*.csv"))
	for _, path := range outputs {
		text, err := os.ReadFile(path)
		h.must(cmp.Or(err, os.Remove(path)))
		seen += "-- " + filepath.Base(path) + " --\n" + string(text)
	}
	for _, in := range stats.Inputs {
		seen += fmt.Sprintf("%s skipped %d, first %v\n", in.Name, in.Skipped, in.FirstBad)
		if !strings.Contains(h.yaml.String(), "limit:") { // which leaves it to chance how much is read
			seen += fmt.Sprintf("%s has %d rows\n", in.Name, in.Rows)
		}
	}
	return seen, stats
}

// someFile returns the name of one of the inputs' files, or nothing.
func (h *history) someFile() string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(h.files)), func(name string) bool { return !strings.Contains(name, "-") })
	if len(names) == 0 {
		return ""
	}
	return pick(h.generator, names...)
}

// write puts the old time of modification back, so that only a new size could give the change away.
func (h *history) write(name, text string) {
	path := filepath.Join(h.dir, name)
	h.must(cmp.Or(os.WriteFile(path, []byte(text), 0o600), os.Chtimes(path, time.Time{}, time.Unix(1e9, 0))))
	h.files[name], h.events = text, append(h.events, "write "+name)
}

// addFile puts a varied copy of a file anywhere in the order.
func (h *history) addFile() {
	if name := h.someFile(); name != "" {
		input, _, _ := strings.Cut(name, "-")
		h.write(fmt.Sprintf("%s-%d%s%s", input, h.IntN(4), pick(h.generator, "", "-a", "z"), filepath.Ext(name)), h.varied(name))
	}
}

func (h *history) changeFile() {
	if name := h.someFile(); name != "" {
		h.write(name, h.varied(name))
	}
}

// varied returns a text file with two lines swapped or a digit changed, and so of the same size. It may get a bad row.
func (h *history) varied(name string) string {
	lines := strings.SplitAfter(h.files[name], "\n")
	if strings.HasSuffix(name, parquetFiles.extension) || len(lines) < 4 {
		return h.files[name]
	}
	i, j := 1+h.IntN(len(lines)-3), 1+h.IntN(len(lines)-3)
	lines[i], lines[j] = lines[j], lines[i]
	if digit := strings.IndexAny(lines[i], "12345678"); digit >= 0 && h.chance(60) {
		lines[i] = lines[i][:digit] + pick(h.generator, "1", "2", "3", "4", "x") + lines[i][digit+1:]
	}
	return strings.Join(lines, "")
}

func (h *history) removeFile() {
	name := h.someFile()
	input, _, _ := strings.Cut(name, "-")
	if others, _ := filepath.Glob(filepath.Join(h.dir, input+"-*")); len(others) > 1 {
		h.must(os.Remove(filepath.Join(h.dir, name)))
		delete(h.files, name)
		h.events = append(h.events, "remove "+name)
	}
}

// editJob changes a number, an operator or a word somewhere in the steps.
func (h *history) editJob() {
	edits := map[string]string{
		"1": "2", "2": "3", "3": "1", "0": "5", " < ": " > ", " > ": " < ", " == ": " != ", " + ": " - ", " && ": " || ", " desc": "",
		"first(": "last(", "last(": "first(", "min(": "max(", "max(": "min(", "inner": "left", "semi": "anti",
	}
	inputs, steps, _ := strings.Cut(h.yaml.String(), "steps:\n")
	places := regexp.MustCompile(`\b[0-3]\b| (<|>|==|\+|&&) | desc|\b(first|last|min|max)\(|inner|semi`).FindAllStringIndex(steps, -1)
	if len(places) > 0 {
		at := pick(h.generator, places...)
		old := steps[at[0]:at[1]]
		h.yaml.Reset()
		h.yaml.WriteString(inputs + "steps:\n" + steps[:at[0]] + edits[old] + steps[at[1]:])
		h.events = append(h.events, fmt.Sprintf("edit %q at %d", old, at[0]))
	}
}

func (h *history) damage() {
	packs := workspace.Find(h.dir, "cache-")
	if len(packs) == 0 {
		return
	}
	path := pick(h.generator, packs...)
	data, err := os.ReadFile(path)
	h.must(err)
	switch at := h.IntN(len(data) + 1); {
	case at == len(data) || h.chance(20):
		data, err = os.ReadFile(pick(h.generator, packs...))
	case h.chance(30):
		data = data[:at]
	default:
		data[at] ^= 1 << h.IntN(8)
	}
	h.must(cmp.Or(err, os.WriteFile(path, data, 0o600)))
	h.events = append(h.events, "damage")
}

// kill ends a run after some batches. It then saves what it has, as after Ctrl-C, or leaves its files, as after kill -9.
func (h *history) kill(options flow.Options) {
	ctx, cancel := context.WithCancel(h.t.Context())
	defer cancel()
	doomed, kept := &countdown{Context: ctx, cancel: cancel}, h.openCache()
	doomed.left.Store(int64(h.IntN(pick(h.generator, 20, 100, 500))))
	h.run(doomed, options, kept)
	h.events = append(h.events, "kill")
	if h.chance(50) {
		h.save(ctx, kept)
	}
	left := map[string][]byte{}
	for _, path := range workspace.Find(h.dir, "cache-") {
		left[path], _ = os.ReadFile(path)
	}
	kept.Close()
	for path, data := range left {
		h.must(os.WriteFile(path, data, 0o600))
	}
}

// countdown is cancelled once it has been asked so many times whether it is.
type countdown struct {
	context.Context
	cancel func()
	left   atomic.Int64
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		c.cancel()
	}
	return c.Context.Err()
}
