package scalar_test

import (
	"strings"
	"testing"

	"mrspec/internal/expr/scalar"
	"mrspec/internal/lang/typecheck/typechecktest"
)

func expectAll(t *testing.T, table typechecktest.Table, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		table.Expect(t, c[0], c[1])
	}
}

func expectConstants(t *testing.T, cases [][2]string) {
	t.Helper()
	expectAll(t, typechecktest.NewTable(t, "unused:int", "0"), cases)
}

func TestExamplesOfTheManual(t *testing.T) {
	for _, function := range scalar.BuiltIn() {
		f := function.Manual()
		expectConstants(t, [][2]string{{f.Example, f.Result}})
		if !function.IsOperator() && !strings.Contains(f.Example, f.Name+"(") {
			t.Errorf("the example of %s does not call it", f.Name)
		}
	}
}

func TestArithmetic(t *testing.T) {
	table := typechecktest.NewTable(t, "n:int|f:float|d:decimal(2)",
		"7|0.1|0.10", "nil|nil|nil", "0|0|0", "9223372036854775807|1e308|-9999999999999999.99", "-9223372036854775808|-2.5|-2.50")
	expectAll(t, table, [][2]string{
		{"n + 1", "8|nil|1|!overflow|-9223372036854775807"},
		{"n - 1", "6|nil|-1|9223372036854775806|!overflow"},
		{"n * -1", "-7|nil|0|-9223372036854775807|!overflow"},
		{"-n", "-7|nil|0|-9223372036854775807|!overflow"},
		{"abs(n)", "7|nil|0|9223372036854775807|!overflow"},
		{"div(n, -1)", "-7|nil|0|-9223372036854775807|!overflow"},
		{"n % -1", "0|nil|0|0|0"},
		{"7 % n", "0|nil|!division by zero|7|7"},
		{"14 / n > 1", "true|nil|!division by zero|false|false"},
		{"0 / (n + 0.5)", "0|nil|0|0|0"},
		{"n * 1.1", "7.7|nil|0.0|10145709240540253387.7|-10145709240540253388.8"},
		{"f * 10", "1|nil|0|!overflow|-25"},
		{"f * -1", "-0.1|nil|0|-1e+308|2.5"},
		{"-f", "-0.1|nil|0|-1e+308|2.5"},
		{"f / f", "1|nil|!division by zero|1|1"},
		{"f % 2", "0.1|nil|0|0|-0.5"},
		{"f ** 0.5 > 0", "true|nil|false|true|!not a real number"},
		{"f ** -1 > 0", "true|nil|!division by zero|true|false"},
		{"sqrt(f) >= 0", "true|nil|true|true|!not a real number"},
		{"log(f) < 0", "true|nil|!above zero|false|!above zero"},
		{"ceil(f / 10)", "1|nil|0|1e+307|0"},
		{"int(f)", "0|nil|0|!overflow|-2"},
		{"d + 0.005", "0.105|nil|0.005|-9999999999999999.985|-2.495"},
		{"d - n", "-6.90|nil|0.00|-9233372036854775806.99|9223372036854775805.50"},
		{"d * d", "0.0100|nil|0.0000|99999999999999999800000000000000.0001|6.2500"},
		{"d * d * d", "0.001000|nil|0.000000|!38 digits|-15.625000"},
		{"d * d * 2", "0.0200|nil|0.0000|199999999999999999600000000000000.0002|12.5000"},
		{"d % 0.3", "0.10|nil|0.00|-0.09|-0.10"},
		{"d * 3 / 0.1", "3|nil|0|-300000000000000000|-75"},
		{"d + f", "0.2|nil|0|1e+308|-5"},
		{"[round(d), floor(d), ceil(d), int(d)]", "[0,0,1,0]|[null,null,null,null]|[0,0,0,0]|" +
			"[-10000000000000000,-10000000000000000,-9999999999999999,-9999999999999999]|[-3,-3,-2,-2]"},
		{"round(n, -1)", "10|nil|0|!overflow|!overflow"},
		{"decimal(f, 0)", "0|nil|0|!38 digits|-3"},
		{"greatest(n, d, 1)", "7.00|nil|1.00|9223372036854775807.00|1.00"},
	})
	const most = "99999999999999999999999999999999999999."
	expectConstants(t, [][2]string{
		{"0.1 + 0.2", "0.3"}, {"1_000.50", "1000.50"}, {".5", "0.5"}, {"1.5e3", "1500"}, {"0x1f", "31"}, {"+1.50", "1.50"},
		{most + " + 1", "!38 digits"}, {most + " + " + most, "!38 digits"}, {"-" + most + " - " + most, "!38 digits"},
		{most + " % 7", "1"}, {"round(" + most + ", -1)", "!38 digits"}, {"int(" + most + ")", "!overflow"},
		{"round(1.005e0, 2)", "1.01"}, {"round(-0.4e0)", "0"}, {"round(2.5e0)", "3"}, {"round(1250e0, -2)", "1300"},
		{"round(1.7e308, -308)", "!overflow"}, {"round(1e-300, 9999)", "1e-300"}, {"round(1e300, -9999)", "0"},
		{"round(1.5, 3)", "1.500"}, {"round(1250.5, -2)", "1300"}, {"round(15, -99)", "0"}, {"round(15, 2)", "15"},
	})
}

