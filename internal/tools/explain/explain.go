// Package explain tells people what a run of a job will do.
package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
	"mrspec/internal/plan/optimize"
	"mrspec/internal/plan/physical"
)

type kind string

const (
	inputKind     kind = "input"
	stepKind      kind = "step"
	outputKind    kind = "output"
	pipelinesKind kind = "pipelines"
)

// part is an input, a step, an output, or the list of pipelines. Its texts are not yet escaped.
type part struct {
	kind   kind
	name   string
	from   []string // the inputs and steps that it reads, each once
	unused bool
	stages []stage
}

// stage is one thing that a part does.
type stage struct {
	name, what string
	how        string // the method, where there is a choice
}

func planRun(compiled *plan.Plan) *physical.Plan {
	return physical.New(optimize.Plan(compiled), physical.Options{})
}

// describe returns the parts of a compiled plan in the job's order, without the inputs that a run does not read.
func describe(compiled *plan.Plan, run *physical.Plan) []part {
	optimized := run.Logical
	nodes, all := plan.Walk(optimized.Roots()...), plan.Walk(compiled.Roots()...)
	used := usedTables(compiled, optimized)
	var parts []part
	for _, t := range compiled.Inputs {
		if used[t.Name] != nil {
			parts = append(parts, part{kind: inputKind, name: t.Name, stages: inputStages(run, used[t.Name])})
		}
	}
	for _, t := range compiled.Steps {
		p := stepPart(t)
		p.unused = used[t.Name] == nil
		if p.unused {
			p.stages = []stage{{name: "columns", what: typed(t.Columns)}}
		} else {
			p.stages = slices.Concat(stepStages(run, used[t.Name]), skippedSorts(t.Name, all, nodes), columnStages(used[t.Name], "not computed"))
		}
		parts = append(append(parts, p), loopParts(run, t.Name, all)...)
	}
	for _, o := range compiled.Outputs {
		parts = append(parts, part{kind: outputKind, name: o.Name, from: []string{o.Table.Name}, stages: outputStages(o)})
	}
	return parts
}

func stepPart(t *plan.Table) part {
	p := part{kind: stepKind, name: t.Name}
	for _, name := range t.From {
		if !slices.Contains(p.from, name) {
			p.from = append(p.from, name)
		}
	}
	return p
}

// usedTables returns the optimized tables that an output or an assert depends on, by name.
// Being in the optimized plan is not enough: a step that changes nothing shares the node of what it reads.
func usedTables(compiled, optimized *plan.Plan) map[string]*plan.Table {
	needed, used := map[string]bool{}, map[string]*plan.Table{}
	for _, o := range compiled.Outputs {
		needed[o.Table.Name] = true
	}
	for _, t := range slices.Backward(slices.Concat(optimized.Inputs, optimized.Steps)) {
		if needed[t.Name] || t.Asserts {
			used[t.Name] = t
			for _, name := range t.From {
				needed[name] = true
			}
		}
	}
	return used
}

// inputStages describes an input of the optimized plan.
func inputStages(run *physical.Plan, t *plan.Table) []stage {
	var stages []stage
	switch op := t.Node.Op.(type) {
	case *plan.Values:
		stages = append(stages, stage{name: "rows", what: op.Describe()})
	case *plan.Scan:
		var paths []string
		for _, path := range op.Input.Paths {
			paths = append(paths, place(path, "standard input"))
		}
		if db := op.Input.Database; db != nil {
			stages = append(stages, databaseStages(db)...)
			stages[0].how, stages[1].how = how(run, t.Node), "sorted by the database"
			if db.AnyOrder {
				stages[1].how = "in any order"
			}
		} else {
			stages = append(stages, stage{name: "path", what: diag.Choices(paths) + inFormat(op.Input.Format), how: how(run, t.Node)})
		}
		if op.Input.SkipBadRows {
			stages = append(stages, stage{name: "on_error", what: "skip", how: "every declared field is checked"})
		}
	}
	read := *t
	for _, c := range t.Node.Columns {
		if read.Columns.Index(c.ID) < 0 { // _file and its like
			read.Columns = append(slices.Clip(read.Columns), c)
		}
	}
	return append(stages, columnStages(&read, "not read")...)
}

// columnStages lists the columns of an optimized table, and under the name of the second stage those that nothing uses.
func columnStages(t *plan.Table, unusedName string) []stage {
	var used, unused plan.Columns
	for _, c := range t.Columns {
		if t.Node.Columns.Index(c.ID) >= 0 {
			used = append(used, c)
		} else {
			unused = append(unused, c)
		}
	}
	stages := []stage{{name: "columns", what: cmp.Or(typed(used), "none; only the rows count")}}
	if len(unused) > 0 {
		stages = append(stages, stage{name: unusedName, what: typed(unused)})
	}
	return stages
}

func databaseStages(db *plan.Database) []stage {
	rows := stage{name: "table", what: db.Table}
	if db.Query != "" {
		rows = stage{name: "query", what: strings.Join(strings.Fields(db.Query), " ")}
	}
	return []stage{{name: "database", what: place(db.Address, "")}, rows}
}

func outputStages(o *plan.Output) []stage {
	if o.Database != nil {
		return databaseStages(o.Database)
	}
	stages := []stage{{name: "path", what: place(o.Path, "standard output") + inFormat(o.Format)}}
	if o.Parts > 1 {
		stages = append(stages, stage{name: "parts", what: fmt.Sprint(o.Parts, " by ", strings.Join(o.Table.Key.Names(), ", "))})
	}
	if len(o.PartitionBy) > 0 {
		stages = append(stages, stage{name: "partition_by", what: strings.Join(o.PartitionBy, ", ")})
	}
	if o.Pivot != nil {
		stages = append(stages, stage{name: "pivot", what: o.Pivot.Values.Text + " in a column for each " + o.Pivot.Columns.Text, how: "sorted to bring each row's cells together"})
	}
	if o.Sheet != nil && o.Sheet.Chart != nil {
		stages = append(stages, stage{name: "chart", what: fmt.Sprint(o.Sheet.Chart.Type, " by ", o.Sheet.Chart.X.Text)})
	}
	return stages
}

func place(path plan.Path, standard string) string {
	if path.Text == storage.Standard {
		return standard
	}
	return path.Text
}

func inFormat(format string) string {
	if format == "" {
		return ""
	}
	return ", as " + format
}

func typed(columns plan.Columns) string {
	texts := make([]string, len(columns))
	for i, c := range columns {
		texts[i] = c.Name + " " + c.Type.String()
	}
	return strings.Join(texts, ", ")
}
