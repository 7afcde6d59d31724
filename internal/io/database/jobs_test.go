//go:build unix

package database_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/database"
	"mrspec/internal/io/database/pgtest"
	"mrspec/internal/plan"
	"mrspec/interpreter"
	"mrspec/spec"
)

// store is a database, and a way to it that is not mrspec's.
type store struct {
	address string
	run     func(sql string) string
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newSQLite(t *testing.T) store {
	path := filepath.Join(t.TempDir(), "test.db")
	db, err := sqlite3.Open(path)
	must(t, err)
	t.Cleanup(func() { db.Close() })
	return store{path, func(sql string) string {
		if !strings.HasPrefix(sql, "select") {
			must(t, db.Exec(sql))
			return ""
		}
		statement, _, err := db.Prepare(sql)
		must(t, err)
		var rows strings.Builder
		for statement.Step() {
			var values []string
			for i := range statement.ColumnCount() {
				if statement.ColumnType(i) == sqlite3.NULL {
					values = append(values, "NULL")
				} else {
					values = append(values, statement.ColumnText(i))
				}
			}
			rows.WriteString(strings.Join(values, "|") + "\n")
		}
		must(t, statement.Close())
		return rows.String()
	}}
}

// compile compiles a job in which DB stands for the database.
func (s store) compile(t *testing.T, text string) (*interpreter.Program, error) {
	path := filepath.Join(t.TempDir(), "job.yaml")
	must(t, os.WriteFile(path, []byte("version: 1\n"+strings.ReplaceAll(text, "DB", "database: '"+s.address+"'")), 0o644))
	job, err := spec.Load(path)
	if err != nil {
		return nil, err
	}
	return interpreter.Compile(t.Context(), job, interpreter.CompileOptions{})
}

// job returns what a job prints.
func (s store) job(t *testing.T, text string) (string, error) {
	program, err := s.compile(t, text)
	if err != nil {
		return "", err
	}
	var stdout strings.Builder
	_, err = program.Run(t.Context(), interpreter.RunOptions{Stdout: &stdout, Workers: 3, SplitSize: 1 << 10})
	return stdout.String(), err
}

func (s store) gives(t *testing.T, text, want string) {
	t.Helper()
	if got, err := s.job(t, text); err != nil || got != want {
		t.Errorf("%s\ngot %v\n%.600s\nwant\n%.600s", text, err, got, want)
	}
}

func (s store) fails(t *testing.T, text, want string) {
	t.Helper()
	_ = s.failure(t, text, want)
}

// failure is fails for a test that looks further at the error.
func (s store) failure(t *testing.T, text, want string) error {
	t.Helper()
	_, err := s.job(t, text)
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s\ngot %v, want %q", text, err, want)
	}
	return err
}

func (s store) holds(t *testing.T, query, want string) {
	t.Helper()
	if got := s.run(query); got != want {
		t.Errorf("%s gives\n%.600s\nwant\n%.600s", query, got, want)
	}
}

func reading(input string) string { return "inputs: {a: {DB, " + input + "}}\nsteps: {s: {}}\n" }

func writing(rows, output string) string {
	return "inputs: {a: {rows: " + rows + "}}\nsteps: {s: {}}\noutputs: {s: {DB, " + output + "}}\n"
}

// numbers is a table n of i from 1 to 20,000, which lies in another order.
const numbers = "create table n (i integer primary key, tenth integer); " +
	"with recursive r (i) as (select 20000 union all select i - 1 from r where i > 1) insert into n select i, i / 10 from r"

// TestBoth holds what is the same for the two databases.
func TestBoth(t *testing.T) {
	checks := map[string]func(*testing.T, store){
		"round trip": checkRoundTrip, "order": checkOrder, "params": checkParams, "fields": checkFields,
		"replace": checkReplace, "failures": checkFailures, "conversions": checkConversions, "names": checkNames, "times": checkTimes,
		"foreign keys": checkForeignKeys,
	}
	t.Run("SQLite", func(t *testing.T) {
		for name, check := range checks {
			t.Run(name, func(t *testing.T) { check(t, newSQLite(t)) })
		}
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		server := pgtest.Start(t)
		for name, check := range checks {
			server.Run("drop schema public cascade; create schema public")
			t.Run(name, func(t *testing.T) { check(t, store{server.URL, server.Run}) })
		}
	})
}

