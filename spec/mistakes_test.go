package spec

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"mrspec/internal/base/diag"
	"mrspec/internal/lang/job"
)

var update = flag.Bool("update", false, "write the expected messages anew")

const mistakesFile = "testdata/mistakes.txtar"

// loadFiles loads job.yaml from among some files in memory.
func loadFiles(files map[string]string) (*job.Job, error) {
	loaded, err := LoadWith("job.yaml", func(path string) ([]byte, error) {
		if text, ok := files[strings.ReplaceAll(path, `\`, "/")]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	})
	if loaded == nil {
		return nil, err
	}
	return job.Unseal((*job.Sealed)(loaded)), err
}

func loadText(text string) (*job.Job, error) { return loadFiles(map[string]string{"job.yaml": text}) }

func wantMistake(t *testing.T, err error, want string) {
	t.Helper()
	if mistakes, _ := errors.AsType[diag.List](err); len(mistakes) != 1 || !strings.Contains(err.Error(), want) {
		t.Errorf("got %.500v, want one mistake with %q", err, want)
	}
}

func TestMessages(t *testing.T) {
	archive, err := txtar.ParseFile(mistakesFile)
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(archive.Files); i += 2 {
		wrong, want := archive.Files[i], &archive.Files[i+1].Data
		_, err := loadText(string(wrong.Data))
		if _, ok := errors.AsType[diag.List](err); !ok {
			t.Errorf("%s: got %v, want mistakes", wrong.Name, err)
		} else if got := err.Error() + "\n"; *update {
			*want = []byte(got)
		} else if got != string(*want) {
			t.Errorf("%s: got\n%swant\n%s", wrong.Name, got, *want)
		}
	}
	if *update {
		if err := os.WriteFile(mistakesFile, txtar.Format(archive), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestMistakeLeavesOtherPartsUsable(t *testing.T) {
	j, err := loadText("version: 1\nsteps:\n  a: {limt: 1}\n  b: {limit: 1}\n")
	wantMistake(t, err, "limt")
	if !j.Steps[0].Broken || j.Steps[1].Broken || len(j.Mistakes) != 1 {
		t.Errorf("got steps %+v and %+v, mistakes %v", j.Steps[0], j.Steps[1], j.Mistakes)
	}
	if j, _ := loadText("version: 1\ninput: {t: {path: a.csv}}\nsteps: {a: {}}\n"); j != nil {
		t.Error("got a job that lacks its inputs")
	}
}

func TestRefusedFiles(t *testing.T) {
	const start = "version: 1\nsteps: {s: {}}\n"
	aliases := start + "params:\n  a0: &a0 [x]\n"
	includes := map[string]string{"job.yaml": start + "include: 0.yaml"}
	for i := range maxIncludeDepth + 1 {
		aliases += fmt.Sprintf("  a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
		includes[fmt.Sprintf("%d.yaml", i)] = fmt.Sprintf("version: 1\ninclude: %d.yaml", i+1)
	}
	for want, files := range map[string]map[string]string{
		"at most 4 MiB":             {"job.yaml": start + strings.Repeat("#\n", maxFileBytes/2)},
		"grows past 8 MiB":          {"job.yaml": aliases},
		"nested more than 100 deep": {"job.yaml": start + "name: " + strings.Repeat("[", maxNesting+1) + strings.Repeat("]", maxNesting+1)},
		"nested more than 32 deep":  includes,
		"job.yaml:3:7: YAML cannot read this (invalid trailing UTF-8 octet); save the job file as UTF-8": {"job.yaml": start + "name: caf\xe9 au lait\n"},
		"cannot read the job file job.yaml": {},
		`job.yaml:4:10: "a" is already the name of a param at b.yaml:2:10`: {
			"job.yaml": start + "include: b.yaml\nparams: {a: 1}", "b.yaml": "version: 1\nparams: {a: 2}",
		},
	} {
		_, err := loadFiles(files)
		wantMistake(t, err, want)
	}
}

func FuzzParse(f *testing.F) {
	archive, err := txtar.ParseFile(mistakesFile)
	if err != nil {
		f.Fatal(err)
	}
	for _, file := range archive.Files {
		f.Add(string(file.Data))
	}
	f.Add(everyKey)
	f.Fuzz(func(t *testing.T, text string) {
		if j, err := loadText(text); j == nil && err == nil || err != nil && err.Error() == "" {
			t.Error("got neither a job nor a message")
		}
	})
}
