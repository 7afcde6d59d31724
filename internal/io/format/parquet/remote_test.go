package parquet_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	pq "github.com/parquet-go/parquet-go"

	"mrspec/internal/io/storage/disk/disktest"
	"mrspec/internal/io/storage/s3/s3test"
	"mrspec/interpreter"
	"mrspec/spec"
)

func TestS3TakesARequestForEachRowGroupThatIsNeeded(t *testing.T) {
	server := s3test.Start(t)
	t.Setenv("AWS_REGION", "us-east-1")
	type record struct {
		ID    int64 `parquet:"id"`
		Point struct{ X, Y int64 }
	}
	random, records, sum := rand.New(rand.NewPCG(1, 2)), make([]record, 200_000), int64(0)
	for i := range records {
		records[i].ID, records[i].Point.X = int64(i), random.Int64N(1000)
		if i < 60_000 {
			sum += records[i].Point.X
		}
	}
	var content bytes.Buffer
	disktest.Must(t, pq.Write(&content, records, pq.MaxRowsPerRowGroup(20_000), pq.PageBufferSize(20<<10)))
	server.Put("t.parquet", content.String())
	var requests atomic.Int64
	server.Intercept(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodGet {
			requests.Add(1)
		}
		server.ServeHTTP(w, r)
	})

	path := filepath.Join(t.TempDir(), "job.yaml")
	disktest.Must(t, os.WriteFile(path, []byte(`version: 1
inputs: {t: {path: "s3://bucket/t.parquet", fields: {id: int, x: {at: Point.X, type: int}}}}
steps: {s: {map: {where: id < 60000}, reduce: {aggregate: {x: sum(x)}}}}`), 0o644))
	job, err := spec.Load(path)
	disktest.Must(t, err)
	program, err := interpreter.Compile(t.Context(), job, interpreter.CompileOptions{})
	disktest.Must(t, err)
	var stdout strings.Builder
	_, err = program.Run(t.Context(), interpreter.RunOptions{Stdout: &stdout, Workers: 3})
	const ends, groups = 2, 3
	if err != nil || stdout.String() != fmt.Sprintf("x\n%d\n", sum) || requests.Load() != ends+groups {
		t.Errorf("got %q and %v in %d requests", stdout.String(), err, requests.Load())
	}
}
