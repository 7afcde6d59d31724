package spark_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"mrspec/internal/exec/flow"
	"mrspec/internal/exec/local"
	"mrspec/internal/exec/spark"
	"mrspec/internal/io/storage/s3"
	"mrspec/internal/lang/compile"
	"mrspec/internal/lang/job"
	"mrspec/spec"
)

// The loop outlasts the rounds that Spark keeps a history of. The pipe's script is only on the head.
var hostFiles = map[string]string{
	"loop.yaml": `version: 1
include: [tables.yaml]
steps:
  first: {map: {from: orders, value: {id: o_orderkey, n: o_custkey}}}
  walked:
    loop:
      start: first
      rounds: 10
      steps:
        next: {map: {from: walked, key: {id: id * 7 % 1000003}, value: n}, reduce: {aggregate: {n: sum(n * 31 + 7) % 1000}}}
`,
	"pipe.yaml": `version: 1
include: [tables.yaml]
steps:
  words:
    map: {from: orders, value: o_comment}
    pipe: {run: [python3, words.py], fields: {word: string}}
  counts:
    map: {key: word}
    pipe: {run: [uniq, -c], fields: {line: string}}
`,
	"words.py": "import sys\nfor line in sys.stdin:\n    print(*line.split(), sep='\\n')\n",
}

// TestOnThreeHosts runs on the cluster that scripts/cluster makes, where the links to the hosts are host1 to host3.
func TestOnThreeHosts(t *testing.T) {
	master, work := os.Getenv("MRSPEC_CLUSTER_MASTER"), os.Getenv("MRSPEC_CLUSTER")
	if master == "" {
		t.Skip("scripts/cluster runs this test")
	}
	jobs := prepareHostJobs(t, filepath.Join(work, "tpch"))
	session, err := spark.NewSession(spark.Settings{Master: master, Name: "test", LogDir: work, Conf: []string{
		"spark.ui.enabled=false", "spark.locality.wait=0", "spark.files=" + filepath.Join(filepath.Dir(jobs[0].path), "words.py"),
		"spark.cores.max=3", "spark.scheduler.minRegisteredResourcesRatio=1", "spark.scheduler.maxRegisteredResourcesWaitingTime=5min",
		// By default, Spark takes minutes to give up on a host.
		"spark.network.timeout=30s", "spark.network.timeoutInterval=2s", "spark.executor.heartbeatInterval=3s", "spark.shuffle.io.maxRetries=0",
	}})
	must(t, err)
	defer session.Close()
	var log string
	session.Started = func(path string) { log = path }

	t.Run("whole", func(t *testing.T) {
		for _, j := range jobs {
			t.Run(j.name, func(t *testing.T) { j.check(t, session) })
		}
	})
	t.Run("cut", func(t *testing.T) {
		checkAllWithOneCut(t, session, jobs, func() error { return exec.Command("ip", "link", "set", "host2", "down").Run() })
		text := read(t, log)
		if strings.Count(text, "Registered executor") != 3 || !regexp.MustCompile(`Lost executor \d+ on 10\.9\.0\.2`).MatchString(text) {
			t.Error("Spark did not have an executor on each host, and then lose that of the second")
		}
	})
}

// hostJob is a job, and what the local engine writes for it.
type hostJob struct{ name, path, want string }

func prepareHostJobs(t *testing.T, tables string) (jobs []hostJob) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("../../../bench/jobs/tpch")))
	for name, text := range hostFiles {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	uploadAll(t, tables, "s3://bucket/tpch/")
	names := []string{"loop", "pipe"}
	for n := 1; n <= 22; n++ {
		names = append(names, fmt.Sprintf("q%02d", n))
	}
	for _, name := range names {
		path := filepath.Join(dir, name+".yaml")
		want := runOnS3(t, nil, path)
		if strings.Count(want, "\n") < 2 {
			t.Fatalf("%s has no rows to compare", name)
		}
		jobs = append(jobs, hostJob{name, path, want})
	}
	return jobs
}

func (j hostJob) check(t *testing.T, cluster spark.Cluster) {
	if got := runOnS3(t, cluster, j.path); got != j.want {
		t.Errorf("got\n%.400s\n-- the local engine gives --\n%.400s", got, j.want)
	}
}

