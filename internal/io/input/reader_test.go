package input_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mrspec/internal/base/column"
	"mrspec/internal/io/input"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

func mustComplete(t testing.TB, in *plan.Input) (*plan.Input, plan.Columns) {
	t.Helper()
	in, columns, err := complete(t, in)
	if err != nil {
		t.Fatal(err)
	}
	return in, columns
}

func TestSplitSizeChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{"1", "22", "x", "é", ",", ",", "\n", "\n", "\r\n", `"`, `""`, `,"`, "\"\n", " ", "#", "\xff", "7,8\n", "9,\"a\nb\"\n"}
	for round := range 150 {
		text := "a,b\n"
		if round%10 == 0 {
			text += strings.Repeat("1,\""+strings.Repeat("long\n", 100)+"\"\n", 20) // past the first read
		}
		for range random.IntN(120) {
			text += parts[random.IntN(len(parts))]
		}
		options := plan.Input{SkipBadRows: round%4 > 0, Comment: []string{"", "#"}[random.IntN(2)]}
		declared := declare(options, "a int,b")
		if format := []string{"csv", "csv", "csv", "lines", "whitespace"}[random.IntN(5)]; format != "csv" {
			declared = declare(options, "a")
			declared.Format, declared.Header = format, new(false)
		}
		content := csvFile(text)
		if random.IntN(3) == 0 {
			content = files{"t.csv.gz": gzipped(text)}
		}
		in, columns := mustComplete(t, inputOver(t, declared, content))
		want := transcript(t, in, columns, input.Options{})
		for _, size := range []int64{1, 2 + random.Int64N(9), 11 + random.Int64N(200)} {
			if got := transcript(t, in, columns, input.Options{SplitSize: size}); !slices.Equal(got, want) {
				t.Fatalf("%q in splits of %d:\ngot  %q\nwant %q", text, size, got, want)
			}
		}
	}
}

func TestManyBatches(t *testing.T) {
	var text strings.Builder
	var want []string
	text.WriteString("n,s\n")
	for n, line := 0, 2; n < 30_000; n, line = n+1, line+1 {
		s := strings.Repeat("x", n%7+1)
		if n%9000 == 5 {
			s = strings.Repeat("a \"long\" cell\n", 50_000)
		}
		fmt.Fprintf(&text, "%d,\"%s\"\n", n, strings.ReplaceAll(s, `"`, `""`))
		want = append(want, fmt.Sprintf("%d: %d|%s", line, n, s))
		line += strings.Count(s, "\n")
	}
	for _, content := range []files{csvFile(text.String()), {"t.csv.gz": gzipped(text.String())}} {
		in, columns := mustComplete(t, inputOver(t, declare(plain, "n int,s"), content))
		for _, options := range []input.Options{{}, {SplitSize: 50_000}} {
			compare(t, transcript(t, in, columns, options), want)
		}
	}
}

func TestOnlyUsedFieldsAreChecked(t *testing.T) {
	content := csvFile("a,b\n1,x\n")
	in, columns := mustComplete(t, inputOver(t, declare(plain, "a int,b int"), content))
	compare(t, transcript(t, in, columns[:1], input.Options{}), lines("2: 1"))
	compare(t, transcript(t, in, nil, input.Options{}), lines("2: "))
	in.SkipBadRows = true
	compare(t, transcript(t, in, columns[:1], input.Options{}), lines(`2: rejected "1,x" for "b"`))
}

func TestMetaColumns(t *testing.T) {
	in, columns := mustComplete(t, inputOver(t, plain, files{"in/x.csv": "a\n\n1\n", "y.csv": "a\n2\n"}))
	for _, f := range in.Fields[1:] {
		columns = append(columns, f.Column)
	}
	compare(t, transcript(t, in, columns, input.Options{}), lines("3: 1|x.csv|in/x.csv|∅|3", "2: 2|y.csv|y.csv|∅|2"))
}

