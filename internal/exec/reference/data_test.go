package reference

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
)

// generator makes one job and its data, and works out the result of each step as it goes.
type generator struct {
	*rand.Rand
	names  int
	files  map[string]string
	inputs []*table
	steps  []*table
	state  *table // of the loop that is being made
	yaml   strings.Builder

	reckless bool // the job may hold what fails
	faults   faults
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

// fresh returns a name that the job does not have yet.
func (g *generator) fresh(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// field is a column that inputs may have. Its nth value is the same in all of them, so that joins find matches.
type field struct {
	name, declared string
	typ            dataType
	common         func(n int) value
	awkward        []value
}

const firstDay = 19_770 // shortly before a leap day

func commonMoment(n int) value { return ofInt(firstDay*microsPerDay + n*microsPerDay/5) }

var fields = []field{
	{"k", "int", intType, func(n int) value { return ofInt(n - 2) }, nil},
	{"n", "int", intType, func(n int) value { return ofInt(n*n*37 - 100) }, []value{ofInt(0), ofInt(1<<53 + 1), ofInt(-1 << 40)}},
	{"x", "float", floatType, func(n int) value { return ofFloat(float64(n-3) / 10) }, []value{ofFloat(1e21), ofFloat(-1e21), ofFloat(1e-7), ofFloat(math.Pi)}},
	{"p", "decimal(2)", moneyType, func(n int) value { return ofNumber(big.NewRat(int64(n*35-105), 100)) }, []value{ofNumber(big.NewRat(999_999_999_999_999_999, 100))}},
	{"d", "date", dateType, func(n int) value { return ofInt(firstDay + n) }, []value{ofInt(-1), ofInt(0)}},
	{"t", "timestamp", momentType, commonMoment, []value{ofInt(-1), ofInt(0), ofInt(firstDay*microsPerDay + 123_456)}},
	{"b", "bool", boolType, func(n int) value { return ofBool(n%2 == 0) }, nil},
	{"s", "string", stringType, func(n int) value { return ofText(fmt.Sprintf("w%d é%d", n, n%3)) }, []value{
		ofText(`say "hi"`), ofText("a,b"), ofText("two\nlines"), ofText("\"\n1,2,\"3\n"), ofText(`"`), ofText(" padded "), ofText("茶"), ofText(`C:\W`),
	}},
	{"url", "string", stringType, func(n int) value { return ofText(fmt.Sprint("https://example.com/a/long/shared/prefix/", n)) }, []value{ofText("https://example.com/a/")}},
}

// cells returns a source of values for a field, with its own share of nulls, ties and skew.
func (g *generator) cells(f field, rows int) func() value {
	kinds, nulls, skew, awkward := pick(g, 2, 5, 12, rows+1, rows+1), pick(g, 0, 10, 10, 40), pick(g, 0, 0, 70), pick(g, 0, 20)
	return func() value {
		switch {
		case g.chance(nulls):
			return nil
		case g.chance(skew):
			return f.common(1)
		case len(f.awkward) > 0 && g.chance(awkward):
			return pick(g, f.awkward...)
		default:
			return f.common(g.IntN(kinds))
		}
	}
}

// addInput makes an input, in the job or in a file that it includes. Its id is never null, as a row with no filled cell would be ignored.
func (g *generator) addInput(rows int) {
	in := &table{name: g.fresh("in"), columns: []column{{name: "id", typ: intType}}}
	declared, sources := []string{"id: int"}, map[string]func() value{}
	format := pick(g, csvFiles, csvFiles, csvFiles, jsonLinesFiles, jsonFiles, parquetFiles, parquetFiles)
	rest := format.hasRest && g.chance(30)
	for _, f := range fields {
		if g.chance(70) {
			in.columns = append(in.columns, column{name: f.name, typ: f.typ})
			sources[f.name] = g.cells(f, rows)
			if !rest || f.declared != "string" {
				declared = append(declared, f.name+": "+f.declared)
			}
		}
	}
	for _, id := range g.Perm(rows) {
		r := row{"id": ofInt(id)}
		for _, c := range in.columns[1:] {
			r[c.name] = sources[c.name]()
		}
		in.rows = append(in.rows, r)
	}
	source := "path: " + in.name + "-*" + format.extension + ", rest: " + fmt.Sprint(rest)
	if !rest && rows > 0 && rows < 50 && g.chance(20) {
		source = "rows: " + inlineRows(in)
	} else {
		g.addFiles(in, format, rest)
	}
	g.inputs = append(g.inputs, in)
	text := fmt.Sprintf("  %s: {%s, fields: {%s}}\n", in.name, source, strings.Join(declared, ", "))
	if len(g.inputs) > 1 && g.chance(20) {
		g.files[includedFile] = cmp.Or(g.files[includedFile], "version: 1\ninputs:\n") + text
	} else {
		g.yaml.WriteString(text)
	}
}

const includedFile = "included.yaml"

// inlineRows leaves the null cells out.
func inlineRows(in *table) string {
	var rows []string
	for _, r := range in.rows {
		var cells []string
		for _, c := range in.columns {
			if r[c.name] != nil {
				cells = append(cells, fmt.Sprintf("%s: %q", c.name, printValue(c.typ, r[c.name])))
			}
		}
		rows = append(rows, "{"+strings.Join(cells, ", ")+"}")
	}
	return "[" + strings.Join(rows, ", ") + "]"
}
