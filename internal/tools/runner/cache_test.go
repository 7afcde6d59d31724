package runner

import (
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"mrspec/builtins"
	"mrspec/internal/io/storage/disk/disktest"
	"mrspec/internal/io/storage/s3/s3test"
)

// rerun runs the job in dir with a cache, and expects a result and so many reused files of its first input.
func rerun(t *testing.T, dir string, options CompileOptions, want string, reused int) {
	t.Helper()
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	var got strings.Builder
	record, err := RunFile(t.Context(), filepath.Join(dir, "job.yaml"), options, Options{Stdout: &got, Cache: CacheOptions{Folder: dir}})
	disktest.Must(t, err)
	if got.String() != want || *record.Inputs[0].ReusedFiles != reused {
		t.Errorf("got %q after %v, want %q with %d files reused", got.String(), record.Reuses(), want, reused)
	}
}

func TestAnObjectOnS3GoesByItsETag(t *testing.T) {
	server := s3test.Start(t)
	dir := disktest.New(t, disktest.Tree{
		"job.yaml": `{version: 1, inputs: {t: {path: "s3://` + s3test.Bucket + `/logs/*.csv", fields: {n: int}}}, steps: {s: {reduce: {aggregate: {n: sum(n)}}}}}`,
	})
	server.Put("logs/1.csv", "n\n1\n")
	server.Put("logs/2.csv", "n\n2\n")
	server.Put("logs/3.csv", "n\n4\n")
	rerun(t, dir, CompileOptions{}, "n\n7\n", 0)
	server.Intercept(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, "/2.csv") {
			t.Error("an object that had not changed was read")
		}
		server.ServeHTTP(w, r)
	})
	server.Put("logs/3.csv", "n\n5\n")
	rerun(t, dir, CompileOptions{}, "n\n8\n", 2)
}

func TestWhatFollowsAGoFunctionIsNotKept(t *testing.T) {
	dir := disktest.New(t, disktest.Tree{
		"job.yaml": `{version: 1, inputs: {t: {path: t.csv, fields: {n: int}}}, steps: {s: {reduce: {aggregate: {n: sum(scaled(n))}}}}}`,
		"t.csv":    "n\n1\n",
	})
	var factor atomic.Int64
	options := CompileOptions{Functions: []builtins.Custom{builtins.Func1("scaled", func(n int64) (int64, error) { return n * factor.Load(), nil })}}
	factor.Store(2)
	rerun(t, dir, options, "n\n2\n", 0)
	factor.Store(3)
	rerun(t, dir, options, "n\n3\n", 1) // the rows before the function
}
