package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestExamples tests and runs every example, in a copy so that none writes into the checkout.
func TestExamples(t *testing.T) {
	root := t.TempDir()
	for _, folder := range []string{"examples", "testdata"} {
		if err := os.CopyFS(filepath.Join(root, folder), os.DirFS(filepath.Join("../..", folder))); err != nil {
			t.Fatal(err)
		}
	}
	jobs, err := filepath.Glob(filepath.Join(root, "examples", "*.yaml"))
	if err != nil || len(jobs) == 0 {
		t.Fatal("found no examples", err)
	}
	for _, job := range jobs {
		t.Run(filepath.Base(job), func(t *testing.T) {
			for verb, expected := range map[string]string{"test": " passed, 0 failed", "run": ""} {
				command := exec.CommandContext(t.Context(), "mrspec", verb, job) // TestMain puts it on the path
				command.Env = append(os.Environ(), "XDG_STATE_HOME="+t.TempDir(), "GORACE=atexit_sleep_ms=0")
				out, err := command.CombinedOutput()
				if err != nil || !strings.Contains(string(out), expected) || strings.Contains(string(out), "warning:") {
					t.Errorf("mrspec %s: %v\n%s", verb, err, out)
				}
			}
		})
	}
}