func TestComparisons(t *testing.T) {
	table := typechecktest.NewTable(t, "n:int|f:float|d:decimal(2)|day:date|t:timestamp|s:string",
		"9007199254740993|9007199254740992|0.10|2024-03-01|2024-03-01T00:00:00Z|é",
		"1|0.1|0.10|2024-02-29|2024-02-29T12:00:00Z|z",
		"nil|nil|nil|nil|nil|nil")
	expectAll(t, table, [][2]string{
		{"n > f", "true|true|nil"},
		{"f == 9007199254740993", "false|false|nil"},
		{"f == 0.1", "false|true|nil"},
		{"f == d", "false|true|nil"},
		{"f < 0.10000000000000000001", "false|true|nil"},
		{"n > 0.99999999999999999999999999999999999999", "true|true|nil"},
		{"d > 0.099 && d < 1 && d == 0.1", "true|true|nil"},
		{"n in [1.0, 2.5]", "false|true|nil"},
		{"f in [9007199254740993, 1]", "false|false|nil"},
		{"n in [1, nil]", "nil|true|nil"},
		{"n not in [2, n + 1]", "true|true|nil"},
		{"n in []", "false|false|nil"},
		{"n in 0..9223372036854775807", "true|true|nil"},
		{`s in ["z", "y"]`, "false|true|nil"},
		{`s > "z"`, "true|false|nil"},
		{`day >= "2024-03-01"`, "true|false|nil"},
		{`"2024-02-29 06:00" < t`, "true|true|nil"},
		{`day in ["2024-02-29"]`, "false|true|nil"},
		{`day ?? "2000-01-01"`, "2024-03-01|2024-02-29|2000-01-01"},
		{"day == t", "true|false|nil"},
		{"[n] == [1.0]", "false|true|false"},
		{"nil != s", "true|true|false"},
		{"0 < d < n", "true|true|nil"},
	})
}

func TestThreeValuedLogic(t *testing.T) {
	table := typechecktest.NewTable(t, "a:bool|b:bool",
		"true|true", "true|false", "true|nil", "false|true", "false|false", "false|nil", "nil|true", "nil|false", "nil|nil")
	expectAll(t, table, [][2]string{
		{"a && b", "true|false|nil|false|false|false|nil|false|nil"},
		{"a or b", "true|true|true|true|false|nil|true|nil|nil"},
		{"not a", "false|false|false|true|true|true|nil|nil|nil"},
		{"a ?? b", "true|true|true|false|false|false|true|false|nil"},
		{"a ? b : nil", "true|false|nil|nil|nil|nil|nil|nil|nil"},
		{`if a { "a" } else if b { "b" } else { nil }`, "a|a|a|b|nil|nil|b|nil|nil"},
		{"a ? [1] : [0.5]", "[1.0]|[1.0]|[1.0]|[0.5]|[0.5]|[0.5]|[0.5]|[0.5]|[0.5]"},
	})
}

