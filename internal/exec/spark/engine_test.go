package spark_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mrspec/internal/exec/flow"
	"mrspec/internal/exec/spark"
	"mrspec/internal/exec/spark/sparktest"
	"mrspec/internal/io/storage/s3/s3test"
)

const (
	good    = "path: sales.csv"
	bad     = "path: bad.csv"
	skipped = "path: bad.csv, on_error: skip"

	copied   = "steps: {all: {map: {from: sales}}}\n"
	byShop   = "steps: {all: {map: {from: sales, key: shop}}}\n"
	ranked   = "steps: {all: {map: {from: sales}, reduce: {order: amount desc, window: {place: rank(), row: rowNumber()}}}}\n"
	toOld    = "outputs: {all: {path: out/old.csv}}\n"
	lookedUp = "steps: {all: {map: {from: sales, lookup: {s: {from: shops, key: {shop: shop}}}, key: id, value: {city: s.city}}}}\n"
	folders  = `outputs:
  parts: {path: out/parts/, parts: 20, format: csv, from: all}
  both: {path: out/both/, format: jsonl, partition_by: amount, parts: 2, from: few}
`
	// everything has a feature of each kind, for a real cluster, where a round takes time.
	everything = `steps:
  all: {map: {from: sales, lookup: {s: {from: shops, key: {shop: shop}}}, key: shop, value: [id, amount, {city: s.city}]}, assert: [id > 0]}
  few: {map: [{from: all, where: id > 2990, key: shop}, {from: sales, where: id < 9, key: shop, value: [id, amount]}], limit: 12}
`
)

// The generated jobs of internal/exec/reference cover the operations. These cover what happens around them.
func TestStandInGivesTheLocalOutcome(t *testing.T) {
	for name, c := range map[string]struct{ sales, job, name, text string }{
		"standard output": {good, copied, "stdout", "3000,s9,0,\"3\"\" nail\"\n"},
		"line numbers":    {good, "steps: {all: {map: {from: sales, value: [id, _line]}}}", "stdout", "\n3000,4001\n"},
		"ranks":           {good, ranked + toOld, "old.csv", ",2998,3000\n"},
		"lookup":          {good, lookedUp, "stdout", "\n1,Oslo\n"},
		"no rows":         {good, "steps: {all: {map: {from: sales, key: id}, limit: 0}}\noutputs: {all: {path: out/none/, parts: 3}}", "none/part-r-00002", ""},
		"formats": {good, byShop + `outputs: {a: {path: out/a.json}, b: {path: out/b.md}, c: {path: out/c.tsv.zst},
  d: {path: out/d.csv.gz}, e: {path: "-", format: table}, f: {path: out/f.jsonl}}`, "b.md", "| s12 "},
		"folders":             {good, "steps: {all: {map: {from: sales, key: shop}}, few: {map: {key: shop}, limit: 70}}\n" + folders, "parts/part-r-00019.csv", "shop,"},
		"a bad row":           {bad, byShop + toOld, "error", "bad.csv:534: "},
		"a limit before it":   {bad, "steps: {all: {map: {from: sales}, limit: 399}}", "stdout", "\n399,"},
		"a limit after it":    {bad, "steps: {all: {map: {from: sales}, limit: 400}}", "error", "bad.csv:534: "},
		"rejects":             {skipped + ", rejects: out/rejects.csv", byShop, "rejects.csv", "\nbad.csv,3734,amount,"},
		"rejects past limits": {skipped + ", rejects: out/rejects.csv", "steps: {all: {map: {from: sales}, limit: 0}}", "counts", " 7 bad.csv:534: "},
		"no rejects":          {good + ", on_error: skip, rejects: out/rejects.csv", copied, "rejects.csv", "file,line,"},
		"max_errors met":      {skipped + ", max_errors: 7", byShop, "counts", " 7 bad.csv:534: "},
		"max_errors passed":   {skipped + ", max_errors: 4", byShop + toOld, "error", "bad.csv:2668: "},
		"an expression":       {good, "steps: {all: {map: {from: sales, value: {x: 1 / (id % 1500)}}}}\n" + toOld, "error", "sales.csv:2001: "},
		"an assert":           {good, "steps: {all: {map: {from: sales}, sort: id desc, assert: [id % 1000 != 1]}}\n" + toOld, "error", "id: 2001"},
		"two matches":         {good, "steps: {all: {map: {from: shops, lookup: {s: {from: sales, key: {shop: shop}}}, value: {id: s.id}}}}", "error", "several rows"},
		"checks":              {good, "steps: {all: {map: {from: sales}, assert: [{unique: amount}, {references: {from: shops, key: shop}}]}}", "error", "shop references shops(shop) does not hold for 2,077 rows"},
		"a failing program":   {good, "steps: {all: {map: {from: sales, value: id}, pipe: {run: [sh, -c, 'echo gave up >&2; exit 3']}}}\n" + toOld, "error", "gave up"},
		"a second output":     {good, copied + "outputs: {a: {path: out/old.csv}, b: {path: out/b.txt}}", "error", "newline"},
	} {
		t.Run(name, func(t *testing.T) {
			path := writeJob(t, c.sales, c.job)
			for seed, size := range []int64{3 << 10, 20 << 10, 0} {
				got := checkSame(t, sparktest.New(uint64(seed)), path, flow.Options{SplitSize: size})
				if text, ok := got[c.name]; !ok || !strings.Contains(text, c.text) {
					t.Fatalf("%s lacks %q: %.300s%s", c.name, c.text, text, got["error"])
				}
				if got["error"] != "" && (got["old.csv"] != "old\n" || len(got) != 2) {
					t.Errorf("a failed job changed its outputs: %.100q", got)
				}
			}
		})
	}
}

