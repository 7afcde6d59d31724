package database

import (
	"slices"
	"strings"
	"testing"

	"mrspec/internal/plan"
)

func TestParams(t *testing.T) {
	const file, server = "a.db", "postgres://h/d"
	for _, c := range []struct{ address, query, want string }{
		{file, "select :a, :b, :a; -- :c", "a b"},
		{file, `select ':no', "x:no", [y:no], 'it''s :no' /* :no */ where d=:größe`, "größe"},
		{server, `select x::text, :a::int, E'\' :no', $$ :no $$, $t$ $$ :no $t$, t[1:n], t[:2], t[:b] /* /* */ :no */`, "a b"},
		{server, `select doc ? 'key', doc @> '{}', price$ from t`, ""},
		{file, "select 1; drop table t", "one statement"},
		{file, "select ?", "with a colon"},
		{file, "select @day", "with a colon"},
		{server, "select $1", "with a colon"},
		{server, "select 1) union (select 2", "brackets"},
		{server, "select 'open", "never closes"},
	} {
		names, err := Params(&plan.Database{Address: plan.Path{Text: c.address}, Query: c.query})
		if got := strings.Join(names, " "); err == nil && got != c.want || err != nil && (c.want == "" || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s: got %q, %v", c.query, got, err)
		}
	}
}

func TestSplitName(t *testing.T) {
	for name, want := range map[string][]string{
		"t": {"t"}, "s.t": {"s", "t"}, `"a.b"`: {"a.b"}, `"a.b"."c""d"`: {"a.b", `c"d`}, `x"; drop`: {`x"; drop`},
	} {
		if got := splitName(name); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestCheckAddress(t *testing.T) {
	for address, want := range map[string]string{
		"shop.db": "", "day=1/host=a/shop.db": "", "postgres://": "", "postgres://me@h:5432/d": "", "postgres://h:5432/d?user=me@work": "",
		"postgres://me:pw@h/d": "password", "postgres://me:p/w @x@h/d": "password", "postgresql://h/d?sslmode=require&password=pw": "password",
		"host=h password=pw": "password", "mysql://me:pw@h/d": "password",
		"mysql://h/d": "SQLite file", "s3://bucket/a.db": "SQLite file", "host=h dbname=d": "SQLite file", "-": "SQLite file",
	} {
		if err := CheckAddress(address); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", address, err)
		}
	}
}