func checkRoundTrip(t *testing.T, s store) {
	const job = `inputs:
  a:
    fields: {id: int, b: bool, f: float, d: decimal(2), s: string, day: date, at: timestamp, l: list(string), n: list(decimal(1))}
    rows:
      - {id: -9223372036854775808, b: true, f: 0.1, d: -0.05, s: "", day: 0001-01-01, at: 1969-12-31T23:59:59.999999Z, l: [], n: [1.5, null]}
      - {id: 2}
      - {id: 3, b: false, f: 1.7976931348623157e308, d: 1234567890123.45, s: "\\N\t\"q\"\r\n\\.é😀", l: ["", null, "NULL", "a,\"b\"\\{}\n"]}
      - {id: 9223372036854775807, f: 3, d: 7, s: " 007 ", day: 9999-12-31, at: 2024-10-27T01:30:00Z}
steps:
  s: {map: {value: [id, b, f, d, s, day, at, l, n, {wide: d * d * 1000003}]}}
`
	for i, zone := range []string{"", "zone: Europe/Oslo\n", "zone: '-08:00'\n"} {
		const printed = "outputs: {s: {format: jsonl}}"
		want, err := s.job(t, zone+job+printed)
		must(t, err)
		table := fmt.Sprint("table: t", i)
		s.gives(t, zone+job+"outputs: {s: {DB, "+table+"}}", "")
		s.gives(t, zone+reading(table)+printed, want)
	}
	s.holds(t, "select count(*) from t0 where d > 10", "1\n") // a number to SQL too
}

func checkOrder(t *testing.T, s store) {
	s.run(`create table keyed (v integer, b text, a integer, primary key (a, b)); insert into keyed values (1, 'a', 2), (2, 'b', 1), (3, 'B', 2);
		create table loose (x text, y integer); insert into loose values (null, 1), ('b', 2), ('a', null), ('B', 4), ('a', 3); ` + numbers)
	s.gives(t, reading("table: keyed, fields: {v: int}"), "v\n2\n3\n1\n")
	s.gives(t, reading("table: loose"), "x,y\nB,4\na,3\na,\nb,2\n,1\n")
	s.gives(t, reading("query: 'select y, x from loose where y < 3;'"), "y,x\n1,\n2,b\n")
	s.gives(t, reading("query: \"select tenth, i from n where i < 22 order by tenth desc -- ties\\n limit 3\""), "tenth,i\n2,20\n2,21\n1,10\n")
	s.gives(t, "inputs: {a: {DB, table: n}}\nsteps: {s: {map: {where: i != _line}}}", "i,tenth\n")
	s.gives(t, "inputs: {a: {DB, table: n}}\nsteps: {s: {reduce: {aggregate: {rows: count(), first: first(i), last: last(i)}}}}", "rows,first,last\n20000,1,20000\n")
	s.gives(t, "inputs: {a: {DB, table: n}}\nsteps: {s: {reduce: {aggregate: {rows: count()}}}}", "rows\n20000\n")
	s.gives(t, "inputs: {a: {DB, table: n}}\nsteps: {s: {limit: 1}}", "i,tenth\n1,0\n")
	// The sum takes its rows in any order, and its failure is still the first.
	s.fails(t, "inputs: {a: {DB, table: n, fields: {tenth: bool}}}\nsteps: {s: {reduce: {aggregate: {rows: count(tenth)}}}}", "#n:20: ")
}

func checkParams(t *testing.T, s store) {
	s.run("create table t (id integer, town text, day date); insert into t values (1, 'Oslo', '2024-03-01'), (2, 'x'' or ''1''=''1', '2024-03-02')")
	const params = `params: {town: "x' or '1'='1", id: 1, day: {type: date, default: 2024-03-02}, ids: [2, 3], none: {type: list(int), default: []}}` + "\n"
	for condition, want := range map[string]string{
		"town = :town": "2\n", "day < :day and id = :id and :id > 0": "1\n", "id in (:ids)": "2\n", "id not in (:none)": "1\n2\n",
	} {
		s.gives(t, params+reading(`query: "select id from t where `+condition+`"`), "id\n"+want)
	}
	s.fails(t, params+reading(`query: "select :towm"`), `did you mean "town"`)
	s.fails(t, params+reading(`query: "select '${town}'"`), "write :town")
	s.fails(t, reading(`query: "delete from t returning id"`), "cannot read the query")
	s.holds(t, "select count(*) from t", "2\n")
}

