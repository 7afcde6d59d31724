package input_test

import (
	"fmt"
	"strings"
	"testing"

	"mrspec/internal/base/column"
	"mrspec/internal/io/input"
	"mrspec/internal/plan"
)

func jsonAt(path string) func(*plan.Field) { return func(f *plan.Field) { f.At = path } }

func TestJSON(t *testing.T) {
	plain, skipping := plan.Input{}, plan.Input{SkipBadRows: true}
	id := declare(plain, "id int")
	orders := declare(plan.Input{At: "data.orders"}, "id int")
	for _, c := range []struct {
		name, file, content string
		in                  plan.Input
		want                string // the start of the transcript's last line is enough for an error
	}{
		{"paths", "t.jsonl", `{"u":{"id":1},"p":[0,1,2.5],"a.b":"x"}` + "\r\n\n" + `{"a":{"b":1},"u":"none","p":[]}`,
			declare(plain, "id int,third float,a.b,quoted", jsonAt("u.id"), jsonAt("p[2]"), nil, jsonAt(`["a.b"]`)), "1: 1|2.5|x|x\n3: ∅|∅|∅|∅"},
		{"any value as a string", "t.jsonl", `{"s":""}` + "\n" + `{"s":1.50}` + "\n" + `{"s":{ "a" : [1, "b c"] }}` + "\n" + `{"\u0073":"\ud83d\ude00\"\/"}` + "\n" + `{"s":null}`,
			declare(plain, "s"), "1: \n2: 1.50\n3: {\"a\":[1,\"b c\"]}\n4: 😀\"/\n5: ∅"},
		{"strings as cells", "t.jsonl", `{"n":"007","d":"5 Mar 2024","b":"yes"}` + "\n" + `{"n":9007199254740993,"d":"","b":false}` + "\n" + `{"n":1.000}`,
			declare(plain, "n int,d date,b bool"), "1: 7|2024-03-05|true\n2: 9007199254740993|∅|false\n3: 1|∅|∅"},
		{"decimal mark", "t.jsonl", `{"x":1.234}` + "\n" + `{"x":"1.234"}` + "\n" + `{"x":-999}`,
			declare(plan.Input{DecimalMark: ",", Nulls: []string{"-999"}}, "x float"), "1: 1.234\n2: 1234\n3: ∅"},
		{"lists", "t.jsonl", `{"a":[[1, "2"],null,[]],"s":["",{"k": 1},null]}` + "\n" + `{"a":[[1,"x"]]}` + "\n" + `{"a":"[[3]]","s":[]}` + "\n" + `{"s":"x"}`,
			declare(skipping, "a list(list(int)),s list(string)"),
			`1: [[1,2],null,[]]|["","{\"k\":1}",null]` + "\n" + `2: rejected "{\"a\":[[1,\"x\"]]}" for "a"` + "\n3: [[3]]|[]\n" + `4: rejected "{\"s\":\"x\"}" for "s"`},
		{"a cut line does not run on", "t.jsonl", "{\"id\":\n1}\n{\"id\":2} x\n{\"id\":3,\"x\":1,\"x\":2}\n", declare(skipping, "id int"),
			`1: rejected "{\"id\":" for ""` + "\n" + `2: rejected "1}" for ""` + "\n" + `3: rejected "{\"id\":2} x" for ""` + "\n4: 3"},
		{"keys in other spellings", "t.jsonl", `{"ID":1,"U":{"Net  Sum":2}}` + "\n" + `{"Id":0,"id":3}`, declare(plain, "id int,n int", nil, jsonAt("u.net sum")), "1: 1|2\n2: 3|∅"},
		{"two spellings", "t.jsonl", `{"ID":1,"Id":2}`, id, `error: t.jsonl:1: field "id": both "ID" and "Id"`},
		{"a misspelled field", "t.jsonl", `{"amount":1}`, declare(skipping, "amouunt int"), `error: input "t": field "amouunt": no row has "amouunt"; did you mean "amount"?`},
		{"a key in an array", "t.json", `[{"items":[{"sku":1}]}]`, declare(plain, "sku", jsonAt("items.sku")), `error: input "t": field "sku": no row has "items.sku"; "items" is an array`},
		{"a key further down", "t.jsonl", `{"order":{"n":1}}`, declare(plain, "n int"), `error: input "t": field "n": no row has "n"; rows have that key further down`},
		{"a key that another field reads", "t.jsonl", `{"order":{"n":1}}`, declare(plain, "n int,m int", nil, jsonAt("order.n")), "1: ∅|1"},
		{"a key in a text", "t.jsonl", `{"on":"{\"n\":1}","a\"n":2}`, declare(plain, "n int"), "1: ∅"},
		{"a key further down, and then at the top", "t.jsonl", `{"order":{"n":1}}` + "\n" + `{"n":2}`, declare(plain, "n int"), "1: ∅\n2: 2"},
		{"a field that comes late", "t.jsonl", strings.Repeat(`{"prices":1}`+"\n", 3) + `{"price":2}`, declare(plain, "price int"), "1: ∅\n2: ∅\n3: ∅\n4: 2"},
		{"an optional field", "t.jsonl", `{"prices":1}`, declare(plain, "price int", optional), "1: ∅"},
		{"repeated key", "t.jsonl", `{"id":1,"id":2}`, id, `error: t.jsonl:1: the key "id" stands twice`},
		{"lone surrogate", "t.jsonl", `{"s":"\ud83d"}`, declare(plain, "s"), `error: t.jsonl:1: field "s": cannot read "\\ud83d": a \u escape is half`},
		{"invalid bytes", "t.json", "[{\"id\":1},\n{\"s\":\"\xff\"}]", id, "1: 1\nerror: t.json:2: some bytes are not valid UTF-8"},
		{"not a number", "t.jsonl", `{"id":NaN}`, id, `error: t.jsonl:1: not valid JSON: expected a value, found "N" (after "{\"id\":")`},
		{"too deep", "t.jsonl", `{"x":` + strings.Repeat("[", 1000), id, "error: t.jsonl:1: JSON is nested more than 1000 deep"},
		{"not an object", "t.json", `[{"id":1}, 12 ]`, id, "1: 1\nerror: t.json:1: expected a JSON object, found a number"},
		{"arrays as records", "t.jsonl", "[{},1]\n[0,2]", declare(plain, "id int", jsonAt("[1]")), "1: 1\n2: 2"},
		{"scalars as records", "t.json", `[1,"2",null]`, declare(plain, "id int", jsonAt("$")), "1: 1\n1: 2\n1: ∅"},
		{"array", "t.json.gz", gzipped("\ufeff[\n {\"id\": 1,\n \"s\": \"]\\\\\\\"}\"},\n {\"id\": 2.0}\n]\n"), id, "2: 1\n4: 2"},
		{"empty array", "t.json", " [ ] ", id, ""},
		{"empty file", "t.json", "", id, ""},
		{"at", "t.json", `{"meta":{"orders":[{"id":0}]},"data":{"n":1,"orders":[{"id":1}],"m":"}"},"z":[1]}` + "\n" + `{"data":{"orders":null}}{"data":{"orders":[{"id":2}]}}`, orders, "1: 1\n2: 2"},
		{"at an index", "t.json", `[{"page":1},[{"id":1}],3]`, declare(plan.Input{At: "[1]"}, "id int"), "1: 1"},
		{"at misspelled", "t.json", `{"data":{"order":[]}}`, orders, `error: t.json:1: the input's at leads nowhere: there is no "data.orders"; did you mean "order"?`},
		{"at no array", "t.json", `{"data":{"orders":{}}}`, orders, "error: t.json:1: the input's at must name an array"},
		{"at twice", "t.json", `{"data":{"orders":[],"orders":[]}}`, orders, `error: t.json:1: the key "orders" stands twice`},
		{"cut after the array", "t.json", `{"data":{"orders":[{"id":1}]}`, orders, "1: 1\nerror: t.json:1: the JSON is cut off"},
		{"cut in a record", "t.json", "[{\"id\":1},\n{\"id\":\n2", declare(skipping, "id int"), "1: 1\nerror: t.json:2: the JSON is cut off"},
		{"open string", "t.json", "[{\"id\":\"1},\n{\"id\":\"2}]", declare(skipping, "id int"), "error: t.json:1: not valid JSON: a string is still open"},
		{"trailing comma", "t.json", `[{"id":1},]`, id, "1: 1\nerror: t.json:1: not valid JSON: expected a value, found \"]\""},
		{"lines named json", "t.json", "{\"id\":1}\n{\"id\":2}\n", id, "1: 1\n2: 2"},
		{"one object", "t.json", `{"id":1,"tags":["a"]}`, id, "1: 1"},
		{"one object around the rows", "t.json", `{"a":[],"data":{"rows":[{"id":1}]}}`, id, `error: t.json: the file holds one object, not an array; if the rows are in its array "data.rows"`},
		{"array named jsonl", "t.jsonl", "[\n{\"id\":1},\n{\"id\":2}]", id, "2: 1\n3: 2"},
		{"indented objects", "t.jsonl", "{\n \"id\": 1\n}\n{\n \"id\": 2\n}\n", id, "1: 1\n4: 2"},
	} {
		t.Run(c.name, func(t *testing.T) {
			in, columns, err := complete(t, inputOver(t, c.in, files{c.file: c.content}))
			if err != nil {
				t.Fatal(err)
			}
			for _, size := range []int64{1, 40, 0} {
				got := strings.Join(transcript(t, in, columns, input.Options{SplitSize: size}), "\n")
				if got != c.want && (!strings.Contains(c.want, "error: ") || !strings.HasPrefix(got, c.want)) {
					t.Fatalf("split size %d: got\n%s\nwant\n%s", size, got, c.want)
				}
			}
		})
	}
}

