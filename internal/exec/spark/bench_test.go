package spark_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// benchmarks returns copies of the benchmark's jobs, beside a small version of their data.
func benchmarks(t *testing.T) (jobs []string) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("../../../bench/jobs")))
	paths, err := filepath.Glob(filepath.Join(dir, "*.yaml"))
	must(t, err)
	var inputs []string
	for _, path := range paths {
		text := read(t, path)
		for _, match := range regexp.MustCompile(`(?m)(?:^    |\{)path: ([^\s,}]+)`).FindAllStringSubmatch(text, -1) {
			inputs = append(inputs, match[1])
		}
		if strings.Contains(text, "\nsteps:") { // the others are only included
			jobs = append(jobs, path)
		}
	}
	slices.Sort(inputs)
	generate := exec.Command("go", append([]string{"run", "mrspec/bench/generate", "-dir", dir, "-scale", "0.005"}, slices.Compact(inputs)...)...)
	if out, err := generate.CombinedOutput(); err != nil || len(jobs) == 0 {
		t.Fatalf("no benchmark: %v\n%s", err, out)
	}
	return jobs
}

// halfOfLargestInput returns a split size that gives both executors a part of the job's largest input.
func halfOfLargestInput(t *testing.T, path string) (half int64) {
	for _, node := range plan.Walk(compileJob(t, path).Roots()...) {
		if scan, ok := node.Op.(*plan.Scan); ok {
			files, err := storage.List(t.Context(), scan.Input.Paths)
			must(t, err)
			var size int64
			for _, file := range files {
				size += file.Size
			}
			half = max(half, size/2+1)
		}
	}
	return half
}
