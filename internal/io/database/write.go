package database

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

// write is the change that a target makes to its table.
type write struct {
	Target
	table      *table
	columns    []stored // one for each of the output's
	converters []*converter
	written    int // rows
}

// open creates or locks the table, and changes no rows.
func (w *write) open(c conn, emptied []string) (err error) {
	if !w.table.exists {
		err = w.create(c, w.table)
	} else if !w.table.view {
		err = c.lock(w.table)
	}
	if err != nil {
		return err
	}
	w.columns, err = w.inspect(c, emptied)
	if err != nil {
		return err
	}
	for i, col := range w.columns {
		converter, err := newConverter(w.Table.Columns[i].Type, col, w.Database.Zone)
		if err != nil {
			return err
		}
		w.converters = append(w.converters, converter)
	}
	return nil
}

// inspect makes the refusals for a table that exists, and returns its column for each of the output's.
func (w *write) inspect(c conn, emptied []string) ([]stored, error) {
	found := w.table
	if found.view {
		return nil, refuse("it is a view; name a table")
	}
	all, err := columnsOf(c, found)
	if err != nil {
		return nil, err
	}
	var columns []stored
	for _, name := range w.Table.Columns.Names() {
		i, err := find(all, name)
		switch {
		case err != nil:
			return nil, err
		case i < 0:
			return nil, refuse("it has no column %s; leave that out of the output, add it to the table, or drop the table; its columns are %s",
				diag.Quote(name), diag.Choices(names(all)))
		case slices.Contains(names(columns), all[i].name):
			return nil, refuse("two of the output's columns would go to its column %s; rename one", diag.Quote(all[i].name))
		}
		columns = append(columns, all[i])
	}
	anyRow, err := firstColumn(c, "select 1 from "+found.quoted+" limit 1")
	switch {
	case err != nil || len(anyRow) == 0:
		return columns, err
	case w.Replace.Mode == plan.ReplaceUnstated:
		return nil, refuse("it has rows; say which to replace, with replace: all or as in replace: {day: params.day}")
	}
	others, err := c.cascades(found)
	for _, other := range others {
		if !slices.Contains(emptied, other) {
			return nil, refuse("deleting its rows would change others in table %s, whose foreign key says so; replace all of that too, or write another table and merge it in",
				diag.Quote(other))
		}
	}
	return columns, err
}

func (t Target) create(c conn, free *table) error {
	if !IsPostgres(t.Database.Address.Text) {
		if err := checkNamesForSQLite(t.Table.Columns.Names()); err != nil {
			return err
		}
	}
	var definitions []string
	for i, col := range t.Table.Columns {
		declaration, err := c.declaration(col.Type, func() (bool, error) { return t.outgrowsFloat(i) })
		if err != nil {
			return err
		}
		definitions = append(definitions, quote(col.Name)+" "+declaration)
	}
	return execute(c, statement{sql: "create table " + free.quoted + " (" + strings.Join(definitions, ", ") + ")"})
}

// checkNamesForSQLite refuses two names that differ only in the case of A to Z, as the values of a pivot may.
func checkNamesForSQLite(names []string) error {
	seen := map[string]string{}
	for _, name := range names {
		folded := strings.Map(func(r rune) rune {
			if r > unicode.MaxASCII {
				return r
			}
			return unicode.ToLower(r)
		}, name)
		if other, taken := seen[folded]; taken {
			return refuse("SQLite takes the columns %s and %s for one, since it ignores letter case; rename one, or before a pivot use lower()",
				diag.Quote(other), diag.Quote(name))
		}
		seen[folded] = name
	}
	return nil
}

// outgrowsFloat reports whether a column of decimals has one that a float cannot keep.
func (t Target) outgrowsFloat(place int) (found bool, err error) {
	err = t.Rows(func(b *column.Batch) error {
		for row := 0; row < b.Len && !found; row++ {
			found = !b.Columns[place].IsNull(row) && !fitsFloat(b.Columns[place].Decimals[row])
		}
		return nil
	})
	return found, err
}

