package database

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/ncruces/go-sqlite3"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/base/memory"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// lockPatience is how long to wait for another program's transaction.
const lockPatience = time.Minute

// sqlite is a connection to a file. All readers of one state share it.
type sqlite struct {
	ctx     context.Context
	path    string
	created bool   // the file, which is to go again if nothing is committed
	zone    string // of the job that writes
	// orphans counts, for each table that a write can affect, the rows that broke a foreign key before it.
	orphans map[string]int

	mutex sync.Mutex
	db    *sqlite3.Conn
	users int
}

func openSQLite(ctx context.Context, address plan.Path, create bool) (conn, error) {
	location, err := storage.Locate(address)
	if err != nil {
		return nil, err
	}
	c := &sqlite{ctx: ctx, path: location, users: 1, orphans: map[string]int{}}
	info, err := os.Stat(location)
	switch {
	case errors.Is(err, os.ErrNotExist) && create:
		c.created, err = true, os.MkdirAll(filepath.Dir(location), 0o777)
	case err == nil && !info.Mode().IsRegular():
		err = errors.New("it is not a file")
	}
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		return nil, failure.Err
	} else if err != nil {
		return nil, err
	}
	// Even a reader opens the file for writing if it may, to roll back what a killed writer has left.
	err = c.guard(func() (err error) {
		c.db, err = sqlite3.OpenContext(sqlite3.WithMaxMemory(ctx, min(max(memory.Limit(ctx)/2, 32<<20), 2<<30)), location)
		if errors.Is(err, sqlite3.CANTOPEN) && !create {
			c.db, err = sqlite3.OpenFlags(location, sqlite3.OPEN_READONLY)
		}
		if err != nil {
			return err
		}
		c.db.SetInterrupt(ctx)
		return c.db.BusyTimeout(lockPatience)
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// guard gives work the connection for itself, and words its failure. The library panics when it runs out of memory.
func (c *sqlite) guard(work func() error) (err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("SQLite failed with %s; if a value is very long, raise --memory", diag.Quote(fmt.Sprint(cause)))
		}
	}()
	err = work()
	switch {
	case err == nil:
		return nil
	case c.ctx.Err() != nil:
		return c.ctx.Err()
	case errors.Is(err, sqlite3.NOTADB):
		return errors.New("the file is not a SQLite database, or is encrypted")
	case errors.Is(err, sqlite3.BUSY):
		return errors.New("another program keeps the database locked; end its transaction, and run the job again")
	case errors.As(err, new(sqlite3.ErrorCode)):
		return errors.New(diag.Escape(trimPrefixes(err.Error(), "sqlite3: ", "SQL logic error: ", "constraint failed: ")))
	}
	return err
}

func (c *sqlite) script(sql string) error { return c.guard(func() error { return c.db.Exec(sql) }) }

// beginReading reads the schema, because the state is fixed only by the first read.
func (c *sqlite) beginReading(*plan.Database) error {
	return c.script("pragma query_only = on; pragma temp_store = file; begin; select count(*) from sqlite_schema")
}

func (c *sqlite) fork() (conn, error) {
	c.users++
	return c, nil
}

// beginWriting waits for readers now, and not at the commit. Foreign keys are off, so that no deletion spreads
// to another table, and settle checks them.
func (c *sqlite) beginWriting(zone string) error {
	c.zone = zone
	return c.script("pragma foreign_keys = off; begin exclusive")
}

// lock has nothing left to lock, but comes before any change.
func (c *sqlite) lock(t *table) error { return c.noteOrphans(t) }

func (c *sqlite) settle() error {
	if err := c.checkOrphans(); err != nil {
		return err
	}
	return c.guard(c.db.CacheFlush)
}

func (c *sqlite) cascades(*table) ([]string, error) { return nil, nil }

func (c *sqlite) commit() error {
	c.db.SetInterrupt(context.WithoutCancel(c.ctx))
	return c.script("commit")
}

func (c *sqlite) close() {
	c.users--
	if c.users > 0 {
		return
	}
	_ = c.guard(c.db.Close) // which rolls back; if it cannot, the next connection does
	if info, err := os.Stat(c.path); c.created && err == nil && info.Size() == 0 {
		os.Remove(c.path)
	}
}

// prepare must be called within guard.
func (c *sqlite) prepare(s statement) (*sqlite3.Stmt, error) {
	prepared, _, err := c.db.Prepare(s.sql)
	if err != nil {
		return nil, err
	}
	if prepared == nil {
		return nil, errors.New("it has no statement")
	}
	for i, arg := range s.args {
		if err := bindArgument(prepared, prepared.BindIndex("$"+strconv.Itoa(i+1)), arg); err != nil {
			return nil, errors.Join(err, prepared.Close())
		}
	}
	return prepared, nil
}