func TestStandardInputSurvivesDescribe(t *testing.T) {
	ctx := storage.WithStreams(t.Context(), storage.NewStreams(strings.NewReader("a\n"+strings.Repeat("1\n", 20_000))))
	in := &plan.Input{Format: "csv", Paths: []plan.Path{{Text: "-"}}}
	description, err := input.Describe(ctx, in)
	if err != nil {
		t.Fatalf("Describe gives %v, %v", description, err)
	}
	in.Fields = description.Fields
	glanced := 0
	input.Glance(ctx, in, nil, func(b *column.Batch) bool { glanced += b.Len; return glanced > 5000 })
	if glanced <= 5000 {
		t.Errorf("glanced at %d rows", glanced)
	}
	reader, err := input.Open(ctx, in, nil, input.Options{SplitSize: 1000})
	if err != nil || reader.Rereadable() {
		t.Fatalf("Open fails with %v, or the stream is rereadable", err)
	}
	count, decoder := 0, reader.NewDecoder()
	for split, _ := reader.Next(); split != nil; split, _ = reader.Next() {
		if err := decoder.Read(split, func(b *column.Batch) error { count += b.Len; return nil }, nil); err != nil {
			t.Fatal(err)
		}
	}
	if count != 20_000 {
		t.Errorf("read %d rows", count)
	}
}

func TestDescribe(t *testing.T) {
	description, err := input.Describe(t.Context(), inputOver(t, plain, files{"y=2024/t.csv": "n,zip,day,s\n-1.5,00501,05.03.2024,1\n,1,,x\n"}))
	if err != nil || len(description.Fields) != 5 || description.Fields[4].Column.Name != "y" {
		t.Errorf("got %v, %v", description, err)
	}
	if _, err := input.Describe(t.Context(), inputOver(t, declare(plain, "a"), nil)); err != nil {
		t.Errorf("an input with fields need not exist: %v", err)
	}
	if _, err := input.Describe(t.Context(), inputOver(t, plain, nil)); !errors.Is(err, storage.ErrNoMatch) {
		t.Errorf("an input without fields gives %v", err)
	}
	in, columns := mustComplete(t, &plan.Input{Format: "xls", Content: []byte("a,b\n1,2\n")})
	compare(t, transcript(t, in, columns, input.Options{}), lines("2: 1|2"))
}

func TestPrefilter(t *testing.T) {
	in, columns := mustComplete(t, inputOver(t, declare(plain, "d int,a"), files{
		"d=1/t.csv": "PK\x03\x04", "d=2/t.csv": "a\nx\n", "d=2/u.csv": "PK\x03\x04", "d=__HIVE_DEFAULT_PARTITION__/t.csv": "PK\x03\x04",
	}))
	call := func(name string, args ...*plan.Expr) *plan.Expr {
		return &plan.Expr{Kind: plan.Call, Type: column.BoolType, Name: name, Args: args}
	}
	two, name := column.NewVector(column.IntType), column.NewVector(column.StringType)
	two.AppendInt(2)
	name.AppendString("t.csv")
	in.Prefilter = call("&&", call("==", plan.Ref(columns[1]), plan.Constant(name)),
		call("&&", call("==", plan.Ref(columns[0]), plan.Constant(two)), call("==", plan.Ref(in.Fields[2].Column), plan.Constant(name))))
	compare(t, transcript(t, in, columns, input.Options{}), lines("2: 2|x"))
}

func TestSmallFilesShareSplits(t *testing.T) {
	content := files{}
	for i := range 100 {
		content[fmt.Sprintf("%03d.csv", i)] = "a\n1\n"
	}
	in, columns := mustComplete(t, inputOver(t, plain, content))
	reader, err := input.Open(t.Context(), in, columns, input.Options{})
	if err != nil {
		t.Fatal(err)
	}
	split, _ := reader.Next()
	if split.Size != 400 || !reader.Rereadable() {
		t.Errorf("the first split has %d bytes", split.Size)
	}
	stop := errors.New("stop")
	if err := reader.NewDecoder().Read(split, func(*column.Batch) error { return stop }, nil); !errors.Is(err, stop) {
		t.Errorf("the error from emit became %v", err)
	}
}

