package database

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/cell"
)

// isOneOf leaves the comparison to SQLite only where a value has one spelling. A day, a time or a bool has many.
func (c *sqlite) isOneOf(t *table, col stored, values *column.Vector, s *statement) (string, error) {
	compared, kind := col.sql+" collate binary", col.typ.Kind
	if kind != column.Int && kind != column.Float && (kind != column.String || strings.EqualFold(col.declared, "blob")) {
		spellings, err := c.spellings(t, col, values)
		if err != nil {
			return "", err
		}
		compared, values = "quote("+col.sql+")", spellings
	}
	var placeholders []string
	orNull := ""
	for row := range values.Len() {
		if values.IsNull(row) {
			orNull = " or " + col.sql + " is null"
		} else {
			placeholders = append(placeholders, s.bind(values, row))
		}
	}
	return compared + " in (" + strings.Join(placeholders, ", ") + ")" + orNull, nil
}

// spellings returns, as SQL quotes them, the cells of a column that an input would read as one of some values.
func (c *sqlite) spellings(t *table, col stored, values *column.Vector) (*column.Vector, error) {
	location, err := cell.Zone(c.zone)
	if err != nil {
		return nil, err
	}
	typ, options := col.typ, cell.Options{}
	if typ.Kind == column.Null {
		typ = values.Type
		if typ.Kind == column.Null || typ.Kind == column.Int { // so that 7 is not the text 007
			typ = column.StringType
		}
	}
	if col.inUTC {
		options.Zone = "UTC"
	}
	read := column.NewVector(typ.In(location))
	parser, err := cell.NewParser(read.Type, options)
	if err != nil {
		return nil, err
	}
	named := map[string]bool{}
	if failures := parse(parser, read, asTexts(values)); len(failures) > 0 {
		return nil, failures[0].Err
	}
	for row := range read.Len() {
		named[string(column.AppendJSON(nil, read, row))] = true
	}

	distinct := statement{sql: "select distinct " + col.sql + ", quote(" + col.sql + ") from " + t.quoted}
	result, err := c.query(distinct, []fetched{{col, typ}, {}})
	if err != nil {
		return nil, err
	}
	defer result.close()
	found := column.NewVector(column.StringType)
	for {
		cells := newCells(2)
		rows, err := result.fill(cells)
		if rows == 0 || err != nil {
			return found, err
		}
		unread := map[int]bool{}
		for _, failure := range parse(parser, read, cells[0]) {
			if col.typ.Kind != column.Null {
				return nil, fmt.Errorf("column %s holds %s, of which replace cannot tell whether it names it (%w); mend that row",
					diag.Quote(col.name), diag.Quote(column.Text(cells[0], failure.Row)), failure.Err)
			}
			unread[failure.Row] = true
		}
		for row := range rows {
			if !unread[row] && named[string(column.AppendJSON(nil, read, row))] {
				found.AppendRow(cells[1], row)
			}
		}
	}
}

// noteOrphans looks at a table and at those that refer to it.
func (c *sqlite) noteOrphans(t *table) error {
	tables, err := firstColumn(c, `select distinct s.name from sqlite_schema s, pragma_foreign_key_list(s.name) k
		where s.type = 'table' and s.sql not like 'create virtual%' and $1 collate nocase in (s.name, k."table")`, t.name)
	for _, name := range tables {
		orphans, failure := c.countOrphans(name)
		c.orphans[name], err = orphans, cmp.Or(err, failure)
	}
	return err
}

// checkOrphans lets pass a table that was no better before, since SQLite by default enforces no foreign key.
func (c *sqlite) checkOrphans() error {
	for _, name := range slices.Sorted(maps.Keys(c.orphans)) {
		orphans, err := c.countOrphans(name)
		if err != nil {
			return err
		}
		if orphans > c.orphans[name] {
			return fmt.Errorf("a foreign key of table %s would have no match in %d of its rows; write the rows that they refer to, or replace both tables in one job",
				diag.Quote(name), orphans)
		}
	}
	return nil
}

// countOrphans passes over foreign keys that SQLite itself cannot check: those to a missing table, or to columns that are no key.
func (c *sqlite) countOrphans(table string) (int, error) {
	found, err := firstColumn(c, "select count(*) from pragma_foreign_key_check($1) where parent collate nocase in (select name from sqlite_schema)", table)
	if err != nil && strings.Contains(err.Error(), "foreign key mismatch") {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	return strconv.Atoi(found[0])
}
