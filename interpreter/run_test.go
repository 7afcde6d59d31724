package interpreter_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"mrspec/internal/io/storage/trash"
	"mrspec/internal/tools/history"
	"mrspec/interpreter"
	"mrspec/spec"
)

// total adds up the column n of in.csv. Its header is read when it is compiled.
const total = `version: 1
inputs: {t: {path: in.csv}}
steps: {total: {reduce: {aggregate: {n: sum(int(n))}}}}
`

// inFolder makes a working directory with these files, and with a history and a trash of its own.
func inFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("MRSPEC_TRASH_PERIOD", "")
	for name, text := range files {
		must(t, os.WriteFile(name, []byte(text), 0o600))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func compile(t *testing.T, text string, options interpreter.CompileOptions) *interpreter.Program {
	t.Helper()
	j, err := spec.Parse("job.yaml", []byte(text))
	must(t, err)
	p, err := interpreter.Compile(t.Context(), j, options)
	must(t, err)
	return p
}

// expect runs a program, whose output or else whose error must hold want.
func expect(t *testing.T, p *interpreter.Program, options interpreter.RunOptions, want string) {
	t.Helper()
	var out strings.Builder
	options.Stdout = &out
	_, err := p.Run(t.Context(), options)
	got := out.String()
	if err != nil {
		got = err.Error()
	}
	if !strings.Contains(got, want) {
		t.Errorf("got %.200q, want %q", got, want)
	}
}

func TestTrashPeriod(t *testing.T) {
	for _, c := range []struct {
		variable     string
		option, want time.Duration
	}{
		{"", 0, 24 * time.Hour},
		{"2h", 0, 2 * time.Hour},
		{"0", 0, 0},
		{"0", time.Hour, time.Hour},
		{"2h", -1, 0},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			inFolder(t, map[string]string{"in.csv": "n\n1\n", "out.csv": "old\n"})
			t.Setenv("MRSPEC_TRASH_PERIOD", c.variable)
			p := compile(t, total, interpreter.CompileOptions{Outputs: map[string]string{"": "out.csv"}})
			_, err := p.Run(t.Context(), interpreter.RunOptions{TrashPeriod: c.option})
			must(t, err)
			var got time.Duration
			for _, entry := range trash.List() {
				got += entry.Expires.Sub(entry.Replaced)
			}
			if got != c.want {
				t.Errorf("the old output is kept for %v", got)
			}
		})
	}
	inFolder(t, map[string]string{"in.csv": "n\n1\n"})
	t.Setenv("MRSPEC_TRASH_PERIOD", "a week")
	expect(t, compile(t, total, interpreter.CompileOptions{}), interpreter.RunOptions{}, `MRSPEC_TRASH_PERIOD is "a week"`)
}

func TestHistoryAndReportOnlyIfAsked(t *testing.T) {
	inFolder(t, map[string]string{"in.csv": "n\n1\n2\n", "bad.yaml": "version: 1\n"})
	p := compile(t, total, interpreter.CompileOptions{})
	expect(t, p, interpreter.RunOptions{}, "n\n3\n")
	if runs, _ := history.Latest(9); len(runs) != 0 {
		t.Errorf("the history has %d runs", len(runs))
	}

	asking := interpreter.RunOptions{History: true, Report: "report.json"}
	expect(t, p, asking, "n\n3\n")
	report, err := history.Read("report.json")
	must(t, err)
	if report.Outcome != history.Succeeded || report.Job != "job.yaml" || report.Inputs[0].Rows != 2 {
		t.Errorf("the report is %s", report.JSON())
	}

	_, err = interpreter.RunFile(t.Context(), "bad.yaml", interpreter.CompileOptions{}, asking)
	report, _ = history.Read("report.json")
	if runs, _ := history.Latest(9); err == nil || report.Error != err.Error() || len(runs) != 2 {
		t.Errorf("after %v, the history has %d runs and the report is %s", err, len(runs), report.JSON())
	}
}