// checkAllWithOneCut brings every job to the middle of a shuffle, and cuts while the first of them goes on.
// A cut for each would spend most of an hour on timeouts and new executors.
func checkAllWithOneCut(t *testing.T, cluster spark.Cluster, jobs []hostJob, cut func() error) {
	var turn sync.Mutex
	var early, running sync.WaitGroup
	early.Add(len(jobs))
	cutOnce := sync.OnceValue(cut)
	for _, j := range jobs {
		c := &waiting{Cluster: cluster, turn: &turn, spread: map[int]bool{}, needsCheckpoint: j.name == "loop", cut: cutOnce}
		arrive := sync.OnceFunc(early.Done)
		c.wait = func() {
			arrive()
			early.Wait()
		}
		running.Go(func() {
			defer arrive()
			t.Run(j.name, func(t *testing.T) {
				j.check(t, c)
				if !c.waited {
					t.Error("it has no shuffle to which every host sends")
				}
			})
		})
	}
	running.Wait()
	must(t, cutOnce())
}

// waiting is one job's turns at a cluster. It waits before its first shuffle whose rows lie on all three hosts.
type waiting struct {
	spark.Cluster
	turn *sync.Mutex
	wait func()
	cut  func() error

	spread          map[int]bool // the datasets of which each host, with its one core, has made a part
	needsCheckpoint bool         // whose rows cannot be computed again
	waited          bool
}

func (w *waiting) Run(ctx context.Context, round spark.Round, progress func(int64)) (int, []byte, error) {
	fromAll := slices.ContainsFunc(round.From, func(dataset int) bool { return w.spread[dataset] })
	if round.Shuffled && fromAll && !w.needsCheckpoint && !w.waited {
		w.wait()
		w.waited = true
	}
	w.turn.Lock()
	defer w.turn.Unlock()
	dataset, reports, err := w.Cluster.Run(ctx, round, func(weight int64) {
		progress(weight)
		if w.waited {
			_ = w.cut() // which the test asks again for its error
		}
	})
	w.spread[dataset] = round.Lazy && fromAll || !round.Lazy && len(round.Tasks) >= 3
	w.needsCheckpoint = w.needsCheckpoint && !round.Checkpoint
	return dataset, reports, err
}

func (w *waiting) Fetch(ctx context.Context, dataset int, partitions []int) ([]byte, error) {
	w.turn.Lock()
	defer w.turn.Unlock()
	return w.Cluster.Fetch(ctx, dataset, partitions)
}

func uploadAll(t *testing.T, dir, folder string) {
	files, err := os.ReadDir(dir)
	must(t, err)
	for _, file := range files {
		content := read(t, filepath.Join(dir, file.Name()))
		upload, err := s3.Send(t.Context(), folder+file.Name(), strings.NewReader(content), int64(len(content)))
		must(t, err)
		must(t, upload.Complete(t.Context()))
	}
}

// runOnS3 returns what a job writes there, on the local engine if cluster is nil.
func runOnS3(t *testing.T, cluster spark.Cluster, path string) string {
	ctx, result := t.Context(), "s3://bucket/out/"+filepath.Base(path)+".csv"
	splitSize := int64(160 << 10) // for a few tasks on the largest table
	if strings.Contains(read(t, path), "lineitem") {
		splitSize = 1 << 20
	}
	must(t, s3.Remove(ctx, result))
	loaded, err := spec.Load(path)
	must(t, err)
	p, _, err := compile.Compile(ctx, job.Unseal((*job.Sealed)(loaded)), compile.Options{
		Params: map[string]string{"dir": "s3://bucket/tpch"}, Outputs: map[string]string{"": result}, AllowCommands: true,
	})
	must(t, err)
	if cluster == nil {
		_, err = local.Run(ctx, p, flow.Options{})
	} else {
		_, err = spark.Run(ctx, cluster, p, flow.Options{SplitSize: splitSize, Progress: &flow.Progress{}})
	}
	must(t, err)
	object, err := s3.Stat(ctx, result)
	must(t, err)
	reader, err := s3.Open(ctx, result, object.Size, object.ETag)
	must(t, err)
	defer reader.Close()
	content, err := io.ReadAll(reader)
	must(t, err)
	return string(content)
}
