package typed

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/jsonscan"
	"mrspec/internal/io/read/header"
	"mrspec/internal/io/read/source"
	"mrspec/internal/plan"
)

// Check checks the paths of an input's fields.
func Check(in *plan.Input, mistakes *diag.List) {
	for _, f := range in.Fields {
		if f.At == "" {
			continue
		}
		if path, err := jsonscan.ParsePath(f.At); err != nil {
			mistakes.Addf(f.Pos, "field %s: %v", diag.Quote(f.Column.Name), err)
		} else if len(path) == 0 || path[0].InArray {
			mistakes.Addf(f.Pos, "field %s: at starts with the name of a column, as in customer.city", diag.Quote(f.Column.Name))
		}
	}
	if in.At != "" {
		mistakes.Addf(in.Pos, "at belongs to a field in this format, whose files say what a row is")
	}
}

// Table is a file's columns, matched to the fields of an input. A column is nil if the file lacks it.
type Table struct {
	Fields, Stored []*Column // as the source's
	matched        *header.Table
}

// Match finds the source's fields among the columns at the top of a file. Their paths have been checked.
func Match(src *source.File, roots []*Node) (*Table, error) {
	byRoot, shape := *src, *src.Shape
	byRoot.Shape, shape.Fields, shape.Stored = &shape, named(src.Fields), named(src.Stored)
	names := make([]string, len(roots))
	for i, root := range roots {
		names[i] = root.Name
	}
	matched, err := header.MatchNames(&byRoot, names)
	if err != nil {
		return nil, err
	}
	t := &Table{matched: matched, Stored: make([]*Column, len(src.Stored))}
	for i, f := range src.Stored {
		if place := matched.Stored[i]; place >= 0 {
			path := jsonscan.Path{{Key: roots[place].Name}}
			if f.At != "" {
				path, _ = jsonscan.ParsePath(f.At)
			}
			t.Stored[i], err = follow(roots, place, path, f.Column.Type)
		}
		if _, lacks := err.(lacking); err != nil && (!lacks || !f.Optional) { //nolint:errorlint // nothing has wrapped it
			return nil, header.NewFieldError(src.Errorf("field %s: %w", diag.Quote(f.Column.Name), err), f)
		}
		err = nil
		if len(t.Fields) < len(src.Fields) && src.Fields[len(t.Fields)].Column == f.Column {
			t.Fields = append(t.Fields, t.Stored[i])
		}
	}
	return t, nil
}

// named returns fields that name the column at which their path starts.
func named(fields []plan.Field) []plan.Field {
	fields = slices.Clone(fields)
	for i, f := range fields {
		if f.At != "" {
			path, _ := jsonscan.ParsePath(f.At)
			fields[i].Header = path[0].Key
		}
	}
	return fields
}

// CheckReadable fails if a field that the job uses cannot be read from this file.
func (t *Table) CheckReadable(src *source.File) error {
	for i, c := range t.Fields {
		if c == nil {
			continue
		}
		if err := checkDrift(src, c, src.Fields[i]); err != nil {
			return err
		}
		if c.Node.Unsupported != "" {
			return src.Errorf("column %s is %s, which mrspec cannot read; leave it out with drop, or list what to read under fields",
				diag.Quote(c.Name), c.Node.Unsupported)
		}
	}
	return nil
}

// Schema returns the columns at the top of a file, or none if it is empty.
type Schema func(src *source.File) ([]*Node, error)

// Survey lists the columns of a file. Undeclared ones get types that fit the later files too.
func Survey(src *source.File, schema Schema) (*source.Survey, error) {
	found := &source.Survey{}
	roots, err := schema(src)
	if err != nil || len(roots) == 0 {
		return found, err
	}
	t, err := Match(src, roots)
	if err != nil {
		return nil, err
	}
	for place, name := range t.matched.Names {
		taken := false
		for i, field := range src.Stored {
			if t.matched.Stored[i] == place {
				found.Fields = append(found.Fields, field)
				taken = taken || t.Stored[i] != nil && t.Stored[i].Node == roots[place] && t.Stored[i].within == nil
			}
		}
		if !taken {
			field := source.StringField(name)
			if !src.Input.Declared {
				field.Column.Type = ColumnOf(roots[place]).knownType()
			}
			found.Fields = append(found.Fields, field)
		}
	}
	if !src.Input.Declared {
		widenTypes(src, schema, found.Fields)
	}
	for i, field := range found.Fields {
		if field.Column.Type == column.NullType {
			found.Fields[i].Column.Type = column.StringType
		}
	}
	found.Leaves = leavesOf(roots)
	return found, nil
}

// leavesOf returns a field for each value that the structs at the top of a file hold, at any depth.
func leavesOf(roots []*Node) (leaves []plan.Field) {
	const mostLeaves = 1000
	var visit func(n *Node, path jsonscan.Path, above []*Node)
	visit = func(n *Node, path jsonscan.Path, above []*Node) {
		switch {
		case len(leaves) == mostLeaves:
		case n.Shape == Struct && len(n.Children) > 0 && !slices.Contains(above, n):
			for _, member := range n.Children {
				visit(member, append(slices.Clip(path), jsonscan.Step{Key: member.Name}), append(above, n))
			}
		case len(path) > 1 && n.Unsupported == "":
			leaves = append(leaves, plan.Field{Column: plan.Column{Name: n.Name, Type: ColumnOf(n).Type}, At: path.String()})
		}
	}
	for _, root := range roots {
		visit(root, jsonscan.Path{{Key: root.Name}}, nil)
	}
	return leaves
}
