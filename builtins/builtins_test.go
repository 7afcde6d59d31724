package builtins

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the tables in docs/reference/functions.md")

const (
	page   = "../docs/reference/functions.md"
	marker = "<!-- The rest is generated: go test ./builtins -update -->\n"
)

func TestManualIsCurrent(t *testing.T) {
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	rules, _, _ := strings.Cut(string(text), marker)
	want := rules + marker + tables()
	if *update {
		if err := os.WriteFile(page, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(text) != want {
		t.Errorf("%s is out of date; run go test ./builtins -update", page)
	}
}

func tables() string {
	var out strings.Builder
	section := ""
	for _, f := range Functions() {
		if f.Kind != section {
			section = f.Kind
			fmt.Fprintf(&out, "\n## %s\n\n| Form | Meaning | Example | Result |\n|---|---|---|---|\n", section)
		}
		for _, cell := range []string{code(f.Signature), f.Doc, code(f.Example), code(f.Result)} {
			fmt.Fprintf(&out, "| %s ", strings.ReplaceAll(cell, "|", `\|`))
		}
		out.WriteString("|\n")
	}
	return out.String()
}

func code(text string) string {
	if strings.Contains(text, "`") {
		return "`` " + text + " ``"
	}
	return "`" + text + "`"
}

func TestEntriesAreCompleteAndDistinct(t *testing.T) {
	seen := map[string]bool{}
	for _, f := range Functions() {
		if seen[f.Name] || f.Kind == "" || f.Signature == "" || f.Doc == "" || f.Example == "" || f.Result == "" {
			t.Errorf("repeated or incomplete: %+v", f)
		}
		seen[f.Name] = true
	}
}