// A job that fetches what came after its last run must not get that run's last row again.
func checkTimes(t *testing.T, s store) {
	for i, zone := range []string{"", "zone: Asia/Tokyo\n"} {
		table := fmt.Sprint("t", i)
		s.gives(t, zone+"inputs: {a: {fields: {id: int, at: timestamp}, rows: [{id: 1, at: 2024-03-01T08:00:00Z}, {id: 2, at: 2024-03-01T08:00:00.5Z}]}}\n"+
			"steps: {s: {}}\noutputs: {s: {DB, table: "+table+"}}", "")
		const params = "params: {last: {type: timestamp, default: 2024-03-01T08:00:00Z}}\n"
		s.gives(t, zone+params+reading("query: 'select id from "+table+" where at > :last'"), "id\n2\n")
		s.gives(t, zone+params+reading("query: 'select id from "+table+" where at = :last'"), "id\n1\n")
		s.gives(t, "zone: '-01:00'\n"+reading("query: 'select at from "+table+" where id = 1'"), "at\n2024-03-01T07:00:00-01:00\n")
	}
}

func checkFields(t *testing.T, s store) {
	s.run("create table t (id integer primary key, amount text, price numeric); insert into t values (1, '5', 1.5), (2, 'n/a', 2), (3, '', null)")
	s.gives(t, reading("table: t, nulls: [n/a], fields: {n: {column: amount, type: int}, gone: {optional: true}, ID: int}"), "n,gone,ID\n5,,1\n,,2\n,,3\n")
	s.gives(t, reading("table: t, on_error: skip, rest: true, fields: {amount: int, price: decimal(2)}"), "id,amount,price\n1,5,1.50\n3,,\n")
	s.gives(t, "inputs: {a: {DB, query: 'select count(*) as n, sum(price) as total from t'}}\nsteps: {s: {map: {value: {x: n + total}}}}", "x\n6.5\n")
	s.fails(t, reading("table: t, fields: {amount: int}"), `#t:2: field "amount"`)
	s.fails(t, reading("table: t, fields: {amuont: int}"), `did you mean "amount"`)
	s.fails(t, reading("table: tt"), "no such table")
	s.fails(t, reading("query: 'select id, id from t'"), "several columns")
	// A column that fails in the database shows whether it is fetched.
	s.run("create view v as select id, abs(-9223372036854775807 - id) as overflows from t")
	s.gives(t, reading("table: v, fields: {id: int}"), "id\n1\n2\n3\n")
	s.fails(t, reading("table: v, fields: {overflows: int}"), "cannot read")
}

func checkReplace(t *testing.T, s store) {
	const rows = "select day, n, note from t order by n"
	s.run("create table t (day date, n integer, note text default 'new'); create unique index by_n on t (n); create view v as select n from t")
	s.gives(t, writing("[{N: 1, day: '2024-03-01'}, {N: 2, day: '2024-03-02'}, {N: 3}]", "table: t"), "")
	if err := s.failure(t, writing("[{n: 4}]", "table: t"), "it has rows"); !errors.As(err, new(diag.List)) {
		t.Error("that is no refusal")
	}
	s.gives(t, writing("[{n: 5, day: '2024-03-02'}]", `table: t, replace: {day: "['2024-03-02', nil]"}`), "")
	s.fails(t, writing("[{n: 6, day: '2024-03-03'}]", `table: t, replace: {day: "'2024-03-02'"}`), "which replace does not name")
	s.fails(t, writing("[{n: 7}, {n: 7}]", "table: t, replace: all"), "cannot write")
	s.fails(t, writing("[{m: 7}]", "table: t, replace: all"), `no column "m"`)
	s.fails(t, writing("[{n: 7}]", "table: v, replace: all"), "it is a view")
	s.fails(t, writing("[{n: 7}]", "table: t, replace: partitions"), "no partitions")
	s.gives(t, reading("query: '"+rows+"'"), "day,n,note\n2024-03-01,1,new\n2024-03-02,5,new\n")

	s.run(numbers)
	s.gives(t, "inputs: {a: {DB, table: n}}\nsteps: {s: {map: {value: {i: i + 1}}}}\noutputs: {n: {DB, table: n, replace: all}, t: {DB, table: copy}}", "")
	s.holds(t, "select min(i), count(*), count(tenth), (select count(*) from copy) from n", "2|20000|0|20000\n")
	s.gives(t, writing("[{n: 8}]", "table: t, replace: all"), "")
	s.holds(t, "select n from v", "8\n")
}

