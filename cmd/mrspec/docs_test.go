package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const repoRoot = "../.."

var (
	codeBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	codeSpan  = regexp.MustCompile("``.*?``|`.*?`")
	link      = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInSlug = regexp.MustCompile(`[^\pL\pN _-]`)
	// leadIn is what may stand between a job and its result: at most one short line that is no heading.
	leadIn = regexp.MustCompile(`^\s*([^#\s].{0,119})?\s*$`)
)

// shownJob is a whole job in the manual, and the result shown after it, if any.
type shownJob struct {
	line               int
	text               string
	resultKind, result string
}

func shownJobs(page string) []shownJob {
	var jobs []shownJob
	blocks := codeBlock.FindAllStringSubmatchIndex(page, -1)
	content := func(block []int) (kind, text string) { return page[block[2]:block[3]], page[block[4]:block[5]] }
	for i, block := range blocks {
		kind, text := content(block)
		if kind != "yaml" || !strings.HasPrefix(text, "version: 1") {
			continue
		}
		job := shownJob{line: 1 + strings.Count(page[:block[0]], "\n"), text: text}
		if i+1 < len(blocks) && leadIn.MatchString(page[block[1]:blocks[i+1][0]]) {
			if kind, text := content(blocks[i+1]); kind == "csv" || kind == "text" {
				job.resultKind, job.result = kind, text
			}
		}
		jobs = append(jobs, job)
	}
	return jobs
}

func TestShownJobsFindsResults(t *testing.T) {
	const job, result = "```yaml\nversion: 1\n```\n", "```csv\nn\n```\n"
	for between, want := range map[string]string{
		"":                                 "n\n",
		"\nIt prints:\n\n":                 "n\n",
		"\nOne line.\n\nAnother.\n":        "",
		"\n## Next\n\n":                    "",
		"```sh\nls\n```\n":                 "",
		strings.Repeat("long ", 30) + "\n": "",
	} {
		if jobs := shownJobs("```yaml\nsteps: {}\n```\n" + job + between + result); len(jobs) != 1 || jobs[0].result != want {
			t.Errorf("with %q between: got %+v, want one job with the result %q", between, jobs, want)
		}
	}
}

// TestJobsInDocs runs each page's jobs in order in a copy of examples/, so one may read what another wrote.
func TestJobsInDocs(t *testing.T) {
	eachPage(t, func(t *testing.T, _, page string) {
		jobs := shownJobs(page)
		if len(jobs) == 0 {
			return
		}
		t.Parallel()
		dir := copyOfExamples(t)
		for _, job := range jobs {
			t.Run(fmt.Sprint("line", job.line), func(t *testing.T) { job.check(t, dir) })
		}
	})
}

// TestReadmeJobRunsAnywhere does what the README's first screen says, in an empty folder.
func TestReadmeJobRunsAnywhere(t *testing.T) {
	job, dir := shownJobs(readPage(t, filepath.Join(repoRoot, "README.md")))[0], t.TempDir()
	job.resultKind, job.result = "csv", "shop,revenue\nLima,4.25\nOslo,19.50\n"
	job.check(t, dir)
	if got := outputOf(t, dir, "query", "totals.xlsx", "--type", "revenue=decimal(2)"); got != job.result {
		t.Errorf("the workbook holds\n%s", got)
	}
	if got := outputOf(t, dir, "test", "job.yaml"); !strings.HasSuffix(got, "1 passed, 0 failed\n") {
		t.Errorf("the job's test gives\n%s", got)
	}
}

func TestTutorialShowsItsMistake(t *testing.T) {
	page := readPage(t, filepath.Join(repoRoot, "docs", "guide", "tutorial.md"))
	command := exec.CommandContext(t.Context(), "mrspec", "check", "job.yaml")
	command.Dir = copyOfExamples(t)
	job := strings.Replace(shownJobs(page)[1].text, "sum(paid)", "sum(piad)", 1)
	if err := os.WriteFile(filepath.Join(command.Dir, "job.yaml"), []byte(job), 0o666); err != nil {
		t.Fatal(err)
	}
	message, err := command.CombinedOutput()
	if err == nil || !strings.Contains(page, "```text\n"+string(message)+"```") {
		t.Errorf("the tutorial does not show what check says (%v):\n%s", err, message)
	}
}

func (j shownJob) check(t *testing.T, dir string) {
	if err := os.WriteFile(filepath.Join(dir, "job.yaml"), []byte(j.text), 0o666); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(j.text, "\ntests:") {
		outputOf(t, dir, "test", "job.yaml")
	}
	got := outputOf(t, dir, "run", "job.yaml")
	if j.resultKind == "text" && got != j.result { // it may show what a terminal does
		got = outputOf(t, dir, "run", "job.yaml", "--format", "table")
	}
	if j.resultKind != "" && got != j.result {
		t.Errorf("the job prints\n%s\nbut the page shows\n%s", got, j.result)
	}
}

// outputOf runs the command that TestMain has put on the path.
func outputOf(t *testing.T, dir string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), "mrspec", args...)
	command.Dir, command.Stderr = dir, &stderr
	command.Env = append(os.Environ(), "XDG_STATE_HOME="+t.TempDir(), "GORACE=atexit_sleep_ms=0")
	stdout, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", command.Args, err, stdout, &stderr)
	}
	return string(stdout)
}

func TestLinksInDocs(t *testing.T) {
	eachPage(t, func(t *testing.T, path, page string) {
		prose := codeSpan.ReplaceAllString(codeBlock.ReplaceAllString(page, ""), "")
		for _, match := range link.FindAllStringSubmatch(prose, -1) {
			if strings.Contains(match[1], "://") {
				continue
			}
			file, anchor, _ := strings.Cut(match[1], "#")
			target := path
			if file != "" {
				target = filepath.Join(filepath.Dir(path), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("link to %s: %v", match[1], err)
			} else if anchor != "" && !slices.Contains(anchors(readPage(t, target)), anchor) {
				t.Errorf("link to %s: no such heading", match[1])
			}
		}
	})
}

// anchors names a page's headings as GitHub does.
func anchors(page string) []string {
	var names []string
	for _, match := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		names = append(names, strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

// eachPage runs a subtest for the README, the pages beside it and those under docs/.
func eachPage(t *testing.T, test func(t *testing.T, path, page string)) {
	for _, folder := range []string{".", "docs", "docs/*"} {
		paths, err := filepath.Glob(filepath.Join(repoRoot, folder, "*.md"))
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range paths {
			t.Run(filepath.Base(path), func(t *testing.T) { test(t, path, readPage(t, path)) })
		}
	}
}

func readPage(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}
