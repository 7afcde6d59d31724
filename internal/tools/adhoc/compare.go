package adhoc

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
	"mrspec/internal/tools/diff"
	"mrspec/internal/tools/draft"
	"mrspec/internal/tools/runner"
)

// Compare compares the rows of the first of two paths with those of the second.
func (f *Files) Compare(ctx context.Context, options diff.Options) (comparisons []*diff.Comparison, err error) {
	f.Known.Types, f.Known.Exact = maps.Collect(maps.All(f.Known.Types)), true
	err = f.widening(ctx, func(inputs []draft.Input) error {
		versions, err := f.versions(ctx, inputs)
		if err != nil {
			return err
		}
		common := commonNumbers(columnsOf(versions[0]), columnsOf(versions[1]))
		for name, unit := range inputs[0].Units {
			if other := inputs[len(inputs)-1].Units[name]; other != "" && other != unit { // $5 is not €5
				common[name] = draft.Type{Type: column.StringType}
			}
		}
		if len(common) > 0 {
			alike := *f
			maps.Copy(common, f.Known.Types)
			alike.Known.Types = common
			inputs, err = alike.draft(ctx)
			if err == nil {
				versions, err = f.versions(ctx, inputs)
			}
			if err != nil {
				return err
			}
		}
		comparisons, err = diff.Run(ctx, versions[0], versions[1], options)
		if err != nil || comparisons[0].Differs() {
			return err
		}
		return f.compareLeftOut(ctx, inputs)
	})
	return comparisons, err
}

// compareLeftOut fails if two files with the same data differ in a total, units or notes.
func (f *Files) compareLeftOut(ctx context.Context, inputs []draft.Input) error {
	var rows [2][]string
	for i, path := range f.Paths {
		in := inputs[slices.IndexFunc(inputs, func(in draft.Input) bool { return slices.Contains(in.Paths, path) })]
		var err error
		rows[i], err = in.LeftOut(ctx, path)
		if err != nil {
			return err
		}
	}
	for place := range max(len(rows[0]), len(rows[1])) {
		shown := [2]string{"none", "none"}
		for i := range rows {
			if place < len(rows[i]) {
				shown[i] = diag.Quote(rows[i][place])
			}
		}
		if place >= min(len(rows[0]), len(rows[1])) || rows[0][place] != rows[1][place] {
			return fmt.Errorf("the rows of data are the same, but the files differ in a total, a note or a row under the header: %s has %s, and %s has %s",
				diag.Escape(f.shown(0)), shown[0], diag.Escape(f.shown(1)), shown[1])
		}
	}
	return nil
}

// versions returns a job for each path. Files that look alike are one input, and so have the same types.
func (f *Files) versions(ctx context.Context, inputs []draft.Input) (versions [2]*runner.Program, err error) {
	for i, path := range f.Paths {
		reading := slices.DeleteFunc(slices.Clone(inputs), func(in draft.Input) bool { return !slices.Contains(in.Paths, path) })
		if len(reading) != 1 {
			return versions, diag.Errorf(diag.Pos{}, "diff needs one table in each file, and %s does not hold just one; write a job that reads it, and use --against", diag.Escape(f.shown(i)))
		}
		var only []string
		if len(reading[0].Paths) > 1 {
			only = []string{path}
		}
		versions[i], err = f.copying(ctx, reading[0], f.shown(1), only...)
		if err != nil {
			return versions, err
		}
	}
	return versions, nil
}

func columnsOf(p *runner.Program) plan.Columns { return p.Plan().Outputs[0].Table.Columns }

// commonNumbers returns one type for each column that holds numbers of two types, so that 9 equals 9.00.
func commonNumbers(older, newer plan.Columns) map[string]draft.Type {
	common := map[string]draft.Type{}
	for _, c := range newer {
		i := slices.Index(older.Names(), c.Name)
		if i < 0 {
			continue
		}
		switch a, b := older[i].Type, c.Type; {
		case a == b || !a.IsNumber() || !b.IsNumber():
		case a == column.FloatType || b == column.FloatType:
			common[c.Name] = draft.Type{Type: column.FloatType}
		default:
			common[c.Name] = draft.Type{Type: column.DecimalOf(int(max(a.Scale, b.Scale)))}
		}
	}
	return common
}
