package compile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/cell"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

var errEmpty = errors.New("it cannot be empty")

// Rows turns rows that are written in a job into a batch of these columns. A column that a row leaves out is null.
// The error is a diag.List of the names that are not among columns, and of the values that are not of their type.
func Rows(rows []job.Row, columns plan.Columns) (*column.Batch, error) {
	return batchOf(rows, columns, nil)
}

// batchOf is Rows, with the options by which the texts of some columns are read.
func batchOf(rows []job.Row, columns plan.Columns, options map[string]cell.Options) (*column.Batch, error) {
	var mistakes diag.List
	batch, names := column.NewBatch(columns.Types()), columns.Names()
	for _, row := range rows {
		for _, entry := range row.Cells {
			name := entry.Name.Text
			if i := slices.Index(names, name); i < 0 {
				mistakes.Addf(entry.Name.Pos, "unknown column %s%s", diag.Quote(name), diag.Suggest(name, names))
			} else if err := appendValue(batch.Columns[i], entry.Value, options[name]); err != nil {
				mistakes.Addf(entry.Value.Pos, "column %s is of type %s: %v", diag.Quote(name), columns[i].Type, err)
			}
		}
		batch.Len++
		for _, v := range batch.Columns {
			if v.Len() < batch.Len {
				v.AppendNull()
			}
		}
	}
	return batch, mistakes.Err()
}

// appendValue adds a YAML value to out. A scalar is read from its text, as a cell is, so 1.50 can be a decimal or a string.
func appendValue(out *column.Vector, value job.Value, options cell.Options) error {
	switch {
	case value.Kind == column.Null:
		out.AppendNull()
	case value.Kind == column.List && out.Type.Kind == column.List:
		start := out.Elems.Len()
		for _, item := range value.Items {
			if err := appendValue(out.Elems, item, options); err != nil {
				return err
			}
		}
		out.AppendSpan(start, out.Elems.Len())
	case value.Kind == column.List:
		return errors.New("found a list")
	case !utf8.ValidString(value.Text):
		return fmt.Errorf("%s is not valid UTF-8", diag.Quote(value.Text))
	case out.Type == column.StringType:
		out.AppendString(value.Text)
	case out.Type == column.NullType:
		return fmt.Errorf("found %s", diag.Quote(value.Text))
	case out.Type == column.FloatType && value.Kind == column.Int && !fitsFloat(value.Text):
		return fmt.Errorf("that would round %s; declare it an int, a decimal or a string", value.Text)
	default:
		if value.Kind != column.String { // YAML has settled how it is spelled
			options = cell.Options{Zone: options.Zone, Round: options.Round, DecimalMark: "."}
		}
		parser, err := cell.NewParser(out.Type, options)
		if err != nil {
			return err
		}
		if err := parser.Append(out, []byte(value.Text)); err != nil {
			return fmt.Errorf("cannot read %s: %w", diag.Quote(value.Text), err)
		}
	}
	return nil
}

// fitsFloat reports whether a float holds every digit of a whole number.
func fitsFloat(digits string) bool {
	f, err := strconv.ParseFloat(digits, 64)
	return err == nil && strconv.FormatFloat(f, 'f', 0, 64) == digits
}

// valuesByColumn returns the names in rows, in the order in which they first appear, and the values of each.
func valuesByColumn(rows []job.Row) (names []string, values map[string][]job.Value) {
	values = map[string][]job.Value{}
	for _, row := range rows {
		for _, entry := range row.Cells {
			if values[entry.Name.Text] == nil {
				names = append(names, entry.Name.Text)
			}
			values[entry.Name.Text] = append(values[entry.Name.Text], entry.Value)
		}
	}
	return names, values
}
