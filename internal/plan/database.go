package plan

import (
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
)

// Database is a table or a query of SQLite or PostgreSQL.
type Database struct {
	Address Path // a SQLite file, or a postgres:// URL without a password
	Table   string
	Query   string   // in place of Table, for an input; it names Params as :day
	Pos     diag.Pos // of Table or Query
	Params  []Binding
	Zone    string // the job's

	// AnyOrder says that nothing can see the order of an input's rows, so the database need not sort them.
	AnyOrder bool
	// Snapshot, if set, names the state of a PostgreSQL database that another process holds open for this one to read.
	Snapshot string
}

// Binding is a param and its value, a vector of one row.
type Binding struct {
	Name  string
	Value *column.Vector
}

// ReadsDatabase reports whether an input reads a database, and not what a test gives in its place.
func (in *Input) ReadsDatabase() bool { return in.Database != nil && in.Content == nil }

// WithAnyOrder returns a copy of a database's input with that setting.
func (in *Input) WithAnyOrder(anyOrder bool) *Input {
	changed, db := *in, *in.Database
	changed.Database, db.AnyOrder = &db, anyOrder
	return &changed
}

// numbersRows reports whether a row's number can show: as _line, or in the account of bad rows.
func (in *Input) numbersRows(d Demand) bool {
	return in.SkipBadRows || slices.ContainsFunc(in.Fields, func(f Field) bool { return f.Meta && f.Column.Name == "_line" && d.Columns[f.Column.ID] })
}
