package spec

import (
	"slices"

	"gopkg.in/yaml.v3"

	"mrspec/internal/base/diag"
	"mrspec/internal/lang/job"
	"mrspec/internal/plan"
)

// placedText is a text that later mistakes point to.
type placedText struct {
	text string
	pos  diag.Pos
}

var placed = shape[placedText]{text.schema, func(p *parser, n *yaml.Node) placedText { return placedText{text.read(p, n), p.pos(n)} }}

// databaseOf returns what *db points to, which it makes if need be.
func databaseOf(db **plan.Database) *plan.Database {
	if *db == nil {
		*db = &plan.Database{}
	}
	return *db
}

// tableKeys are the keys that name a table, for inputs and outputs alike.
func tableKeys[T any](of func(*T) **plan.Database, tableDoc string) []key[T] {
	return []key[T]{
		setter("database", path, func(t *T, address plan.Path) { databaseOf(of(t)).Address = address },
			"In place of path: a SQLite file, or postgres://user@host:port/name. A password comes from PGPASSWORD or ~/.pgpass."),
		setter("table", placed, func(t *T, name placedText) {
			db := databaseOf(of(t))
			db.Table, db.Pos = name.text, name.pos
		}, tableDoc),
	}
}

var databaseInputKeys = append(
	tableKeys(func(in *job.Input) **plan.Database { return &in.Database }, "The database's table or view to read; in PostgreSQL perhaps schema.table."),
	setter("query", placed, func(in *job.Input, query placedText) {
		db := databaseOf(&in.Database)
		db.Query, db.Pos = query.text, query.pos
	}, "In place of table: a select, in which :day stands for a param."))

var databaseOutputKeys = tableKeys(func(o *job.Output) **plan.Database { return &o.Database }, "The database's table to write. It is created if it is not there.")

func (p *parser) finishDatabaseInput(in *job.Input, has written) {
	p.needs(has, has.key("database"), `"database"`, "table", "query")
	p.needs(has, has.key("table") || has.key("query"), `"table" or "query"`, "database")
	p.exclusive(has, "a query names its tables itself", "table", "query")
	p.onlyWithDatabase(has, "table", "query", "fields", "rest", "nulls", "on_error", "max_errors", "rejects")
	for _, f := range in.Fields {
		for _, key := range []string{"chars", "bytes", "at", "greedy"} {
			if slices.Contains(f.Keys, key) {
				p.fail(f.Pos, "%q does not apply to a column of a database", key)
			}
		}
	}
}

func (p *parser) finishDatabaseOutput(has written) {
	p.needs(has, has.key("database"), `"database"`, "table")
	p.needs(has, has.key("table"), `"table"`, "database")
	p.onlyWithDatabase(has, "table", "from", "replace", "pivot")
}

// onlyWithDatabase reports the keys beside "database" that are not among those allowed.
func (p *parser) onlyWithDatabase(has written, allowed ...string) {
	for key := range has {
		if key != "" && key != "database" && !slices.Contains(allowed, key) {
			p.exclusive(has, "leave one out", "database", key)
		}
	}
}
