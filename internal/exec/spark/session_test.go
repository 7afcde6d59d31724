package spark_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"mrspec/internal/exec/flow"
	"mrspec/internal/exec/spark"
	"mrspec/internal/io/storage/s3/s3test"
)

// TestOnSpark runs everything on one cluster of two executor processes, because starting that is most of a small job's time.
func TestOnSpark(t *testing.T) {
	session, err := spark.NewSession(spark.Settings{
		Master: "local-cluster[2,1,1024]", Name: "test", LogDir: t.TempDir(),
		Conf: []string{"spark.ui.enabled=false", "spark.locality.wait=0"},
	})
	if err != nil {
		t.Skip("skipping the tests on real executors: ", err)
	}
	defer session.Close()
	t.Setenv("SPARK_LOCAL_IP", "127.0.0.1")
	t.Setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")
	var log string
	session.Started = func(path string) { log = path }
	var server *s3test.Server
	if _, err := exec.LookPath("minio"); err == nil {
		server = s3test.Start(t) // first, for the executors inherit its settings
	}

	for _, path := range examples(t) {
		t.Run("examples/"+filepath.Base(path), func(t *testing.T) { checkSucceeds(t, session, path, 0) })
	}
	for _, path := range benchmarks(t) {
		t.Run("bench/"+filepath.Base(path), func(t *testing.T) { checkSucceeds(t, session, path, halfOfLargestInput(t, path)) })
	}
	t.Run("features", func(t *testing.T) {
		checkSucceeds(t, session, writeJob(t, skipped+", rejects: out/rejects.csv", everything+folders), 40<<10)
	})
	t.Run("a failure leaves the old output", func(t *testing.T) {
		got := checkSame(t, session, writeJob(t, bad, byShop+toOld), flow.Options{SplitSize: 40 << 10})
		if !strings.HasPrefix(got["error"], "bad.csv:534: ") || got["old.csv"] != "old\n" {
			t.Errorf("got %.100q", got)
		}
	})
	t.Run("S3", func(t *testing.T) {
		if server == nil {
			t.Skip("skipping an S3 test: minio is not on the PATH")
		}
		checkS3(t, session, server)
		if n := server.Unfinished(); n > 0 || strings.Contains(read(t, log), s3test.SecretKey) {
			t.Errorf("%d uploads are left, or Spark's log holds the secret key", n)
		}
	})
	t.Run("a killed executor", func(t *testing.T) {
		checkSucceeds(t, killing(t, session, func() { kill(t, executors(t, session)[0]) }), writeJob(t, good, ranked+toOld), 10<<10)
		if !strings.Contains(read(t, log), "Lost executor") {
			t.Error("Spark lost no executor")
		}
	})
	t.Run("an interrupt", func(t *testing.T) { checkInterrupt(t, session) }) // last, for it ends the session
}

func checkInterrupt(t *testing.T, session *spark.Session) {
	path := writeJob(t, good, ranked+"outputs: {all: {path: bad.csv}}")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var processes []int
	cluster := killing(t, session, func() {
		processes = append(executors(t, session), session.Pid())
		cancel()
	})
	if _, err := spark.Run(ctx, cluster, compileJob(t, path), flow.Options{SplitSize: 20 << 10}); err == nil || err != ctx.Err() { //nolint:errorlint // not wrapped
		t.Fatalf("got %v", err)
	}
	if left, _ := os.ReadDir(filepath.Dir(path)); len(left) != 3 || read(t, filepath.Join(filepath.Dir(path), "bad.csv")) != sales(true) {
		t.Errorf("the old output changed, or something is left beside it: %v", left)
	}
	running := func(pid int) bool { return commandLine(pid) != "" }
	for deadline := time.Now().Add(time.Minute); slices.ContainsFunc(processes, running); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("Spark is still running")
		}
	}
}

// disturbed calls disturb once, while the first round that reads a shuffle is running.
type disturbed struct {
	*spark.Session
	disturb func()
}

func killing(t *testing.T, session *spark.Session, disturb func()) spark.Cluster {
	if _, err := os.Stat("/proc/self/task"); err != nil {
		t.Skip("skipping a test that finds executors through /proc")
	}
	return &disturbed{session, disturb}
}

func (d *disturbed) Run(ctx context.Context, round spark.Round, progress func(int64)) (int, []byte, error) {
	return d.Session.Run(ctx, round, func(weight int64) {
		progress(weight)
		if round.Shuffled && d.disturb != nil {
			d.disturb()
			d.disturb = nil
		}
	})
}

// executors returns those of the session's own cluster, which are children of its spark-submit.
func executors(t *testing.T, session *spark.Session) (pids []int) {
	lists, err := filepath.Glob("/proc/" + strconv.Itoa(session.Pid()) + "/task/*/children")
	must(t, err)
	for _, list := range lists {
		children, _ := os.ReadFile(list) // the thread may have ended
		for child := range strings.FieldsSeq(string(children)) {
			if pid, _ := strconv.Atoi(child); strings.Contains(commandLine(pid), "CoarseGrainedExecutorBackend") {
				pids = append(pids, pid)
			}
		}
	}
	if len(pids) == 0 {
		t.Fatal("found no executor")
	}
	return pids
}

func commandLine(pid int) string {
	text, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
	return string(text)
}

func kill(t *testing.T, pid int) {
	process, err := os.FindProcess(pid)
	must(t, err)
	must(t, process.Kill())
}

func read(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}
