package optimize

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"mrspec/internal/base/column"
	"mrspec/internal/lang/compile"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
	"mrspec/spec"
)

var update = flag.Bool("update", false, "write the expected plans anew")

// Each file in testdata/RULE holds the steps of a job, the plan that the rule gets, and the plan that it gives.
func TestRules(t *testing.T) {
	for i, r := range rules {
		paths, _ := filepath.Glob(filepath.Join("testdata", r.name, "*.txtar"))
		if len(paths) == 0 {
			t.Errorf("the rule %s has no tests", r.name)
		}
		for _, path := range paths {
			t.Run(path, func(t *testing.T) { testRule(t, path, rules[:i], r) })
		}
	}
}

func testRule(t *testing.T, path string, earlier []rule, tested rule) {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	p := compileSteps(t, archive.Files[0].Data)
	for _, r := range earlier {
		r.apply(p)
	}
	before := printPlan(p)
	tested.apply(p)
	want := string(txtar.Format(archive))
	archive.Files = []txtar.File{archive.Files[0], {Name: "before", Data: before}, {Name: "after", Data: printPlan(p)}}
	got := txtar.Format(archive)
	if *update {
		if err := os.WriteFile(path, got, 0o600); err != nil {
			t.Fatal(err)
		}
	} else if string(got) != want {
		t.Errorf("the plans differ; if that is meant, run with -update. Got:\n%s", got)
	}
}

func TestThePlanThatIsGivenStaysAsItWas(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join("testdata", "*", "*.txtar"))
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		p := compileSteps(t, archive.Files[0].Data)
		before := string(printPlan(p))
		Plan(p)
		if after := string(printPlan(p)); after != before {
			t.Errorf("%s: the plan became\n%s", path, after)
		}
	}
}

const inputs = `version: 1
inputs:
  sales: {path: sales.csv, fields: {id: int, shop: string, item: int, amount: int}}
  items: {path: items.csv, fields: {item: int, name: string, price: int}}
`

// compileSteps compiles the rest of a job that starts with inputs.
func compileSteps(t *testing.T, rest []byte) *plan.Plan {
	dir := t.TempDir()
	for name, header := range map[string]string{"sales.csv": "id,shop,item,amount\n", "items.csv": "item,name,price\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(header), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	parsed, err := spec.Parse(filepath.Join(dir, "job.yaml"), append([]byte(inputs), rest...))
	if err != nil {
		t.Fatal(err)
	}
	p, _, err := compile.Compile(t.Context(), job.Unseal((*job.Sealed)(parsed)), compile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// printPlan gives each node a line, with its inputs below it and its columns in brackets.
func printPlan(p *plan.Plan) (text []byte) {
	names := map[plan.ColumnID]string{}
	var printNode func(node *plan.Node, indent string)
	printNode = func(node *plan.Node, indent string) {
		line := append([]string{reflect.TypeOf(node.Op).Elem().Name(), node.Op.Describe()}, details(node.Op, names)...)
		text = fmt.Appendf(text, "%s%s %v\n", indent, strings.Join(strings.Fields(strings.Join(line, " ")), " "), node.Columns.Names())
		for _, input := range node.Inputs {
			printNode(input, indent+"  ")
		}
	}
	for _, node := range plan.Walk(p.Roots()...) {
		for _, c := range node.Columns {
			names[c.ID] = c.Name
		}
	}
	for _, root := range p.Roots() {
		printNode(root, "")
	}
	return text
}

// details returns what rules set in an operation, and Describe leaves out.
func details(op plan.Op, names map[plan.ColumnID]string) (texts []string) {
	switch op := op.(type) {
	case *plan.Sort:
		if op.Keep > 0 {
			texts = append(texts, fmt.Sprint("keeping ", op.Keep))
		}
	case *plan.Join:
		if op.Unordered {
			texts = append(texts, "in any order")
		}
	case *plan.Scan:
		if op.Input.Prefilter != nil {
			texts = append(texts, "only if "+printExpr(op.Input.Prefilter, names))
		}
	}
	return texts
}

func printExpr(e *plan.Expr, names map[plan.ColumnID]string) string {
	switch e.Kind {
	case plan.ColumnRef:
		return names[e.Column]
	case plan.Literal:
		return column.Text(e.Value, 0)
	default:
		args := make([]string, len(e.Args))
		for i, arg := range e.Args {
			args[i] = printExpr(arg, names)
		}
		return fmt.Sprintf("(%s %s)", e.Name, strings.Join(args, " "))
	}
}
