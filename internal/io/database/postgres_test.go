//go:build unix

package database_test

import (
	"strings"
	"testing"
	"time"

	"mrspec/internal/base/column"
	"mrspec/internal/io/database"
	"mrspec/internal/io/database/pgtest"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/plan"
)

func TestPostgreSQL(t *testing.T) {
	server := pgtest.Start(t)
	s := store{server.URL, server.Run}

	t.Run("its own types", func(t *testing.T) {
		s.run(`create schema other; create type mood as enum ('sad', 'ok');
			create table other.kinds (r real, u uuid, j json, m mood, raw bytea, gap interval, wall timestamp(0), a int2[], big numeric(38, 20));
			insert into other.kinds values (0.1, 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"a": 1}', 'ok', '\x00ff', '1 day', '2024-03-01 08:00', '{1,null}', 1.00000000000000000001)`)
		const zone, want = "zone: Asia/Tokyo\n", "r,u,j,m,raw,gap,wall,a,big\n" +
			`0.1,a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11,"{""a"": 1}",ok,\x00ff,1 day,2024-03-01T08:00:00+09:00,"[1,null]",1.00000000000000000001` + "\n"
		s.gives(t, zone+reading("table: other.kinds"), want)
		s.gives(t, zone+reading("table: other.kinds")+`outputs: {s: {DB, table: other.kinds, replace: {wall: "'2024-03-01 08:00'"}}}`, "")
		s.gives(t, zone+reading("table: other.kinds"), want)
		s.fails(t, writing("[{wall: '2024-03-01 08:00:00.5'}]", "table: other.kinds, replace: all"), "keeps 0 digits")
		s.gives(t, "zone: '+09:00'\n"+reading(`query: "select timestamptz '2024-03-01 20:00Z'::date as day"`), "day\n2024-03-02\n")
		for _, value := range []string{"'NaN'::float8", "'NaN'::numeric(5, 2)", "'infinity'::timestamptz", "'-infinity'::date", "'0044-03-15 BC'::date", "'0044-03-15 BC'::timestamptz"} {
			s.fails(t, reading(`query: "select `+value+` as x"`), `field "x"`)
		}
	})

	t.Run("no value is cut or rounded", func(t *testing.T) {
		s.run(`create table narrow (v varchar(3), vs varchar(3)[], name name, byte "char", hundreds numeric(5, -2), price money,
			clock time(1), gap interval(0), walls timestamp(0)[], wall timestamp, raw bytea)`)
		const zone, output = "zone: Europe/Oslo\n", "table: narrow, replace: all"
		for _, row := range []string{
			"v: 'ab  '", "vs: ['ab  ']", "name: " + strings.Repeat("é", 32), "byte: ab", "hundreds: 1250", "price: 1.234", "clock: '10:00:00.25'",
			"gap: 1.5 seconds", "walls: ['2024-03-01 10:00:00.7']", "wall: '2024-10-27T01:30:00Z'", "walls: ['2024-10-27T01:00:00Z']",
		} {
			s.fails(t, zone+writing("[{"+row+"}]", output), "cannot hold")
		}
		s.gives(t, zone+writing(`[{v: ééé, hundreds: -1200, price: 1234.5, clock: '10:00:00.50', wall: '2024-10-27T00:59:59Z', raw: 'a\\'},
    {hundreds: 0, wall: '2024-10-27T02:00:00Z'}]`, output), "")
		s.gives(t, zone+reading("query: 'select v, hundreds, price, clock, wall, raw from narrow'"), "v,hundreds,price,clock,wall,raw\n"+
			"ééé,-1200,1234.50,10:00:00.5,2024-10-27T02:59:59+02:00,\\x615c5c\n,0,,,2024-10-27T03:00:00+01:00,\n")
		s.gives(t, reading("query: 'select 123456789012345678.12345678901234567891 as x'"), "x\n123456789012345678.12345678901234567891\n")
	})

	t.Run("replace takes the named rows and no others", func(t *testing.T) {
		s.run(`create collation anycase (provider = icu, locale = 'und-u-ks-level2', deterministic = false); create type size as enum ('s', 'l');
			create table named (k text collate anycase, c char(3), e size, r real, m money, n int);
			insert into named values ('a', 'x', 's', 0.1, 2.5, 1), ('A', 'x', 's', 0.1, 2.5, 2)`)
		s.gives(t, writing("[{k: a, c: x, e: s, r: 0.1, m: 2.5, n: 3}]", `table: named, replace: {k: "['a', 'b']", c: "'x'", e: "'s'", r: 0.1, m: 2.5}`), "")
		s.holds(t, "select n from named order by n", "2\n3\n")
	})

	t.Run("triggers", func(t *testing.T) {
		s.run(`create table picky (i int); create function skip() returns trigger language plpgsql as 'begin return null; end';
			create trigger drops before insert on picky for each row when (new.i = 2) execute function skip();
			create trigger keeps before delete on picky for each row when (old.i = 9) execute function skip()`)
		checkTriggers(t, s)
	})

	t.Run("partitions", func(t *testing.T) {
		s.run(`create table days (day int primary key) partition by list (day); create table day1 partition of days for values in (1);
			create table rest partition of days default; insert into days values (1), (2)`)
		s.gives(t, writing("[{day: 1}]", "table: days, replace: {day: 1}"), "")
		s.holds(t, "select count(*) from days", "2\n")
		s.run("create table notes (day int references days on delete set null)")
		s.fails(t, writing("[{day: 1}]", "table: days, replace: all"), `table "notes"`)
		s.fails(t, writing("[{day: 1}]", "table: day1, replace: all"), `table "notes"`)
	})

	t.Run("grants stay, and other tables' rows", func(t *testing.T) {
		s.run(`create table towns (id int primary key); insert into towns values (1); create role guest; grant select on towns to guest`)
		s.gives(t, writing("[{id: 2}]", "table: towns, replace: all"), "")
		s.holds(t, "select has_table_privilege('guest', 'towns', 'select'), id from towns", "t|2\n")
		s.run("create table shops (town int references towns on delete cascade); insert into shops values (2)")
		s.fails(t, writing("[{id: 2}]", "table: towns, replace: all"), `table "shops"`)
		s.fails(t, reading(`query: "select nextval('none')"`), "cannot read")
		s.run("create sequence counter")
		s.fails(t, reading(`query: "select nextval('counter')"`), "read-only")
	})

	t.Run("a lost connection", func(t *testing.T) {
		s.run(numbers + `; create table kept (i int); insert into kept values (0);
			create function hang_up(i int) returns bool language sql as 'select i <> 15000 or pg_terminate_backend(pg_backend_pid())'`)
		const output = "outputs: {s: {DB, table: kept, replace: all}}"
		s.fails(t, reading("query: 'select i from n where hang_up(i) order by i'")+output, "cannot read")
		s.run("alter table kept add check (hang_up(i))")
		s.fails(t, reading("table: n, fields: {i: int}")+output, "cannot write")
		s.holds(t, "select i from kept", "0\n")
	})

	t.Run("inputs see one state", func(t *testing.T) {
		s.run("create table counted (i int); insert into counted values (1)")
		in := &plan.Input{Database: &plan.Database{Address: plan.Path{Text: server.URL}, Table: "counted"}}
		var snapshots database.Snapshots
		first, err := database.Open(t.Context(), in, nil, 0, &snapshots)
		must(t, err)
		defer first.Close()
		s.run("insert into counted values (2)")
		second, err := database.Open(t.Context(), in, nil, 0, &snapshots)
		must(t, err)
		defer second.Close()
		split, err := second.Next()
		must(t, err)
		rows := 0
		must(t, second.NewDecoder().Read(split, func(b *column.Batch) error { rows += b.Len; return nil }, func(row decode.BadRow) error { return row }))
		if rows != 1 {
			t.Errorf("the second input has %d rows", rows)
		}
	})

	t.Run("passwords", func(t *testing.T) {
		t.Setenv("PGPASSWORD", "wrong-word")
		err := s.failure(t, reading("table: n"), "PGPASSWORD")
		written := store{address: strings.Replace(server.URL, "@", ":wrong-word@", 1)}.failure(t, reading("table: n"), "must not hold a password")
		if strings.Contains(err.Error()+written.Error(), "wrong-word") {
			t.Errorf("it shows in %v, or in %v", err, written)
		}
	})

	t.Run("columns named as keywords", func(t *testing.T) {
		const rows = `from (values (1, 2), (2, 1)) k (\"limit\", \"order\")`
		s.gives(t, reading(`query: "select k.order `+rows+`"`), "order\n1\n2\n")
		s.gives(t, reading(`query: "select k.limit `+rows+` order by k.limit desc offset 0"`), "limit\n2\n1\n")
	})

	t.Run("no connection is left", func(t *testing.T) {
		const open = "select count(*) from pg_stat_activity where application_name = 'mrspec'"
		for deadline := time.Now().Add(10 * time.Second); s.run(open) != "0\n" && time.Now().Before(deadline); {
			time.Sleep(20 * time.Millisecond)
		}
		s.holds(t, open, "0\n")
	})
}
