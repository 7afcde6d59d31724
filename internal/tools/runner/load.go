package runner

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"slices"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/input"
	"mrspec/internal/io/storage"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
	"mrspec/spec"
)

// standardJob names a job that came from standard input. Its paths are relative to the working directory.
const standardJob = "(standard input)"

// Load reads the job that a command names, where "-" is standard input. Like spec.Load, it may return a job with its mistakes.
func Load(path string, stdin io.Reader) (*spec.Job, error) {
	if path == storage.Standard {
		return loadStandard(cmp.Or[io.Reader](stdin, os.Stdin))
	}
	j, err := spec.Load(path)
	if j == nil && looksLikeData(path) {
		return nil, diag.Errorf(diag.Pos{}, `%[1]s looks like data, and this command takes a job file. To start from data:
  mrspec describe %[1]s    says what its columns hold
  mrspec query %[1]s       filters, groups and sorts its rows
  mrspec init %[1]s        prints a job that reads it`, diag.Escape(path))
	}
	return j, err
}

func loadStandard(stdin io.Reader) (*spec.Job, error) {
	const beyondAnyJob = 16 << 20 // spec says what the limit is
	text, err := io.ReadAll(io.LimitReader(stdin, beyondAnyJob))
	if err != nil {
		return nil, diag.Errorf(diag.Pos{}, "cannot read the job from standard input: %v", err)
	}
	return spec.Parse(standardJob, text)
}

// looksLikeData is asked of a file that is no valid job. JSON is YAML too, so the name alone does not tell.
func looksLikeData(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return err == nil && info.IsDir()
	}
	start, _ := io.ReadAll(io.LimitReader(file, 64<<10)) // what could be read is enough for a guess
	statesSteps := bytes.Contains(start, []byte(`"steps"`)) || bytes.Contains(start, []byte("steps:"))
	return !statesSteps && (input.FormatName(&plan.Input{}, storage.File{Name: path}) != "" || bytes.HasPrefix(start, []byte("SQLite format")))
}

// checkStandardInput refuses an input that would read what the job itself came from.
func checkStandardInput(j *job.Job, p *plan.Plan) error {
	for _, t := range p.Inputs {
		scan, ok := t.Node.Op.(*plan.Scan)
		if ok && j.Source.Name == standardJob && slices.ContainsFunc(scan.Input.Paths, func(path plan.Path) bool { return path.Text == storage.Standard }) {
			return diag.Errorf(scan.Input.Pos, "input %s cannot read standard input, since the job came from there; save one of them to a file", diag.Quote(t.Name))
		}
	}
	return nil
}