func checkForeignKeys(t *testing.T, s store) {
	s.run(`create table towns (id integer primary key); create table shops (town integer references towns on delete cascade);
		insert into towns values (1), (2); insert into shops values (2)`)
	s.fails(t, writing("[{id: 1}]", "table: towns, replace: all"), `table "shops"`)
	s.fails(t, writing("[{town: 3}]", "table: shops, replace: all"), "foreign key")
	s.holds(t, "select count(*) from towns, shops where town = id", "1\n")
	s.gives(t, "inputs: {a: {rows: [{id: 3}]}}\nsteps: {towns: {}, shops: {map: {value: {town: id}}}}\n"+
		"outputs: {towns: {DB, table: towns, replace: all}, shops: {DB, table: shops, replace: all}}", "")
	s.holds(t, "select id, town from towns, shops", "3|3\n")

	s.run("create table tree (id integer primary key, above integer references tree on delete cascade); insert into tree values (1, null), (2, 1)")
	if _, err := s.job(t, writing("[{id: 1}]", "table: tree, replace: {id: 1}")); err != nil && !strings.Contains(err.Error(), "foreign key") {
		t.Error(err)
	}
	s.holds(t, "select id from tree order by id", "1\n2\n")
	s.gives(t, writing("[{id: 1}]", "table: tree, replace: all"), "")
}

// checkTriggers takes a table picky whose triggers keep the row 9, and drop the row 2.
func checkTriggers(t *testing.T, s store) {
	s.fails(t, writing("[{i: 1}, {i: 2}]", "table: picky"), "would hold 1 rows for the 2 written")
	s.gives(t, writing("[{i: 8}, {i: 9}]", "table: picky"), "")
	s.fails(t, writing("[{i: 1}, {i: 2}]", "table: picky, replace: all"), "keeps 1 of the old rows")
	s.gives(t, writing("[{i: 8}, {i: 8}]", "table: picky, replace: {i: 8}"), "")
	s.holds(t, "select i from picky order by i", "8\n8\n9\n")
}

func checkFailures(t *testing.T, s store) {
	s.run("create table old (i integer); insert into old values (0); create table picky (i integer check (i < 19000)); " + numbers)
	file := filepath.Join(t.TempDir(), "out.csv")
	const source = "inputs: {a: {DB, table: n, fields: {i: int}}}\n"
	outputs := "outputs: {file: {path: " + file + "}, old: {DB, table: old, replace: all}, new: {DB, table: fresh}"
	s.fails(t, source+"steps: {s: {assert: [i < 19000]}}\n"+outputs+"}", "19000")
	s.fails(t, source+"steps: {s: {}}\n"+outputs+", picky: {DB, table: picky}}", "19000")
	s.fails(t, source+"steps: {s: {}}\n"+outputs+", again: {DB, table: fresh}}", "another output")
	s.holds(t, "select i from old", "0\n")
	s.fails(t, reading("table: fresh"), "no such table")
	if _, err := os.Stat(file); err == nil {
		t.Error("the file was written")
	}
}

func checkConversions(t *testing.T, s store) {
	s.run("create table t (i integer, d numeric(10, 2), day date, s text)")
	s.gives(t, writing("[{i: true, d: 1.5, day: '5 Mar 2024', s: 2.5}]", "table: t"), "")
	for _, row := range []string{"{d: 1.234}", "{i: 2.5}", "{i: many}", "{day: 03/05/2024}", "{day: '2024-03-05 14:30'}"} {
		s.fails(t, writing("["+row+"]", "table: t, replace: all"), "cannot hold")
	}
	s.gives(t, reading("table: t"), "i,d,day,s\n1,1.50,2024-03-05,2.5\n")
}

