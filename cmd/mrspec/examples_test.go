package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// copyOfExamples returns a copy of the examples' folder, beside their data, so that no job writes into the checkout.
func copyOfExamples(t *testing.T) string {
	root := t.TempDir()
	for _, folder := range []string{"examples", "testdata"} {
		if err := os.CopyFS(filepath.Join(root, folder), os.DirFS(filepath.Join(repoRoot, folder))); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(root, "examples")
}

func TestExamplesRunAndPassTheirTests(t *testing.T) {
	dir := copyOfExamples(t)
	jobs, err := filepath.Glob(filepath.Join(dir, "*.yaml"))
	if err != nil || len(jobs) == 0 {
		t.Fatal("found no examples", err)
	}
	for _, job := range jobs {
		t.Run(filepath.Base(job), func(t *testing.T) {
			if _, err := exec.LookPath("python3"); err != nil && strings.HasPrefix(filepath.Base(job), "streaming") {
				t.Skip("python3 is not on the path")
			}
			if report := outputOf(t, dir, "test", job, "--allow-commands"); !strings.HasSuffix(report, " passed, 0 failed\n") {
				t.Errorf("expected tests that pass, got\n%s", report)
			}
			outputOf(t, dir, "run", job, "--allow-commands")
		})
	}
}