// replaced returns the from and where of the rows that the output is to take the place of.
func (w *write) replaced(c conn) (statement, error) {
	s := statement{sql: " from " + w.table.quoted + " where 1 = 1"}
	for _, fixed := range w.Replace.Fixed {
		converter := w.converters[slices.Index(w.Table.Columns.Names(), fixed.Column)]
		values, failure := converter.convert(fixed.Values)
		if failure != nil {
			return s, failure.Err
		}
		condition, err := c.isOneOf(w.table, converter.to, asStored(values, converter.to), &s)
		if err != nil {
			return s, err
		}
		s.sql += " and (" + condition + ")"
	}
	return s, nil
}

// deleteOld deletes, and never truncates or drops: readers go on seeing the old rows, and all that depends on the table stays.
func (w *write) deleteOld(c conn) error {
	if !w.table.exists || w.Replace.Mode == plan.ReplaceUnstated {
		return nil
	}
	rows, err := w.replaced(c)
	if err != nil {
		return err
	}
	if err := execute(c, statement{"delete" + rows.sql, rows.args}); err != nil || !w.table.reacts {
		return err
	}
	left, err := count(c, rows)
	if left > 0 {
		return fmt.Errorf("a trigger or a rule keeps %d of the old rows; write another table, and merge that in", left)
	}
	return err
}

// verify counts the new rows, which a trigger can drop without an error.
func (w *write) verify(c conn) error {
	if !w.table.exists {
		return nil
	}
	rows, err := w.replaced(c)
	if err != nil {
		return err
	}
	found, err := count(c, rows)
	if err == nil && found != w.written {
		return fmt.Errorf("it would hold %d rows for the %d written, as when a trigger drops, adds or moves some; write another table, and merge that in", found, w.written)
	}
	return err
}

func count(c conn, rows statement) (int, error) {
	found, err := texts(c, 1, statement{"select count(*)" + rows.sql, rows.args})
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(found[0][0])
}

// asStored returns values as text if that is what their column gets.
func asStored(values *column.Vector, to stored) *column.Vector {
	if to.typ.Kind != column.String {
		return values
	}
	return asTexts(values)
}

func asTexts(values *column.Vector) *column.Vector {
	texts := column.NewVector(column.StringType)
	for row := range values.Len() {
		if values.IsNull(row) {
			texts.AppendNull()
		} else {
			texts.AppendString(column.Text(values, row))
		}
	}
	return texts
}

func (w *write) convertRows(emit column.Emit) error {
	named := make([]map[string]bool, len(w.Replace.Fixed))
	for i, fixed := range w.Replace.Fixed {
		named[i] = map[string]bool{}
		for row := range fixed.Values.Len() {
			named[i][string(column.AppendJSON(nil, fixed.Values, row))] = true
		}
	}
	converted := &column.Batch{Columns: make([]*column.Vector, len(w.converters))}
	var text []byte
	return w.Rows(func(b *column.Batch) error {
		for i, fixed := range w.Replace.Fixed {
			values := b.Columns[slices.Index(w.Table.Columns.Names(), fixed.Column)]
			for row := range b.Len {
				text = column.AppendJSON(text[:0], values, row)
				if !named[i][string(text)] {
					return fmt.Errorf("row %d has %s %s, which replace does not name; leave such rows out with a where, or name that value too",
						w.written+row+1, diag.Escape(fixed.Column), diag.Escape(diag.Shorten(string(text))))
				}
			}
		}
		for i, c := range w.converters {
			var failure *column.RowError
			converted.Columns[i], failure = c.convert(b.Columns[i])
			if failure != nil {
				return fmt.Errorf("row %d: %w", w.written+failure.Row+1, failure.Err)
			}
		}
		converted.Len, w.written = b.Len, w.written+b.Len
		return emit(converted)
	})
}
