package decode

import (
	"bytes"
	"fmt"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// outside returns the values of a meta or folder column for r.
func (c *Converter) outside(src *source.File, r *Rows) (*column.Vector, error) {
	if c.field.Meta && c.field.Column.Name == "_line" {
		c.values.Resize(len(r.Lines))
		copy(c.values.Ints, r.Lines)
		return c.values, nil
	}
	if err := c.setConstant(src.Info, r.Sheet); err != nil {
		return nil, src.Errorf("%w", err)
	}
	c.zeros = column.Sized(c.zeros, len(r.Lines))
	c.repeated.Gather(c.values, c.zeros)
	return c.repeated, nil
}

// setConstant sets c.values to the one value that a meta or folder column has throughout a file or sheet.
func (c *Converter) setConstant(file storage.File, sheet string) error {
	c.values.Reset()
	folder, inFolder := source.FolderValue(file.Partitions, c.field)
	text := folder.Value
	switch name := c.field.Column.Name; {
	case inFolder:
		if folder.Null || IsNull([]byte(text), c.in.Nulls) {
			text = ""
		}
	case name == "_file":
		text = file.Name
	case name == "_path":
		text = file.Path
	default:
		text = sheet
	}
	if text == "" {
		c.values.AppendNull()
		return nil
	}
	parser, err := c.parser(false)
	if err != nil {
		return err
	}
	if err := parser.Append(c.values, []byte(source.ValidText(text))); err != nil {
		return fmt.Errorf("cannot read the folder %s as field %s: %w", diag.Quote(folder.Folder()), diag.Quote(folder.Column), err)
	}
	return nil
}

// OfFile returns the one value that the field has throughout a file, or a folder, which has no name.
// It returns nil if that takes reading the file.
func (c *Converter) OfFile(file storage.File) *column.Vector {
	_, inFolder := source.FolderValue(file.Partitions, c.field)
	named := file.Name != "" && c.field.Meta && (c.field.Column.Name == "_file" || c.field.Column.Name == "_path")
	if !inFolder && !named || c.setConstant(file, "") != nil {
		return nil
	}
	return c.values
}

// checkFolders fails if a column=value folder would hide another value in the file's own column.
// The folder columns of d hold their values.
func (d *Decoder) checkFolders(src *source.File, r *Rows) error {
	for i := len(src.Fields) - src.Shadowed; i < len(src.Fields); i++ {
		name := src.Fields[i].Column.Name
		outside := slices.IndexFunc(src.Outside, func(f plan.Field) bool { return f.Column.Name == name })
		c, cells := &d.columns[len(src.Fields)+outside], r.Cells[i]
		var agreed []byte
		for row := range r.Lines {
			if cells.IsNull(row) || bytes.Equal(cells.Bytes(row), agreed) {
				continue
			}
			if c.isConstant(cells.Bytes(row), r.Semicolons) {
				agreed = cells.Bytes(row)
				continue
			}
			if slices.ContainsFunc(r.Faults, func(f Fault) bool { return f.Row == row || f.Row < row && !src.Input.SkipBadRows }) {
				continue // a bad row's cells may hold anything, and the first failure is the one to report
			}
			folder, _ := source.FolderValue(src.Info.Partitions, c.field)
			key := "column"
			if !src.Takes(key) {
				key = "at"
			}
			return src.ErrorAt(r.Lines[row], "column %s is %s, but the folder says %s; to read the file's, give the field %s: %s; to read both, add a second field with that %s",
				diag.Quote(name), diag.Quote(source.ValidText(string(cells.Bytes(row)))), diag.Quote(folder.Folder()), key, diag.Quote(name), key)
		}
	}
	return nil
}

// isConstant reports whether a cell means the value that setConstant has set.
func (c *Converter) isConstant(text []byte, semicolons bool) bool {
	if c.values.IsNull(0) {
		return len(bytes.TrimSpace(text)) == 0
	}
	constant := column.Text(c.values, 0)
	if string(text) == constant || string(bytes.TrimSpace(text)) == constant {
		return true
	}
	value := column.NewVector(c.values.Type)
	parser, err := c.parser(semicolons)
	return err == nil && parser.Append(value, text) == nil && (value.IsNull(0) || column.Text(value, 0) == constant)
}

// CheckFolderTypes fails as Deliver does if a folder's value does not fit its field.
// A format that drops rows itself must call it, as it may deliver none.
func (d *Decoder) CheckFolderTypes(src *source.File) error {
	d.setUp(src)
	for i, field := range src.Outside {
		if field.Meta {
			continue
		}
		if err := d.columns[len(src.Fields)+i].setConstant(src.Info, ""); err != nil {
			return src.Errorf("%w", err)
		}
	}
	return nil
}