func (c *sqlite) columns(s statement) (columns []stored, err error) {
	err = c.guard(func() error {
		prepared, err := c.prepare(s)
		if err != nil {
			return err
		}
		for i := range prepared.ColumnCount() {
			declared := prepared.ColumnDeclType(i)
			columns = append(columns, stored{
				name: prepared.ColumnName(i), declared: declared, typ: sqliteType(declared), asText: " collate binary", inUTC: holdsUTC(declared),
			})
		}
		return prepared.Close()
	})
	return columns, err
}

func (c *sqlite) query(s statement, columns []fetched) (cursor, error) {
	rows := &sqliteRows{conn: c, columns: columns}
	err := c.guard(func() (err error) {
		rows.statement, err = c.prepare(s)
		return err
	})
	if err != nil {
		return nil, err
	}
	return rows, nil
}

// estimateRows counts the rows of a small table, and otherwise goes by the size of the file.
func (c *sqlite) estimateRows(_ statement, t *table) (int64, error) {
	const few, rowSize = 20_000, 64
	if t != nil && !t.view {
		counted, err := firstColumn(c, fmt.Sprintf("select count(*) from (select 1 from %s limit %d)", t.quoted, few))
		if err != nil {
			return 0, err
		}
		if rows, _ := strconv.ParseInt(counted[0], 10, 64); rows < few {
			return rows, nil
		}
	}
	info, err := os.Stat(c.path)
	if err != nil {
		return 0, err
	}
	return info.Size() / rowSize, nil
}

// survey relies on the names of the storage classes: a column's least and greatest tell its mix.
// Floats beside a long integer, which no float equals, are read as text.
func (c *sqlite) survey(r *relation, columns []stored) ([]column.Type, error) {
	found, err := texts(c, len(columns), r.selecting(list(columns, func(c stored) string {
		return fmt.Sprintf(`min(nullif(typeof(%[1]s), 'null')) || ' ' || max(nullif(typeof(%[1]s), 'null')) ||
			iif(max(typeof(%[1]s) = 'integer' and %[1]s <> %[1]s + 0.0), ' long', '')`, c.sql)
	}), ""))
	if err != nil {
		return nil, err
	}
	types := make([]column.Type, len(columns))
	for i, classes := range found[0] {
		switch classes {
		case "integer integer", "integer integer long":
			types[i] = column.IntType
		case "integer real", "real real":
			types[i] = column.FloatType
		default:
			types[i] = column.StringType
		}
	}
	return types, nil
}

// tableNames leaves out SQLite's own tables, and those behind a full-text or spatial index.
func (c *sqlite) tableNames() ([]string, error) {
	return firstColumn(c, `select name from pragma_table_list where schema = 'main' and type in ('table', 'view') and name not like 'sqlite\_%' escape '\'
		and name not in (select name || '_' || value from sqlite_schema,
			json_each('["config", "content", "data", "docsize", "idx", "node", "parent", "rowid", "segdir", "segments", "stat"]')
			where sql like 'create virtual table%')
		order by name`)
}

func (c *sqlite) table(name string) (*table, error) {
	t := &table{name: name, quoted: quote(name)}
	kinds, err := firstColumn(c, "select iif(strict, 'strict', type) from pragma_table_list($1)", name)
	if err != nil || len(kinds) == 0 {
		return t, err
	}
	t.exists, t.view, t.strict, t.reacts = true, kinds[0] == "view", kinds[0] == "strict", true
	t.key, err = firstColumn(c, "select name from pragma_table_xinfo($1) where pk > 0 order by pk", name)
	return t, err
}

// insert overrides a table's own "on conflict", which could drop rows in silence.
func (c *sqlite) insert(t *table, columns []stored, rows func(column.Emit) error) error {
	return c.guard(func() error {
		prepared, err := c.prepare(statement{sql: "insert or abort into " + t.quoted +
			" (" + list(columns, func(c stored) string { return c.sql }) + ") values (" + list(columns, func(stored) string { return "?" }) + ")"})
		if err != nil {
			return err
		}
		defer prepared.Close()
		binders, done := make([]binder, len(columns)), 0
		for i, col := range columns {
			binders[i] = newBinder(prepared, i+1, col, t.strict, c.zone)
		}
		return rows(func(b *column.Batch) error {
			for row := range b.Len {
				done++
				for i, v := range b.Columns {
					if err := binders[i].bind(v, row); err != nil {
						return fmt.Errorf("row %d: %w", done, err)
					}
				}
				if err := prepared.Exec(); err != nil {
					return fmt.Errorf("%w, at row %d", err, done)
				}
			}
			return nil
		})
	})
}
