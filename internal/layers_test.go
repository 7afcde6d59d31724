package internal_test

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// TestImportsFollowTheManual holds the code to the table of packages in docs/architecture.md.
func TestImportsFollowTheManual(t *testing.T) {
	page, err := os.ReadFile("../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(page), "| Package | Its job |")
	table, _, _ = strings.Cut(table, "\n\n")
	var layers []string
	for _, row := range regexp.MustCompile("(?m)^\\| (`[^|]*`) \\|").FindAllStringSubmatch(table, -1) {
		layers = append(layers, strings.Split(strings.ReplaceAll(row[1], "`", ""), ", ")...)
	}
	layerOf := func(path string) int {
		return slices.IndexFunc(layers, func(layer string) bool {
			tree, isTree := strings.CutSuffix("mrspec/"+layer, "/...")
			return path == tree || isTree && strings.HasPrefix(path, tree+"/")
		})
	}

	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{if .GoFiles}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, "../...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		importer := paths[0]
		if strings.HasPrefix(importer, "mrspec/bench/") || importer == "mrspec/internal/lang/typecheck/typechecktest" {
			continue // not part of the product
		}
		if layerOf(importer) < 0 {
			t.Errorf("%s is not in the table", importer)
		}
		for _, imported := range paths[1:] {
			if layerOf(imported) > layerOf(importer) || imported == "gopkg.in/yaml.v3" && importer != "mrspec/spec" {
				t.Errorf("%s must not import %s", importer, imported)
			}
		}
	}
}