// Their bytes may depend on where batches end, so they are read back.
func TestWorkbooksAndParquetHoldTheSameRows(t *testing.T) {
	path := writeJob(t, good, byShop+"outputs: {a: {path: a.parquet}, b: {path: b.xlsx}, c: {path: '-'}}")
	want := runJob(t, sparktest.New(1), path, flow.Options{SplitSize: 8 << 10})["stdout"]
	for _, file := range []string{"a.parquet", "b.xlsx"} {
		must(t, os.WriteFile(path, []byte("version: 1\ninputs: {back: {path: "+file+"}}\nsteps: {all: {}}"), 0o644))
		if got := checkSame(t, sparktest.New(1), path, flow.Options{SplitSize: 8 << 10})["stdout"]; got != want || got == "" {
			t.Errorf("%s reads back as %.200q", file, got)
		}
	}
}

func TestWorkIsSpreadAndCombined(t *testing.T) {
	run := func(job string) (tasks []int, shuffled int64) {
		cluster := sparktest.New(1)
		stats, err := spark.Run(t.Context(), cluster, compileJob(t, writeJob(t, good, job)), flow.Options{SplitSize: 8 << 10})
		must(t, err)
		return cluster.Rounds, stats.ShuffledBytes
	}
	tasks, all := run("steps: {all: {map: {from: sales, key: id}}}\noutputs: {all: {path: out/, format: csv, parts: 8}}")
	if len(tasks) != 5 || slices.Min(tasks) < 8 {
		t.Errorf("outlining, mapping, dividing, reducing and writing have %v tasks", tasks)
	}
	if _, combined := run("steps: {all: {map: {from: sales, key: shop}, reduce: {aggregate: {n: sum(amount)}}}}\n" + toOld); combined == 0 || combined > all/20 {
		t.Errorf("an aggregate shuffles %d bytes, and all rows are %d", combined, all)
	}
}

func TestExamplesOnTheStandIn(t *testing.T) {
	for _, path := range examples(t) {
		t.Run(filepath.Base(path), func(t *testing.T) { checkSucceeds(t, sparktest.New(1), path, 64) })
	}
}

// examples returns copies of the example jobs, beside their data.
func examples(t *testing.T) []string {
	dir := t.TempDir()
	for _, folder := range []string{"examples", "testdata"} {
		must(t, os.CopyFS(filepath.Join(dir, folder), os.DirFS(filepath.Join("../../..", folder))))
	}
	paths, err := filepath.Glob(filepath.Join(dir, "examples", "*.yaml"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no examples: %v", err)
	}
	return paths
}

func checkSucceeds(t *testing.T, cluster spark.Cluster, path string, splitSize int64) {
	t.Helper()
	if failure := checkSame(t, cluster, path, flow.Options{SplitSize: splitSize})["error"]; failure != "" {
		t.Fatal(failure)
	}
}

func TestS3OnTheStandIn(t *testing.T) { checkS3(t, sparktest.New(1), s3test.Start(t)) }

// checkS3 runs a job from and to S3 on both engines, and then one that fails after its first output is uploaded.
func checkS3(t *testing.T, cluster spark.Cluster, server *s3test.Server) {
	server.Put("in/sales.csv", sales(false))
	run := func(cluster spark.Cluster, folder, more string) outcome {
		server.Put(folder+"/part-00099.csv", "old")
		job := byShop + "outputs: {a: {path: 's3://bucket/" + folder + "/', format: csv, parts: 2}, " + more + "}"
		return runJob(t, cluster, writeJob(t, "path: s3://bucket/in/sales.csv", job), flow.Options{SplitSize: 40 << 10})
	}
	if failure := run(nil, "local", "")["error"] + run(cluster, "spark", "")["error"]; failure != "" {
		t.Fatal(failure)
	}
	if got, want := server.Objects("spark/"), server.Objects("local/"); len(got) != 3 || !maps.Equal(got, want) {
		t.Errorf("got %.100q, want %.100q", got, want)
	}
	failure := run(cluster, "failed", "b: {path: out/b.txt}")["error"]
	if got := server.Objects("failed/"); !strings.Contains(failure, "newline") || len(got) != 1 || got["part-00099.csv"] != "old" {
		t.Errorf("a job that fails with %q leaves %.100q", failure, got)
	}
}
