// Package database reads and writes the tables of SQLite and PostgreSQL.
//
// Values come out of a database as text, which the rules for any cell then type. They go in by one transaction
// for each database, once the job has succeeded.
package database

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// IsPostgres reports whether an address is a server's, and not a file's.
func IsPostgres(address string) bool {
	return strings.HasPrefix(address, "postgres://") || strings.HasPrefix(address, "postgresql://")
}

// IsAddress reports whether a path from the command line stands for a database.
func IsAddress(text string) bool {
	return IsPostgres(text) || slices.Contains([]string{".db", ".db3", ".sqlite", ".sqlite3"}, strings.ToLower(path.Ext(text)))
}

// CheckAddress says what is wrong with an address, without repeating it.
func CheckAddress(address string) error {
	switch {
	case diag.HidePasswords(address) != address:
		return errors.New("the address of a database must not hold a password; set PGPASSWORD, or put it in ~/.pgpass")
	case IsPostgres(address):
		return nil
	case strings.Contains(address, "://") || address == storage.Standard || address == ":memory:" ||
		regexp.MustCompile(`(^|\s)(host|dbname|service)\s*=\s*[^\s/]+(\s|$)`).MatchString(address):
		return errors.New("a database is the path of a SQLite file on this machine, or postgres://user@host:port/name")
	}
	return nil
}

// identity is the same for the spellings of one database, as far as they can be told without connecting.
func identity(address plan.Path) string {
	if location, err := storage.Locate(address); err == nil {
		return storage.Resolve(location)
	}
	return address.Text
}

// subject names a table or a query in a message.
func subject(db *plan.Database) string {
	if db.Query != "" {
		return "the query on " + diag.Escape(db.Address.Text)
	}
	return "table " + diag.Quote(db.Table) + " of " + diag.Escape(db.Address.Text)
}

func failure(verb string, db *plan.Database, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot %s %s: %w", verb, subject(db), err)
}
