package database

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

// relation is the rows that an input names.
type relation struct {
	table   *table // nil for a query
	columns []stored
	with    statement // starts every select
	from    string
	ordered bool // by the query itself
}

func findRelation(c conn, db *plan.Database) (*relation, error) {
	if db.Query != "" {
		return queryRelation(c, db)
	}
	t, err := c.table(db.Table)
	if err != nil {
		return nil, err
	}
	if !t.exists {
		others, err := c.tableNames()
		return nil, errors.Join(fmt.Errorf("there is no such table%s", diag.Suggest(db.Table, others)), err)
	}
	columns, err := columnsOf(c, t)
	for i := range columns {
		columns[i].sql = "t." + columns[i].sql
	}
	return &relation{table: t, columns: columns, from: t.quoted + " as t"}, err
}

func columnsOf(c conn, t *table) ([]stored, error) {
	columns, err := c.columns(statement{sql: "select * from " + t.quoted})
	for i := range columns {
		columns[i].sql = quote(columns[i].name)
	}
	return columns, err
}

// queryRelation names the columns by their places, since a query's own names may repeat.
func queryRelation(c conn, db *plan.Database) (*relation, error) {
	q, err := bindQuery(db)
	if err != nil {
		return nil, err
	}
	columns, err := c.columns(q.statement)
	if err != nil {
		return nil, err
	}
	if len(columns) == 0 {
		return nil, errors.New("it gives no columns; an input takes a select")
	}
	tieBreakers := ""
	for i, col := range columns {
		columns[i].sql = "c" + strconv.Itoa(i+1)
		if q.orderEnd > 0 && !q.withTies && !col.unequal {
			tieBreakers += ", " + strconv.Itoa(i+1)
		}
	}
	const name = `"mrspec query"`
	aliases := list(columns, func(c stored) string { return c.sql })
	q.sql = "with " + name + " (" + aliases + ") as (" + q.sql[:q.orderEnd] + tieBreakers + q.sql[q.orderEnd:] + "\n) "
	return &relation{columns: columns, with: q.statement, from: name, ordered: q.orderEnd > 0}, nil
}

func (r *relation) selecting(what, orderBy string) statement {
	s := r.with
	s.sql += "select " + what + " from " + r.from
	if orderBy != "" {
		s.sql += " order by " + orderBy
	}
	return s
}

// order returns the terms that put the rows in the language's order, for a reader of the first so many columns.
// Rows that are equal in all of those cannot be told apart.
func (r *relation) order(columns int) string {
	switch {
	case r.ordered:
		return ""
	case r.table != nil && len(r.table.key) > 0:
		return list(r.table.key, func(name string) string {
			c := r.columns[slices.Index(names(r.columns), name)]
			return c.sql + c.asText
		})
	}
	return list(r.columns[:columns], func(c stored) string { return c.sql + c.asText + " nulls last" })
}

// place returns the place of a field's column, or -1 if it is optional and not there.
func (r *relation) place(f plan.Field) (int, error) {
	if f.Number > 0 {
		if f.Number <= len(r.columns) {
			return f.Number - 1, nil
		}
		if f.Optional {
			return -1, nil
		}
		return -1, fmt.Errorf("field %s takes column %d, and there are only %d", diag.Quote(f.Column.Name), f.Number, len(r.columns))
	}
	name := cmp.Or(f.Header, f.Column.Name)
	i, err := find(r.columns, name)
	if i < 0 && err == nil && !f.Optional {
		err = fmt.Errorf("there is no column %s%s", diag.Quote(name), diag.Suggest(name, names(r.columns)))
	}
	return i, err
}

// Describe returns the fields of an input, whose Fields are the declared ones. It connects only if those are not all.
func Describe(ctx context.Context, in *plan.Input) ([]plan.Field, error) {
	if in.Declared && !in.Rest {
		return slices.Clone(in.Fields), nil
	}
	c, err := startReading(ctx, in.Database)
	if err != nil {
		return nil, failure("read", in.Database, err)
	}
	defer c.close()
	fields, err := describe(c, in)
	return fields, failure("read", in.Database, err)
}

func startReading(ctx context.Context, db *plan.Database) (conn, error) {
	c, err := connect(ctx, db.Address, false)
	if err != nil {
		return nil, err
	}
	if err := c.beginReading(db); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// describe lists the fields in the order of their columns, and then those that have none.
func describe(c conn, in *plan.Input) ([]plan.Field, error) {
	r, err := findRelation(c, in.Database)
	if err != nil {
		return nil, err
	}
	byPlace, taken := map[int][]plan.Field{}, map[string]bool{}
	for _, f := range in.Fields {
		i, err := r.place(f)
		if err != nil {
			return nil, err
		}
		byPlace[i], taken[f.Column.Name] = append(byPlace[i], f), true
	}
	var fields []plan.Field
	var untyped []stored
	for i, col := range r.columns {
		if byPlace[i] != nil {
			fields = append(fields, byPlace[i]...)
			continue
		}
		if _, err := find(r.columns, col.name); err != nil {
			return nil, err
		}
		f := plan.Field{Column: plan.Column{Name: col.name, Type: col.typ}}
		for n := 2; taken[f.Column.Name] || f.Header != "" && slices.Contains(names(r.columns), f.Column.Name); n++ {
			f.Header, f.Column.Name = col.name, col.name+"_"+strconv.Itoa(n) // a field has its name, for another column
		}
		fields = append(fields, f)
		if col.typ.Kind == column.Null {
			untyped = append(untyped, col)
		}
	}
	if len(untyped) > 0 {
		types, err := c.survey(r, untyped)
		if err != nil {
			return nil, err
		}
		for i := range fields {
			if fields[i].Column.Type.Kind == column.Null {
				fields[i].Column.Type, types = types[0], types[1:]
			}
		}
	}
	return append(fields, byPlace[-1]...), nil
}

// Tables returns the names of a database's tables and views, in order.
func Tables(ctx context.Context, address plan.Path) ([]string, error) {
	c, err := startReading(ctx, &plan.Database{Address: address})
	var tables []string
	if err == nil {
		defer c.close()
		tables, err = c.tableNames()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", diag.Escape(address.Text), err)
	}
	return tables, nil
}