func checkNames(t *testing.T, s store) {
	const table = `table: 'Or"ders; drop table t --'`
	s.run("create table t (i integer)")
	s.gives(t, writing(`[{order: 1, 'a "b", c': x, "$1 :d ?": y}]`, table), "")
	s.gives(t, reading(table), "order,\"a \"\"b\"\", c\",$1 :d ?\n1,x,y\n")
	s.holds(t, "select count(*) from t", "0\n")
}

func TestSQLiteValues(t *testing.T) {
	s := newSQLite(t)
	s.run(`create table t (id integer primary key on conflict ignore, total decimal(10, 2), raw blob, n integer, s text);
		insert into t values (1, 0.1 + 0.2, x'00ff', '', 'ok'), (2, 0.125, null, 'two', cast(x'ff' as text))`)
	s.gives(t, reading("query: 'select * from t where id = 1'"), "id,total,raw,n,s\n1,0.30,\\x00ff,,ok\n")
	s.gives(t, reading("query: 'select id as offset from t order by offset desc'"), "offset\n2\n1\n")
	s.fails(t, reading("table: t, fields: {total: decimal(2)}"), `"0.125"`)
	s.fails(t, reading("table: t, fields: {n: int}"), `"two"`)
	s.fails(t, reading("table: t, fields: {s: string}"), "not UTF-8")
	s.fails(t, writing("[{id: 1}, {id: 1}]", "table: t, replace: all"), "UNIQUE")
	s.fails(t, "inputs: {a: {rows: [{total: '1234567890123456.78'}]}}\nsteps: {s: {}}\noutputs: {s: {DB, table: t, replace: all}}", "keeps 15 digits")
	s.gives(t, writing(`[{id: 1, raw: '\x00ff'}]`, "table: t, replace: all"), "")
	s.holds(t, "select typeof(raw), hex(raw) from t", "blob|00FF\n")
}

func TestSQLiteKeepsTextThatLooksLikeANumber(t *testing.T) {
	s := newSQLite(t)
	s.run("create table t (code string)")
	for _, code := range []string{"007", "1.50", "1.0", "+1", " 1", "12e3", "1e999", "123456789012345678901"} {
		s.fails(t, writing("[{code: '"+code+"'}]", "table: t"), "declare that as TEXT")
	}
	s.gives(t, writing("[{code: '7'}, {code: '2.5'}, {code: '1-2'}, {code: e}, {code: '0x10'}]", "table: t"), "")
	s.holds(t, "select code from t order by rowid", "7\n2.5\n1-2\ne\n0x10\n")
}

func TestSQLiteKeepsLongNumbers(t *testing.T) {
	s := newSQLite(t)
	s.run("create table t (x numeric, y any); create table exact (y any) strict; insert into t values (9007199254740993, null), (1.5, null)")
	s.gives(t, reading("table: t"), "x,y\n1.5,\n9007199254740993,\n")
	s.fails(t, writing("[{x: '12345678901234567.89'}]", "table: t, replace: all"), "keeps 15 digits")
	s.fails(t, writing("[{y: '007'}]", "table: t, replace: all"), "declare that as TEXT")
	s.gives(t, writing("[{x: '0001.50000000000000000'}, {x: '9223372036854775807'}, {x: none}]", "table: t, replace: all"), "")
	s.gives(t, writing("[{y: '007'}]", "table: exact"), "")
	s.holds(t, "select y from exact", "007\n")
}

func TestSQLiteTriggers(t *testing.T) {
	s := newSQLite(t)
	s.run(`create table picky (i integer);
		create trigger drops before insert on picky when new.i = 2 begin select raise(ignore); end;
		create trigger keeps before delete on picky when old.i = 9 begin select raise(ignore); end`)
	checkTriggers(t, s)
}

