package reference

import (
	"fmt"
	"slices"
	"strings"
)

// fileFormat is a way to store an input's rows.
type fileFormat struct {
	extension string
	hasRest   bool // undeclared columns can be left to the first file's header
	// write returns a file's content, and gives each row its _line.
	write func(g *generator, columns []column, rows []row, mayBeEmpty bool) string
}

var (
	csvFiles       = fileFormat{".csv", true, (*generator).writeCSV}
	jsonLinesFiles = fileFormat{".jsonl", false, (*generator).writeJSONLines}
	jsonFiles      = fileFormat{".json", false, (*generator).writeJSON}
	parquetFiles   = fileFormat{".parquet", false, (*generator).writeParquet}
)

// addFiles spreads the rows over up to three files. With rest, the first file gives the order of the columns.
func (g *generator) addFiles(in *table, format fileFormat, rest bool) {
	cuts := []int{0, len(in.rows)}
	for range g.IntN(3) {
		cuts = append(cuts, g.IntN(len(in.rows)+1))
	}
	slices.Sort(cuts)
	for i := range len(cuts) - 1 {
		name, rows := fmt.Sprintf("%s-%d%s", in.name, i, format.extension), in.rows[cuts[i]:cuts[i+1]]
		columns, givesColumns := slices.Clone(in.columns), rest && i == 0
		if !givesColumns {
			g.Shuffle(len(columns), func(i, j int) { columns[i], columns[j] = columns[j], columns[i] })
		}
		g.files[name] = format.write(g, columns, rows, !givesColumns)
		for _, r := range rows {
			r["_file"] = ofText(name)
		}
	}
	in.columns = append(in.columns, column{"_file", stringType, true}, column{"_line", intType, true})
}

func (g *generator) writeCSV(columns []column, rows []row, mayBeEmpty bool) string {
	line := 2
	for _, r := range rows {
		r["_line"] = ofInt(line)
		line += 1 + strings.Count(printValue(stringType, r["s"]), "\n")
	}
	text := printCSV(g.spoiled(columns, rows))
	switch {
	case g.chance(20):
		return strings.TrimSuffix(text, "\n")
	case len(rows) == 0 && mayBeEmpty && g.chance(50):
		return ""
	default:
		return text
	}
}

func (g *generator) writeJSONLines(columns []column, rows []row, _ bool) string {
	var text strings.Builder
	for i, r := range rows {
		r["_line"] = ofInt(i + 1)
		text.WriteString(g.jsonObject(columns, r) + "\n")
	}
	return text.String()
}

// writeJSON writes an array that has each row on a line of its own.
func (g *generator) writeJSON(columns []column, rows []row, _ bool) string {
	objects := make([]string, len(rows))
	for i, r := range rows {
		r["_line"] = ofInt(i + 1)
		objects[i] = g.jsonObject(columns, r)
	}
	return "[" + strings.Join(objects, ",\n") + "]\n"
}

// jsonObject leaves some of the nulls out.
func (g *generator) jsonObject(columns []column, r row) string {
	var members []string
	for _, c := range columns {
		if r[c.name] != nil || g.chance(50) {
			members = append(members, fmt.Sprintf("%q: %s", c.name, printJSON(c.typ, r[c.name])))
		}
	}
	return "{" + strings.Join(members, ", ") + "}"
}