func TestJSONMistakes(t *testing.T) {
	for want, in := range map[string]plan.Input{
		"mrspec init":      {},
		"a key is missing": declare(plan.Input{}, "id", jsonAt("a..b")),
		"index from 0":     declare(plan.Input{At: "a[*]"}, "id"),
	} {
		if _, _, err := complete(t, inputOver(t, in, files{"t.json": "[]"})); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func jsonEvents(count int) []string {
	events := make([]string, count)
	for i := range events {
		events[i] = fmt.Sprintf(`{"at":%d,"user":{"id":%d,"plan":%q},"path":"/%x","status":200,"ms":%d,"agent":"Mozilla/5.0 (X11; \"Linux\") build/%d"}`,
			1700000000+i, i*7919%100_000, []string{"free", "pro", "team"}[i*i>>5%3], i*i*i>>(i%30), i*i%997, i%1000)
	}
	return events
}

var eventFields = declare(plan.Input{}, "user int,plan,path,status int,ms int", jsonAt("user.id"), jsonAt("user.plan"))

func TestJSONArrayGivesTheRowsOfItsLines(t *testing.T) {
	events := jsonEvents(5000)
	var results []string
	for name, content := range (files{"t.jsonl": strings.Join(events, "\n"), "t.json": "[" + strings.Join(events, ",\n") + "]"}) {
		in, columns, err := complete(t, inputOver(t, eventFields, files{name: content}))
		if err != nil {
			t.Fatal(err)
		}
		for _, size := range []int64{10_000, 0} {
			rows := transcript(t, in, columns, input.Options{SplitSize: size})
			results = append(results, strings.Join(rows, "\n"))
			if len(rows) != len(events) || results[len(results)-1] != results[0] {
				t.Errorf("%s at split size %d gives other rows: %d, ending in %s", name, size, len(rows), rows[len(rows)-1])
			}
		}
	}
}

func BenchmarkJSON(b *testing.B) {
	events := jsonEvents(200_000)
	for name, content := range (files{"t.jsonl": strings.Join(events, "\n"), "t.json": "[" + strings.Join(events, ",\n") + "]"}) {
		in, columns, err := complete(b, inputOver(b, eventFields, files{name: content}))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(content)))
			for err == nil && b.Loop() {
				var reader *input.Reader
				reader, err = input.Open(b.Context(), in, columns, input.Options{})
				if err != nil {
					break
				}
				decoder := reader.NewDecoder()
				for split, _ := reader.Next(); split != nil && err == nil; split, _ = reader.Next() {
					err = decoder.Read(split, func(*column.Batch) error { return nil }, nil)
				}
			}
			if err != nil {
				b.Fatal(err)
			}
		})
	}
}
