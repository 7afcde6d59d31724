package database

import (
	"context"
	"fmt"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

// conn is a connection, and all that differs between SQLite and PostgreSQL. Its errors are worded for users.
type conn interface {
	// beginReading starts a read-only transaction, and fork returns another reader of the same state.
	beginReading(db *plan.Database) error
	fork() (conn, error)
	// beginWriting starts a transaction, and lock keeps other writers from a table until that ends.
	beginWriting(zone string) error
	lock(t *table) error
	// settle runs the checks that a commit would, so that little is left that can make it fail.
	settle() error
	commit() error
	// close gives up the transaction, if there is one.
	close()

	// columns returns those of a statement's result, without running it.
	columns(s statement) ([]stored, error)
	// query runs a statement, which selects these columns, or any others as text.
	query(s statement, columns []fetched) (cursor, error)
	estimateRows(s statement, t *table) (int64, error)
	// survey returns the types that fit all values of some columns of a relation.
	survey(r *relation, columns []stored) ([]column.Type, error)

	tableNames() ([]string, error)
	table(name string) (*table, error)
	// cascades returns the quoted names of the tables whose rows would change if rows of t were deleted.
	cascades(t *table) ([]string, error)
	declaration(t column.Type, needsText func() (bool, error)) (string, error)
	// isOneOf returns the condition that a column would be read as one of some values, which it binds in s.
	isOneOf(t *table, c stored, values *column.Vector, s *statement) (string, error)
	// insert adds rows whose values have the columns' own types, or go to them as text.
	insert(t *table, columns []stored, rows func(column.Emit) error) error
}

// connect opens a database. Only with create does it make a SQLite file that is not there.
func connect(ctx context.Context, address plan.Path, create bool) (conn, error) {
	if IsPostgres(address.Text) {
		return connectPostgres(ctx, address.Text)
	}
	return openSQLite(ctx, address, create)
}

// table is a table or a view, or a name that is free for one.
type table struct {
	name, quoted string // as the job names it, and as SQL does
	exists, view bool
	reacts       bool     // a trigger or a rule may
	strict       bool     // in SQLite's sense
	key          []string // the columns of its primary key
}

// stored is a column as a database has it.
type stored struct {
	name     string
	sql      string      // how a statement names it
	declared string      // its type in SQLite
	oid      uint32      // its type in PostgreSQL
	typ      column.Type // of kind Null if only its values can tell
	digits   int         // that a time keeps of a second, if it is coarse
	coarse   bool
	longest  int  // text, in characters, or in bytes for PostgreSQL's name and "char"; 0 for any
	zeros    int  // in which every number ends, as in numeric(5, -2)
	inUTC    bool // its timestamps without an offset are in UTC, whatever the job's zone

	asText  string // follows its name, to order it by the bytes of its text
	unequal bool   // its type has no order of its own
}

// fetched is a column and the type that it is read as.
type fetched struct {
	stored
	wanted column.Type
}

// cursor is the result of a statement.
type cursor interface {
	// fill appends rows to a string vector for each column, up to a batch of them, and returns how many: 0 at the end.
	// With an error, it returns the rows before that.
	fill(cells []*column.Vector) (rows int, err error)
	close()
}

// batchBytes ends a batch of long values early.
const batchBytes = 256 << 10

func newCells(columns int) []*column.Vector {
	cells := make([]*column.Vector, columns)
	for i := range cells {
		cells[i] = column.NewVector(column.StringType)
	}
	return cells
}

// texts runs a statement that has a small result of so many columns, in which null is "".
func texts(c conn, columns int, s statement) (rows [][]string, err error) {
	result, err := c.query(s, nil)
	if err != nil {
		return nil, err
	}
	defer result.close()
	for {
		cells := newCells(columns)
		n, err := result.fill(cells)
		if n == 0 || err != nil {
			return rows, err
		}
		for row := range n {
			values := make([]string, columns)
			for i, v := range cells {
				values[i] = column.Text(v, row)
			}
			rows = append(rows, values)
		}
	}
}

// firstColumn runs a statement whose placeholders are strings.
func firstColumn(c conn, sql string, args ...string) ([]string, error) {
	s := statement{sql: sql}
	for _, arg := range args {
		value := column.NewVector(column.StringType)
		value.AppendString(arg)
		s.args = append(s.args, value)
	}
	rows, err := texts(c, 1, s)
	values := make([]string, len(rows))
	for i, row := range rows {
		values[i] = row[0]
	}
	return values, err
}

func execute(c conn, s statement) error {
	_, err := texts(c, 0, s)
	return err
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func list[T any](items []T, spell func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = spell(item)
	}
	return strings.Join(texts, ", ")
}

func names(columns []stored) []string {
	found := make([]string, len(columns))
	for i, c := range columns {
		found[i] = c.name
	}
	return found
}

// find returns the place of the column of this name, or else of the only one that differs in letter case; or -1.
func find(columns []stored, name string) (int, error) {
	var exact, alike []int
	for i, c := range columns {
		if c.name == name {
			exact = append(exact, i)
		} else if strings.EqualFold(c.name, name) {
			alike = append(alike, i)
		}
	}
	if len(exact) == 0 {
		exact = alike
	}
	switch len(exact) {
	case 0:
		return -1, nil
	case 1:
		return exact[0], nil
	}
	return -1, fmt.Errorf("several columns are named %s; in a query, give each a name of its own with as", diag.Quote(name))
}
