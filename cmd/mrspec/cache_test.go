package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mrspec/internal/io/storage/disk/disktest"
	"mrspec/internal/io/storage/workspace"
)

func TestKilledAndRacingRunsShareACache(t *testing.T) {
	dir := disktest.New(t, disktest.Tree{"job.yaml": `{version: 1, cache: kept, inputs: {t: {path: "*.csv", fields: {k: int, n: int}}},
  steps: {s: {map: {key: {k: k % 50}}, reduce: {aggregate: {n: sum(n), first: first(n), middle: median(k)}}}}}`})
	random := rand.New(rand.NewPCG(17, 17))
	start := func(flags ...string) *process {
		p := newProcess(t, dir, append([]string{"run", "job.yaml"}, flags...)...)
		p.Env = append(p.Env, "XDG_STATE_HOME="+t.TempDir())
		return p.start(t)
	}
	for round := range 8 {
		for range 3 {
			rows := numbered(5000, "%d,"+fmt.Sprintln(random.IntN(10)), "")
			disktest.Must(t, os.WriteFile(filepath.Join(dir, fmt.Sprint(random.IntN(10), ".csv")), []byte("k,n\n"+rows), 0o666))
		}
		fresh, began := start("--no-cache"), time.Now()
		fresh.expect(t, 0, "")
		moment := time.Duration(random.Float64() * 1.5 * float64(time.Since(began)))
		killed := start()
		time.Sleep(moment)
		_ = killed.Process.Kill() // it may be over
		_ = killed.Wait()
		for _, p := range []*process{start(), start("--workers", "1"), start("--split-size", "8KiB")} {
			p.expect(t, 0, "")
			if p.stdout.String() != fresh.stdout.String() {
				t.Fatalf("round %d: %v gave\n%s\nand not\n%s", round, p.Args, &p.stdout, &fresh.stdout)
			}
		}
	}
	for _, path := range workspace.Find(filepath.Join(dir, "kept"), "cache-") {
		if strings.HasSuffix(path, ".part") {
			t.Errorf("%s was left", path)
		}
	}
}
