package compile

import (
	"path/filepath"
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/cell"
	"mrspec/internal/io/input"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

// inlineFields returns the columns of rows in the order of the rows, and then the declared ones that no row has.
func inlineFields(spec *job.Input) []plan.Field {
	names, values := valuesByColumn(spec.Rows)
	fields := collect(names, func(name string) plan.Field {
		if i := slices.IndexFunc(spec.Fields, func(f plan.Field) bool { return f.Column.Name == name }); i >= 0 {
			return spec.Fields[i]
		}
		f := plan.Field{Column: plan.Column{Name: name, Type: column.StringType}, Pos: spec.Pos, Declared: true}
		if !spec.Rest {
			f.Column.Type = job.TypeOf(values[name])
		}
		return f
	})
	if !spec.Rest && !slices.ContainsFunc(names, func(name string) bool { return !hasField(spec.Fields, name) }) {
		return spec.Fields
	}
	for _, f := range spec.Fields {
		if values[f.Column.Name] == nil {
			fields = append(fields, f)
		}
	}
	return fields
}

// inlineTable returns the table of rows. Their place in the input is their place in the job file.
func (c *compiler) inlineTable(spec *job.Input) *table {
	fields := withMeta(inlineFields(spec))
	t := c.valuesTable(spec.Rows, fields, &originInput{Input: &spec.Input, traits: &input.Traits{StoresNumbers: true}})
	t.open = len(spec.Rows) == 0 && !spec.Declared
	for i, v := range t.node.Op.(*plan.Values).Rows.Columns {
		if name := fields[i].Column.Name; fields[i].Meta && name != "_sheet" {
			v.Reset()
			for _, row := range spec.Rows {
				appendPlace(v, name, row.Pos)
			}
		}
	}
	return t
}

func appendPlace(v *column.Vector, name string, pos diag.Pos) {
	switch name {
	case "_line":
		v.AppendInt(int64(pos.Line))
	case "_path":
		v.AppendString(strings.ToValidUTF8(pos.Source.Name, "\uFFFD"))
	default:
		v.AppendString(strings.ToValidUTF8(filepath.Base(pos.Source.Name), "\uFFFD"))
	}
}

// valuesTable returns a table of rows that are written in the job, for an input or in its place.
func (c *compiler) valuesTable(written []job.Row, fields []plan.Field, from *originInput) *table {
	options := map[string]cell.Options{}
	fields = collect(fields, func(f plan.Field) plan.Field {
		f = c.newField(f)
		options[f.Column.Name] = cell.Options{Format: f.Format, Zone: f.Zone, Unit: f.Unit, Round: f.Round, DecimalMark: from.DecimalMark}
		return f
	})
	c.noteWrittenOrigins(from, fields, written)
	batch, err := batchOf(written, fieldColumns(fields), options)
	c.record(diag.Pos{}, err)
	return c.sourceTable(&plan.Values{Columns: fieldColumns(fields), Rows: batch}, fields)
}