func TestText(t *testing.T) {
	table := typechecktest.NewTable(t, "s:string|n:int", "Héllo 世界|1", "|0", "nil|nil", " 12 |-2")
	expectAll(t, table, [][2]string{
		{"len(s)", "8|0|nil|4"},
		{"s[n]", "é|!out of range|nil|2"},
		{"get(s, -5)", "l|nil|nil|nil"},
		{"s[n:]", "éllo 世界||nil|2 "},
		{"s[-2:99]", "世界||nil|2 "},
		{"s[3:1]", "||nil|"},
		{"upper(s) + lower(s)", "HÉLLO 世界héllo 世界||nil| 12  12 "},
		{"trim(s)", "Héllo 世界||nil|12"},
		{"int(s)", `!where s is "Héllo 世界"|nil|nil|12`},
		{"decimal(s, 1)", "!|nil|nil|12.0"},
		{"repeat(s, n)", "Héllo 世界||nil|!negative"},
		{`padLeft(s, 9, "ab世")`, "aHéllo 世界|ab世ab世ab世|nil|ab世ab 12 "},
		{`extract(s, "(世)|1")`, "世|nil|nil|nil"},
		{`extractAll(s, "(l)|界")`, `["l","l",null]|[]|nil|[]`},
		{`replaceRegex(s, "(?P<x>l+)", "<${x}$$>")`, "Hé<ll$>o 世界||nil| 12 "},
		{`"a(" matches s + "("`, "!bad pattern|!bad pattern|nil|!bad pattern"},
		{`" 12 " matches s`, "false|true|nil|true"},
		{`jsonAt(s, "a")`, "!|!|nil|nil"},
		{"reverse(s)", "界世 olléH||nil| 21 "},
		{"ngrams(words(s), n)", `["Héllo","世界"]|!at least 1|nil|!at least 1`},
	})
}

func TestLists(t *testing.T) {
	table := typechecktest.NewTable(t, "l:list(int)|n:int", "[3,null,1,3]|2", "[]|0", "nil|1", "[5]|nil")
	expectAll(t, table, [][2]string{
		{"l[n]", "1|!out of range|nil|nil"},
		{"get(l, -1)", "3|nil|nil|5"},
		{"l[1:-1]", "[null,1]|[]|nil|[]"},
		{"take(l, n)", "[3,null]|[]|nil|nil"},
		{"sort(l)", "[1,3,3,null]|[]|nil|[5]"},
		{"uniq(l)", "[3,null,1]|[]|nil|[5]"},
		{`l | reverse() | join(",")`, "3,1,3||nil|5"},
		{"concat(l, [0.5])", "[3.0,null,1.0,3.0,0.5]|[0.5]|nil|[5.0,0.5]"},
		{"map(l, (# ?? n) + #index)", "[3,3,3,6]|[]|nil|[5]"},
		{"filter(l[1:], # > n)", "[3]|[]|nil|[]"},
		{"[any(l, # > 2), all(l, # > 0), none(l, # > 4)]", "[true,false,true]|[false,true,true]|[null,null,null]|[true,true,false]"},
		{"map(1..n, { let outer = #; map(1..outer, # * outer + n) })", "[[3],[4,6]]|[]|[[2]]|nil"},
		{"[l, nil][0]", "[3,null,1,3]|[]|nil|[5]"},
		{"n in l", "nil|false|nil|nil"},
		{"map(nil, #)", "nil|nil|nil|nil"},
		{"filter([n], nil)", "[]|[]|[]|[]"},
		{"len(9223372036854775806..9223372036854775807)", "2|2|2|2"},
	})
}

