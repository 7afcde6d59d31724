// Package diff compares the results of two versions of a job.
package diff

import (
	"context"
	"fmt"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/exec/flow"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
	"mrspec/internal/tools/rewrite"
	"mrspec/internal/tools/runner"
)

// The two versions, as indexes.
const (
	before = iota
	after
)

// Options says what to compare, and how much of it to show.
type Options struct {
	Step      string   // in place of the outputs
	Key       []string // in place of the step's key
	Rows      int      // of each kind of difference
	Resources runner.Resources
}

// Comparison is the differences in one result.
type Comparison struct {
	name    string
	tables  [2]*plan.Table // one is nil if only the other version has this result
	columns []string       // the names that both have, the key's first
	keys    int
	skipped rewrite.Skips
	tally
}

// Differs reports whether the two results are not the same.
func (c *Comparison) Differs() bool { return len(c.columnChanges()) > 0 || c.rowsDiffer() }

// Run runs both versions and compares their outputs, or one step. It writes nothing.
func Run(ctx context.Context, oldVersion, newVersion *runner.Program, options Options) ([]*Comparison, error) {
	ctx, engine := newVersion.Prepare(ctx, options.Resources)
	return comparePlans(ctx, oldVersion.Plan(), newVersion.Plan(), engine, options)
}

func comparePlans(ctx context.Context, older, newer *plan.Plan, engine flow.Options, options Options) ([]*Comparison, error) {
	comparisons, err := pairUp([2]*plan.Plan{older, newer}, options.Step)
	if err != nil {
		return nil, err
	}
	paired := slices.DeleteFunc(slices.Clone(comparisons), func(c *Comparison) bool { return slices.Contains(c.tables[:], nil) })
	for _, c := range paired {
		if err := c.chooseColumns(options.Key); err != nil {
			return nil, err
		}
		if err := c.refuseStreams(ctx); err != nil {
			return nil, err
		}
	}
	for _, c := range paired {
		engine := engine
		engine.Skipped = c.skipped.Note
		if err := c.compare(ctx, rewrite.NewBuilder(older, newer), engine, options.Rows); err != nil {
			return nil, err
		}
	}
	if options.Step != "" {
		return comparisons, nil
	}
	return comparisons, checkOtherAsserts(ctx, newer, paired, engine)
}

// checkOtherAsserts runs the steps that assert something and that no comparison has run, for they would fail a run.
func checkOtherAsserts(ctx context.Context, newer *plan.Plan, compared []*Comparison, engine flow.Options) error {
	var done []*plan.Node
	for _, c := range compared {
		done = append(done, c.tables[after].Node)
	}
	for _, step := range slices.Backward(newer.Steps) { // a later step may bring earlier ones along
		if !step.Asserts || slices.Contains(plan.Walk(done...), step.Node) {
			continue
		}
		if err := rewrite.NewBuilder(newer).Rows(ctx, step.Node, nil, engine, func(*column.Batch) error { return nil }); err != nil {
			return err
		}
		done = append(done, step.Node)
	}
	return nil
}

// pairUp matches results by name. If each version has one output, those two match whatever they are called.
func pairUp(plans [2]*plan.Plan, step string) ([]*Comparison, error) {
	if step == "" && len(plans[before].Outputs) == 1 && len(plans[after].Outputs) == 1 {
		older, newer := plans[before].Outputs[0], plans[after].Outputs[0]
		return []*Comparison{{name: newer.Name, tables: [2]*plan.Table{older.Table, newer.Table}}}, nil
	}
	var comparisons []*Comparison
	add := func(version int, name string, t *plan.Table) {
		i := slices.IndexFunc(comparisons, func(c *Comparison) bool { return c.name == name })
		if i < 0 {
			i, comparisons = len(comparisons), append(comparisons, &Comparison{name: name})
		}
		comparisons[i].tables[version] = t
	}
	for _, version := range []int{after, before} {
		if step == "" {
			for _, o := range plans[version].Outputs {
				add(version, o.Name, o.Table)
			}
		} else if t, err := rewrite.Step(plans[version], step); err == nil {
			add(version, step, t)
		}
	}
	if len(comparisons) == 0 {
		_, err := rewrite.Step(plans[after], step)
		return nil, err
	}
	return comparisons, nil
}

// chooseColumns lists the columns that both results have. The key is the given one, or else the step's if both have all of it.
func (c *Comparison) chooseColumns(key []string) error {
	older, newer := c.tables[before].Columns.Names(), c.tables[after]
	common := slices.DeleteFunc(newer.Columns.Names(), func(name string) bool { return !slices.Contains(older, name) })
	for _, name := range key {
		if !slices.Contains(common, name) {
			return diag.Errorf(diag.Pos{}, "--key: %s is not a column of %s in both versions%s", diag.Quote(name), diag.Quote(c.name), diag.Suggest(name, common))
		}
	}
	if len(key) == 0 {
		for _, k := range newer.Key {
			i := newer.Columns.Index(k.ID)
			if i < 0 || !slices.Contains(common, newer.Columns[i].Name) {
				key = nil
				break
			}
			key = append(key, newer.Columns[i].Name)
		}
	}
	for i, name := range slices.Concat(key, common) {
		if !slices.Contains(c.columns, name) {
			c.columns = append(c.columns, name)
			if i < len(key) {
				c.keys++
			}
		}
	}
	return nil
}

func (c *Comparison) refuseStreams(ctx context.Context) error {
	for _, node := range plan.Walk(c.tables[before].Node, c.tables[after].Node) {
		if scan, ok := node.Op.(*plan.Scan); ok {
			files, _ := storage.List(ctx, scan.Input.Paths) // the run reports what is missing
			if slices.ContainsFunc(files, func(f storage.File) bool { return f.Stream }) {
				return diag.Errorf(diag.Pos{}, "input %s is a pipe or standard input, which only one version could read; save it to a file and pass -i %s=FILE",
					diag.Quote(scan.Input.Name), diag.Escape(scan.Input.Name))
			}
		}
	}
	return nil
}

// columnChanges describes, a line each, how the results differ apart from their rows.
func (c *Comparison) columnChanges() []string {
	switch {
	case c.tables[before] == nil:
		return []string{"only the new version has this result"}
	case c.tables[after] == nil:
		return []string{"only the old version has this result"}
	}
	older, newer := c.tables[before].Columns, c.tables[after].Columns
	var changes []string
	var places []int
	for _, col := range newer {
		i := slices.Index(older.Names(), col.Name)
		if i < 0 {
			changes = append(changes, fmt.Sprintf("column %s added (%s)", col.Name, col.Type))
			continue
		}
		places = append(places, i)
		if older[i].Type != col.Type {
			changes = append(changes, fmt.Sprintf("column %s changed from %s to %s", col.Name, older[i].Type, col.Type))
		}
	}
	for _, col := range older {
		if !slices.Contains(c.columns, col.Name) {
			changes = append(changes, fmt.Sprintf("column %s removed (%s)", col.Name, col.Type))
		}
	}
	if !slices.IsSorted(places) {
		changes = append(changes, "the columns are in another order")
	}
	return changes
}
