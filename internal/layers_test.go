package internal_test

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestFewStages(t *testing.T) {
	const most = 10
	entries, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	folders := slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return !entry.IsDir() })
	if len(folders) > most {
		t.Errorf("internal has %d folders; put a new package in the folder of its stage", len(folders))
	}
}

// TestImportsFollowTheManual holds the code to the table of packages in docs/contributing/architecture.md.
func TestImportsFollowTheManual(t *testing.T) {
	layers := readLayers(t)
	for importer, imports := range productImports(t) {
		if layers.of(importer) < 0 {
			t.Errorf("%s belongs to no row of the table", importer)
		}
		for _, imported := range imports {
			if layers.of(imported) > layers.of(importer) || imported == "gopkg.in/yaml.v3" && importer != "mrspec/spec" {
				t.Errorf("%s must not import %s", importer, imported)
			}
		}
	}
}

// TestTheCommandGoesThroughInterpreter keeps the compiler, the readers and the engines out of cmd/mrspec.
func TestTheCommandGoesThroughInterpreter(t *testing.T) {
	allowed := layers{
		"mrspec/internal/base/...":         0,
		"mrspec/internal/tools/...":        0,
		"mrspec/internal/plan":             0, // for the options of an input, which init takes as flags
		"mrspec/internal/io/format/table":  0, // for the terminal
		"mrspec/internal/io/storage/trash": 0, // for the command of that name
		"mrspec/internal/io/storage/cache": 0, // likewise
	}
	imports := productImports(t)["mrspec/cmd/mrspec"]
	if !slices.Contains(imports, "mrspec/interpreter") {
		t.Error("cmd/mrspec does not import interpreter")
	}
	throughInterpreter := []string{"mrspec/internal/tools/explain", "mrspec/internal/tools/jobtest"}
	for _, imported := range imports {
		if strings.HasPrefix(imported, "mrspec/internal/") && allowed.of(imported) < 0 || slices.Contains(throughInterpreter, imported) {
			t.Errorf("cmd/mrspec must not import %s; go through interpreter or a tool", imported)
		}
	}
}

// layers gives the row of each name in the table. A name that ends in "/..." stands for a folder and all below it.
type layers map[string]int

func readLayers(t *testing.T) layers {
	page, err := os.ReadFile("../docs/contributing/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(page), "| Package | Its job |")
	table, _, _ = strings.Cut(table, "\n\n")
	rows := layers{}
	for i, row := range regexp.MustCompile("(?m)^\\| (`[^|]*`) \\|").FindAllStringSubmatch(table, -1) {
		for name := range strings.SplitSeq(strings.ReplaceAll(row[1], "`", ""), ", ") {
			rows["mrspec/"+name] = i
		}
	}
	return rows
}

// of returns the row that names a package most closely, or -1.
func (l layers) of(path string) int {
	if row, ok := l[path]; ok {
		return row
	}
	for parts := strings.Split(path, "/"); len(parts) > 0; parts = parts[:len(parts)-1] {
		if row, ok := l[strings.Join(parts, "/")+"/..."]; ok {
			return row
		}
	}
	return -1
}

// productImports returns what each package imports, but for the benchmarks and the helpers of tests.
func productImports(t *testing.T) map[string][]string {
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{if .GoFiles}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, "../...").Output()
	if err != nil {
		t.Fatal(err)
	}
	imports := map[string][]string{}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		helpsTests := strings.HasSuffix(paths[0], "test") && slices.Contains(paths, "testing")
		if !helpsTests && !strings.HasPrefix(paths[0], "mrspec/bench/") {
			imports[paths[0]] = paths[1:]
		}
	}
	return imports
}