func TestTime(t *testing.T) {
	const autumn = `timestamp("2024-10-27T01:30:00Z")` // Oslo's clocks show 02:30 for the second time
	expectConstants(t, [][2]string{
		{`truncate(` + autumn + `, "hour", "Europe/Oslo")`, "2024-10-27T01:00:00Z"},
		{`truncate(` + autumn + `, "day", "Europe/Oslo")`, "2024-10-26T22:00:00Z"},
		{`truncate(` + autumn + `, "hour", "Asia/Kolkata")`, "2024-10-27T01:30:00Z"},
		{`addDays(` + autumn + `, -1, "Europe/Oslo")`, "2024-10-26T00:30:00Z"},
		{`addDays(` + autumn + `, 0, "Europe/Oslo")`, "2024-10-27T01:30:00Z"},
		{`date(` + autumn + `, "America/Chicago")`, "2024-10-26"},
		{`formatTime(` + autumn + `, "%F %T", "+08:00")`, "2024-10-27 09:30:00"},
		{`formatTime(` + autumn + `, "%H %Z %%", "Europe/Oslo")`, "02 CET %"},
		{`formatTime(date("2024-03-01"), "%a %d", "America/Chicago")`, "Fri 01"},
		{`truncate(date("2024-03-01"), "hour")`, "2024-03-01"},
		{`timestamp(date("2024-03-01"), "Asia/Tokyo")`, "2024-02-29T15:00:00Z"},
		{`timestamp("1/3/2024 9:00", "%d/%m/%Y %H:%M", "Asia/Tokyo")`, "2024-03-01T00:00:00Z"},
		{`date("", "%Y%m%d")`, "nil"},
		{`date("20240230", "%Y%m%d")`, "!real date"},
		{`daysBetween(timestamp("2024-03-01T23:59:00Z"), timestamp("2024-03-02T00:01:00Z"))`, "1"},
		{`addDays(date("9999-12-31"), 1)`, "!years 1 to 9999"},
		{`addDays(date("2024-01-01"), -9223372036854775807)`, "!years 1 to 9999"},
		{`fromUnix(1700000000000)`, "!years 1 to 9999"},
		{`fromUnix(1e300)`, "!years 1 to 9999"},
		{`unix(fromUnix(-0.5e0))`, "-1"},
	})
}

func TestDurations(t *testing.T) {
	for text, want := range map[string]string{
		"1小时2分钟": "3720", "2分": "120", "1h 2m 40s": "3760", "1:02:40": "3760", "02:40": "160", "100:00": "6000", "40": "40",
		"1天1秒": "86401", "-0:00:05": "-5", " ": "nil",
		"1:60": "!duration", "1:2:3:4": "!duration", "2分40": "!duration", "1s1h": "!duration", "5ms": "!duration", "1.5h": "!duration",
		"-": "!duration", "99999999999999999999s": "!duration",
	} {
		expectConstants(t, [][2]string{{`parseSeconds("` + text + `")`, want}})
	}
	expectAll(t, typechecktest.NewTable(t, "n:int", "3760", "3600", "60", "40", "0", "-61", "360000"), [][2]string{
		{`formatSeconds(n, "zh")`, "1时2分40秒|1时0分0秒|1分0秒|40秒|0秒|-1分1秒|100时0分0秒"},
		{`formatSeconds(n)`, "1:02:40|1:00:00|0:01:00|0:00:40|0:00:00|-0:01:01|100:00:00"},
	})
}

func TestSizeLimit(t *testing.T) {
	table := typechecktest.NewTable(t, "s:string|n:int", "ab|9223372036854775807")
	for _, source := range []string{
		"repeat(s, n)", "padLeft(s, n)", "len(0..n)", "len(-n..n)", "try(repeat(s, n))",
		`replace(repeat(s, 10000), "", repeat(s, 10000))`,
		`replaceRegex(repeat(s, 100000), ".+", repeat("$0", 10000))`,
		`map(1..10000, repeat(s, 10000))`,
		`map(1..3000, { let outer = #; any(1..3000, # > outer) })`,
		`join(1..10000, repeat(s, 10000))`,
		`ngrams(split(repeat(s, 50000), ""), 50000)`,
	} {
		table.Expect(t, source, "!at most 64 MiB")
	}
}
