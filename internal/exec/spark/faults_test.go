package spark_test

import (
	"context"
	"errors"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"mrspec/internal/exec/flow"
	"mrspec/internal/exec/spark"
	"mrspec/internal/exec/spark/sparktest"
	"mrspec/internal/io/input"
	"mrspec/internal/io/storage/s3/s3test"
)

func TestBadRowIsFinalAndKeepsItsHint(t *testing.T) {
	cluster := sparktest.New(1)
	_, err := spark.Run(t.Context(), cluster, compileJob(t, writeJob(t, bad, byShop)), flow.Options{SplitSize: 40 << 10})
	if row, ok := errors.AsType[input.BadRow](err); !ok || !row.Stops || row.Line != 534 || cluster.Retries > 0 {
		t.Errorf("got %#v after %d retries", err, cluster.Retries)
	}
}

// Each request of a job fails once in turn, and the job must get over those that a task made.
func TestPassingFaultsAreRetried(t *testing.T) {
	server := s3test.Start(t)
	t.Setenv("AWS_MAX_ATTEMPTS", "1")
	t.Setenv("AWS_REGION", "us-east-1")
	var failAt, requests atomic.Int64
	var inTask atomic.Bool
	server.Intercept(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if inTask.Load() && requests.Add(1) == failAt.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		server.ServeHTTP(w, r)
	})
	for _, name := range []string{"sales.csv", "sales.csv.gz", "sales.jsonl", "sales.xlsx"} {
		url := "s3://bucket/" + name
		if failure := runJob(t, nil, writeJob(t, good, "steps: {all: {map: {from: sales}}}\noutputs: {all: {path: '"+url+"'}}"), flow.Options{})["error"]; failure != "" {
			t.Fatal(failure)
		}
		job := writeJob(t, "path: '"+url+"'", byShop+"outputs: {all: {path: 's3://bucket/out/result.csv'}}")
		runJob(t, nil, job, flow.Options{})
		want, retries := server.Objects("out/")["result.csv"], 0
		for failing := int64(1); failing == 1 || failing <= requests.Load(); failing++ {
			server.Put("out/result.csv", "old")
			failAt.Store(failing)
			requests.Store(0)
			cluster := sparktest.New(0)
			failure := runJob(t, watched{cluster, &inTask}, job, flow.Options{})["error"]
			if got := server.Objects("out/")["result.csv"]; failure != "" || got != want || !strings.HasPrefix(got, "shop,") {
				t.Fatalf("%s, with request %d failing: %s; the output is %.40q", filepath.Ext(name), failing, failure, got)
			}
			retries += cluster.Retries
		}
		if retries == 0 {
			t.Errorf("%s: no task was retried", name)
		}
	}
}

// watched says when its tasks are running.
type watched struct {
	spark.Cluster
	running *atomic.Bool
}

func (w watched) Run(ctx context.Context, round spark.Round, progress func(int64)) (int, []byte, error) {
	w.running.Store(true)
	defer w.running.Store(false)
	return w.Cluster.Run(ctx, round, progress)
}