func TestFileThatChanges(t *testing.T) {
	in, columns := mustComplete(t, inputOver(t, plain, csvFile("a\n"+strings.Repeat("1\n", 20_000))))
	reader, err := input.Open(t.Context(), in, columns, input.Options{SplitSize: 10_000})
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	shorten := func(*column.Batch) error { return os.Truncate(filepath.Join(in.Paths[0].Dir, "t.csv"), 15_000) }
	for split, _ := reader.Next(); split != nil && err == nil; split, _ = reader.Next() {
		err = reader.NewDecoder().Read(split, shorten, nil)
	}
	if err == nil || !strings.Contains(err.Error(), "changed") {
		t.Errorf("got %v", err)
	}
}

func TestLimits(t *testing.T) {
	const maxRecord = 64 << 20
	long := strings.Repeat("x", maxRecord-1)
	for _, c := range []struct {
		name, format, text string
		want               []string
	}{
		{"longest line", "lines", "a\n" + long + "\n", lines("1: ", "2: ")},
		{"longer line", "lines", "a\n" + long + "x\n", lines("1: ", "error: t:2…64 MiB")},
		{"longer header", "csv", long + "x\n", lines("error: t:1…64 MiB")},
		{"open quote", "csv", "a\n1\n\"\n" + long, lines("2: ", "error: t:3…quote…64 MiB")},
		{"most columns", "csv", strings.Repeat("a,", 99_999) + "a\n", nil},
		{"more columns", "csv", strings.Repeat("a,", 100_000) + "a\n", lines("error: 100000")},
		{"blank top", "csv", strings.Repeat("\n", 100_001) + "a\n", lines("error: blank…skip")},
	} {
		t.Run(c.name, func(t *testing.T) {
			in, _, err := complete(t, &plan.Input{Name: "t", Format: c.format, Content: []byte(c.text)})
			if err != nil {
				compare(t, lines("error: "+err.Error()), c.want)
				return
			}
			compare(t, transcript(t, in, nil, input.Options{SplitSize: 16 << 20}), c.want)
		})
	}
}

func BenchmarkRead(b *testing.B) {
	bare := plan.Input{Format: "whitespace", Header: new(false)}
	for _, c := range []struct {
		name, header string
		in           plan.Input
		row          func(n int) string
	}{
		{"short", "a,b\n", declare(plain, "b int"), func(n int) string { return fmt.Sprintf("%d,%d\n", n, n/3) }},
		{"quoted", "a,b,c\r\n", declare(plain, "a,c"), func(n int) string { return fmt.Sprintf("\"%d\",\"some, text\",\"%x\"\r\n", n, n) }},
		{"wide", strings.Repeat("a,", 59) + "b\n", declare(plain, "b"), func(n int) string { return strings.Repeat(fmt.Sprint(n, ","), 59) + "x\n" }},
		{"words", "", declare(bare, "a,b"), func(n int) string { return fmt.Sprintf("person%d person%d\n", n, n/3) }},
		{"lines", "", plan.Input{Format: "lines"}, func(n int) string { return strings.Repeat("word ", n%20) + "京\n" }},
	} {
		b.Run(c.name, func(b *testing.B) {
			random, text := rand.New(rand.NewPCG(1, 2)), []byte(c.header)
			for len(text) < 16<<20 {
				text = append(text, c.row(random.IntN(10_000_000))...)
			}
			in, columns := mustComplete(b, inputOver(b, c.in, csvFile(string(text))))
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				reader, _ := input.Open(b.Context(), in, columns, input.Options{})
				decoder := reader.NewDecoder()
				for split, _ := reader.Next(); split != nil; split, _ = reader.Next() {
					if err := decoder.Read(split, func(*column.Batch) error { return nil }, nil); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