func TestSQLitePutsUpWithForeignKeysThatWereBroken(t *testing.T) {
	s := newSQLite(t)
	s.run(`pragma foreign_keys = off; create table towns (id integer primary key, name text); insert into towns values (1, 'Oslo');
		create table shops (town references Towns); insert into shops values (7);
		create table by_name (town references towns (name)); create table loose (id references gone)`)
	s.gives(t, writing("[{id: 2}]", "table: towns, replace: all"), "")
	s.gives(t, writing("[{id: 2}]", "table: loose"), "")
}

func TestSQLiteReplacesTheRowsThatAnInputWouldRead(t *testing.T) {
	for _, c := range []struct{ declared, named, others, value string }{
		{"datetime", "('2024-03-01 08:00:00'), ('2024-02-29T23:00:00Z')", "('2024-02-29 23:00:00'), ('2024-03-01 08:00:00.0001')", "'2024-03-01 08:00'"},
		{"timestamptz", "('2024-02-29 23:00:00')", "('2024-03-01 08:00:00')", "'2024-03-01 08:00'"},
		{"date", "('2024-03-01'), ('1 Mar 2024'), (20240301)", "('2024-03-02'), (null)", "'2024-03-01'"},
		{"date", "(null), ('')", "('2024-03-02')", "null"},
		{"boolean", "(1), ('true')", "(0), ('false')", "true"},
		{"decimal(10, 2)", "(0.3), (0.1 + 0.2)", "(0.31)", "0.3"},
		{"", "(7), ('7')", "('007'), ('x'), (7.5)", "7"},
		{"text collate nocase", "('a')", "('A')", "'a'"},
		{"blob", "(x'61')", "('a')", `'\x61'`},
	} {
		s := newSQLite(t)
		s.run(fmt.Sprintf("create table t (k %s, was text default 'new'); insert into t select *, 'named' from (values %s); insert into t select *, 'other' from (values %s)",
			c.declared, c.named, c.others))
		expression := strings.NewReplacer("null", "nil", `\`, `\\`, "'", "''").Replace(c.value)
		s.gives(t, "zone: Asia/Tokyo\n"+writing("[{k: "+c.value+"}]", "table: t, replace: {k: '["+expression+"]'}"), "")
		s.holds(t, "select was, count(*) from t group by was", fmt.Sprintf("new|1\nother|%d\n", strings.Count(c.others, "(")))
	}
	s := newSQLite(t)
	s.run("create table t (day date); insert into t values ('03/01/2024')")
	s.fails(t, writing("[{day: '2024-03-01'}]", `table: t, replace: {day: "'2024-03-01'"}`), "cannot tell")
}

func TestSQLiteListsNoTablesOfAnIndex(t *testing.T) {
	s := newSQLite(t)
	s.run(`create table notes_data (block); create table notes_of_mine (text); pragma writable_schema = on;
		insert into sqlite_schema values ('table', 'notes', 'notes', 0, 'CREATE VIRTUAL TABLE notes USING fts5(text)')`)
	if got, err := database.Tables(t.Context(), plan.Path{Text: s.address}); err != nil || !slices.Equal(got, []string{"notes_of_mine"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

// The files are copied when the new rows are on the disk and not committed, which is how a kill would leave them.
func TestSQLiteKeepsTheOldRowsAfterAKill(t *testing.T) {
	s, left := newSQLite(t), t.TempDir()
	s.run("create table t (i integer); insert into t values (1)")
	rows := column.NewBatch([]column.Type{column.IntType})
	rows.Columns[0].AppendInt(2)
	rows.Len = 1
	loads, err := database.NewLoads(t.Context(), []database.Target{{
		Output: &plan.Output{
			Database: &plan.Database{Address: plan.Path{Text: s.address}, Table: "t"},
			Table:    &plan.Table{Columns: plan.Columns{{Name: "i", Type: column.IntType}}}, Replace: plan.Replace{Mode: plan.ReplaceAll},
		},
		Rows: func(emit column.Emit) error { return emit(rows) },
	}})
	must(t, err)
	defer loads[0].Close()
	must(t, loads[0].Prepare())
	must(t, os.CopyFS(left, os.DirFS(filepath.Dir(s.address))))
	if _, err := os.Stat(filepath.Join(left, "test.db-journal")); err != nil {
		t.Fatal("the write had not begun")
	}
	store{address: filepath.Join(left, "test.db")}.gives(t, reading("table: t"), "i\n1\n")
}
