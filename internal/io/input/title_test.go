package input_test

import (
	"strings"
	"testing"

	"mrspec/internal/io/input"
	"mrspec/internal/plan"
)

func TestTitleOrOneColumn(t *testing.T) {
	runCases(t, []readCase{
		{"values with bars", plain, csvFile("tags\na|b\nc|d\n"), lines("tags", "2: a|b", "3: c|d")},
		{"values after a null", plain, csvFile("tags\n\"\"\n \n;\na;1\nb;2\n"), lines("tags", "2: ∅", "3:  ", "4: ;", "5: a;1", "6: b;2")},
		{"values of several widths", plain, csvFile("tags\na;b\nc;1\nd;2;3\n"), lines("tags", "2: a;b", "3: c;1", "4: d;2;3")},
		{"decimal commas", plain, csvFile("Preis\n1,5\n2,5\n"), lines("Preis", "error: t.csv:2…one column, set a delimiter")},
		{"an unnamed column", plain, csvFile("a,\n1,x\n2,y\n"), lines("a|column2", "2: 1|x", "3: 2|y")},
		{"a title set apart", plain, csvFile("Sales\r\n\r\n2023;2024\r\n1;2\r\n"), lines("2023|2024", "4: 1|2")},
		{"a padded title", plain, csvFile("Sales;\na;b\nx;y\n"), lines("a|b", "3: x|y")},
		{"a title above numbers", plan.Input{Delimiter: ";"}, csvFile("Sales\na;b\nx;1\n"), lines("a|b", "3: x|1")},
		{"a title with a comma", plain, csvFile("Sales, Q1\n\na;b;c\n"), lines("Sales|Q1", "error: t.csv:3…line 1 is not the header, set skip")},
		{"a summary on top", plain, csvFile("Konto;1\nSaldo;2\n\na;b;c\n"), lines("Konto|1", "2: Saldo|2", "error: t.csv:4…line 1 is not the header")},
		{"a title of words", plan.Input{Format: "whitespace"}, txtFile("\nSales in Q1\na b\n"), lines("Sales|in|Q1", "error: t.txt:3…line 2 is not the header")},
	})
}

func TestADoubtfulHeaderIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"name\nAnn\nSmith, J\n":               `may be "name", or that may be a title above the header Smith, J`,
		"name,\nAnn,\nBob,note\nCy,note\n":    `may be "name"`,
		"tags\na;b\nx;1\n":                    `may be "tags"`,
		"Who,,Sales\nid,name,qty\n1,x,2\n":    "two rows, and the second has id, name, qty",
		"Town,Sales,\n,2023,2024\nOslo,1,2\n": "two rows, and the second has 2023, 2024",
		",a\nx,y\nz,1\n":                      "",
		"Sales\n\na,b\nx,y\n":                 "",
		"Sales,\na,b\nx,y\n":                  "",
		"Sales\nFriday\na,b\nx,1\n":           "",
		"a,b\nx,y\n":                          "",
	} {
		_, err := input.Describe(t.Context(), inputOver(t, plain, csvFile(text)))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v; want %q", text, err, want)
		}
	}
}