func TestNotifyTellsOfSkippedRows(t *testing.T) {
	inFolder(t, map[string]string{"in.csv": "n\n1\nx\n"})
	p := compile(t, "version: 1\ninputs: {t: {path: in.csv, fields: {n: int}, on_error: skip}}\nsteps: {all: {}}", interpreter.CompileOptions{})
	var told string
	expect(t, p, interpreter.RunOptions{Notify: func(message string) { told += message }}, "n\n1\n")
	if !strings.Contains(told, "skipped 1 of the rows of t as bad; the first: in.csv:3") {
		t.Errorf("was told %q", told)
	}
}

func TestRunsAtOnceDoNotMeet(t *testing.T) {
	inFolder(t, map[string]string{"in.csv": "n\n1\n2\n", "out.csv": "old\n"})
	shared := compile(t, total, interpreter.CompileOptions{})
	writing := compile(t, total, interpreter.CompileOptions{Outputs: map[string]string{"": "out.csv"}})
	var runs sync.WaitGroup
	for i := range 8 {
		own := compile(t, total, interpreter.CompileOptions{Inputs: from("-"), Stdin: strings.NewReader(fmt.Sprintf("n\n%d\n", i))})
		runs.Go(func() { expect(t, own, interpreter.RunOptions{}, fmt.Sprintf("n\n%d\n", i)) })
		runs.Go(func() { expect(t, shared, interpreter.RunOptions{History: true}, "n\n3\n") })
		runs.Go(func() {
			if _, err := writing.Run(t.Context(), interpreter.RunOptions{}); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	written, _ := os.ReadFile("out.csv")
	if recorded, _ := history.Latest(99); len(recorded) != 8 || string(written) != "n\n3\n" {
		t.Errorf("the history has %d runs, and the output is %q", len(recorded), written)
	}
}

func from(path string) map[string][]string { return map[string][]string{"t": {path}} }

func TestEachProgramReadsStandardInput(t *testing.T) {
	inFolder(t, map[string]string{"a": "n\n1\n", "b": "n\n2\n"})
	defer func(stdin *os.File) { os.Stdin = stdin }(os.Stdin)
	options := interpreter.CompileOptions{Inputs: from("-")}
	for name, want := range map[string]string{"a": "n\n1\n", "b": "n\n2\n"} {
		file, err := os.Open(name)
		must(t, err)
		defer file.Close()
		os.Stdin = file

		compile(t, total, options) // takes the header from the stream, and must leave it for the next
		p := compile(t, total, options)
		expect(t, p, interpreter.RunOptions{}, want)
		expect(t, p, interpreter.RunOptions{}, "only once")

		declared := strings.Replace(total, "in.csv", "in.csv, fields: {n: int}", 1)
		expect(t, compile(t, declared, options), interpreter.RunOptions{}, "only once") // not a total of nothing
		_, err = file.Seek(0, 0)
		must(t, err)
		expect(t, compile(t, total, options), interpreter.RunOptions{}, want)
	}
}

func TestMemoryBoundsTheInputs(t *testing.T) {
	const memory, refusal = 64 << 20, "16 MiB, a quarter of --memory"
	long := strings.Repeat("0", 17<<20)
	inFolder(t, map[string]string{"in.csv": "n\n" + strings.Repeat("1\n", 1<<20) + long + "\n", "header.csv": long + "\n1\n"})
	expect(t, compile(t, total, interpreter.CompileOptions{}), interpreter.RunOptions{Memory: memory}, refusal)

	must(t, os.WriteFile("job.yaml", []byte(total), 0o600))
	_, err := interpreter.RunFile(t.Context(), "job.yaml", interpreter.CompileOptions{Inputs: from("header.csv")}, interpreter.RunOptions{Memory: memory})
	if err == nil || !strings.Contains(err.Error(), refusal) {
		t.Errorf("a long header gives %.200v", err)
	}
}
