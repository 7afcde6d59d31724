package output

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"

	"github.com/klauspost/compress/zstd"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/cell"
	"mrspec/internal/io/formats"
	"mrspec/internal/plan"
)

// tableOf makes columns written as "name" or "name type", and their rows. The cell ∅ is null.
func tableOf(t testing.TB, columns string, rows ...[]string) (*plan.Table, *column.Batch) {
	table, b := &plan.Table{Name: "t"}, &column.Batch{Len: len(rows)}
	for i, c := range strings.Split(columns, ",") {
		name, typeName, _ := strings.Cut(c+" string", " ")
		typ, _ := column.ParseType(strings.Fields(typeName)[0])
		parser, _ := cell.NewParser(typ, cell.Options{})
		v := column.NewVector(typ)
		for _, row := range rows {
			if row[i] == "∅" {
				v.AppendNull()
			} else if err := parser.Append(v, []byte(row[i])); err != nil {
				t.Fatal(err)
			}
		}
		table.Columns, b.Columns = append(table.Columns, plan.Column{ID: plan.ColumnID(i), Name: name, Type: typ}), append(b.Columns, v)
	}
	return table, b
}

// write runs an output in batches of a size, with a tiny spool, and returns its files. Standard output is "-".
func write(t *testing.T, o plan.Output, path string, b *column.Batch, size int, options Options) (map[string]string, error) {
	var stdout bytes.Buffer
	if options.Stdout == nil {
		options.Stdout = &stdout
	}
	o.Name, o.Path = "o", plan.Path{Text: path, Dir: t.TempDir()}
	set, err := Prepare(t.Context(), []*plan.Output{&o}, nil, options)
	if err != nil {
		return nil, err
	}
	defer set.Abort()
	w := set.files[0]
	w.spool.budget = 200
	encoder := w.NewEncoder()
	for from := 0; from < b.Len; from += size {
		chunk, err := encoder.Append(nil, b.Slice(from, min(from+size, b.Len)))
		if err := errors.Join(err, w.Write(chunk)); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(w.Close(), set.Commit()); err != nil {
		return nil, err
	}
	files, dir := map[string]string{}, os.DirFS(o.Path.Dir)
	if path == "-" {
		files["-"] = stdout.String()
	}
	return files, fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name[0] == '.' {
			return err
		}
		content, err := fs.ReadFile(dir, name)
		files[name] = string(content)
		return err
	})
}

func TestFormats(t *testing.T) {
	const mixed = "s,n int,l list(int)"
	rows := [][]string{{"张三", "-5", "[1,2]"}, {`a"|b`, "∅", "∅"}}
	for _, c := range []struct {
		o             plan.Output
		path, columns string
		rows          [][]string
		want, empty   string
	}{
		{plan.Output{}, "-", mixed, rows, "s,n,l\n张三,-5,\"[1,2]\"\n\"a\"\"|b\",,\n", "s,n,l\n"},
		{plan.Output{Header: new(false)}, "o.TSV", mixed, rows, "张三\t-5\t[1,2]\n\"a\"\"|b\"\t\t\n", ""},
		{plan.Output{}, "o.txt", mixed, rows, "张三\t-5\t[1,2]\na\"|b\t\t\n", ""},
		{plan.Output{Header: new(true), Delimiter: "::"}, "o.txt", "a,b", [][]string{{"x", "y::z"}}, "a::b\nx::y::z\n", "a::b\n"},
		{plan.Output{}, "o.jsonl", mixed, rows, `{"s":"张三","n":-5,"l":[1,2]}` + "\n" + `{"s":"a\"|b","n":null,"l":null}` + "\n", ""},
		{plan.Output{}, "o.json", "d date", [][]string{{"2024-03-01"}, {"∅"}}, "[\n  {\"d\":\"2024-03-01\"},\n  {\"d\":null}\n]\n", "[]\n"},
		{plan.Output{}, "o.md", "a_b,n int", [][]string{{"_x|<b>\n\x1b", "1"}}, "| a_b | n |\n| --- | ---: |\n| \\_x\\|\\<b><br>\\\\x1b | 1 |\n", "| a_b | n |\n| --- | ---: |\n"},
		{plan.Output{Format: "table"}, "-", mixed, rows, "s      n  l\n────  ──  ─────\n张三  -5  [1,2]\na\"|b\n", "s  n  l\n─  ─  ─\n"},
		{plan.Output{}, "o.csv", "a;b", [][]string{{"∅"}, {"\ufeffx"}}, "\"a;b\"\n\"\"\n\"\ufeffx\"\n", "\"a;b\"\n"},
		{plan.Output{Delimiter: "."}, "o.csv", "x float,n int", [][]string{{"1.5", "2"}}, "x.n\n\"1.5\".2\n", "x.n\n"},
		{plan.Output{ForExcel: true}, "o.csv", "=a,n int", [][]string{{"@x,y", "-3"}, {"-3.5", "0"}, {"-1+2", "0"}},
			"\ufeff'=a,n\n\"'@x,y\",-3\n-3.5,0\n'-1+2,0\n", "\ufeff'=a,n\n"},
	} {
		var b *column.Batch
		c.o.Table, b = tableOf(t, c.columns, c.rows...)
		for _, size := range []int{0, 1, 10} {
			rows, want := b, c.want
			if size == 0 {
				rows, want = b.Slice(0, 0), c.empty
			}
			if got, err := write(t, c.o, c.path, rows, size, Options{}); err != nil || !maps.Equal(got, map[string]string{c.path: want}) {
				t.Errorf("%s in batches of %d: got %q, %v; want %q", c.path, size, got, err, want)
			}
		}
	}
}

func TestCSVReadsBack(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("aaaaaaaaaabbbbbbbbbb ,;§¨\"\n\t张")
	rows := make([][]string, 2000)
	for i := range rows {
		for range 3 {
			text := make([]rune, random.IntN(20))
			for k := range text {
				text[k] = alphabet[random.IntN(len(alphabet))]
			}
			rows[i] = append(rows[i], string(text))
		}
	}
	table, b := tableOf(t, "a,b,c", rows...)
	for path, delimiter := range map[string]rune{"o.csv": ',', "o.csv.gz": '§', "o.csv.zst": '\t'} {
		files, err := write(t, plan.Output{Table: table, Delimiter: string(delimiter), Header: new(false)}, path, b, 700, Options{})
		if err != nil {
			t.Fatal(err)
		}
		var stored io.Reader = strings.NewReader(files[path])
		switch filepath.Ext(path) {
		case ".gz":
			stored, err = gzip.NewReader(stored)
		case ".zst":
			stored, err = zstd.NewReader(stored, zstd.WithDecoderConcurrency(1))
		}
		if err != nil {
			t.Fatal(err)
		}
		reader := csv.NewReader(stored)
		reader.Comma = delimiter
		if got, err := reader.ReadAll(); err != nil || !reflect.DeepEqual(got, rows) {
			t.Errorf("%s reads back as other rows: %v", path, err)
		}
	}
}

func TestPartsAreHadoops(t *testing.T) {
	table, b := tableOf(t, "k", []string{"a"}, []string{"b"}, []string{"hadoop"}, []string{"张三"})
	table.Key, table.Reduced, b.Columns = table.Columns, true, append(b.Columns, b.Columns[0])
	got, err := write(t, plan.Output{Table: table, Parts: 3}, "o/", b, 3, Options{})
	want := map[string]string{"o/_SUCCESS": "", "o/part-r-00000": "b\n", "o/part-r-00001": "hadoop\n", "o/part-r-00002": "a\n张三\n"}
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	got, err = write(t, plan.Output{Table: table, Parts: 40, Format: "json"}, "o/", b.Slice(0, 0), 1, Options{})
	if err != nil || len(got) != 41 || got["o/part-r-00039.json"] != "[]\n" {
		t.Errorf("without rows: got %q, %v", got, err)
	}
}

func TestInterleavedPartitions(t *testing.T) {
	rows := [][]string{{"∅", "1"}, {"../x", "2"}}
	want := map[string]string{"o/_SUCCESS": "", "o/k=__HIVE_DEFAULT_PARTITION__/part-m-00000.csv": "n\n1\n", "o/k=..%2Fx/part-m-00000.csv": "n\n2\n"}
	for i := range 2000 {
		k := fmt.Sprint(i * i % (3*fewFiles + 1))
		name := "o/k=" + k + "/part-m-00000.csv"
		if want[name] == "" {
			want[name] = "n\n"
		}
		rows, want[name] = append(rows, []string{k, fmt.Sprint(i)}), want[name]+fmt.Sprintln(i)
	}
	table, b := tableOf(t, "k,n int", rows...)
	got, err := write(t, plan.Output{Table: table, Format: "csv", PartitionBy: []string{"k"}}, "o/", b, 150, Options{})
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestTooManyPartitions(t *testing.T) {
	table, b := tableOf(t, "k int,n int")
	for ; b.Len <= maxFiles; b.Len++ {
		b.Columns[0].AppendInt(int64(b.Len))
		b.Columns[1].AppendInt(0)
	}
	if _, err := write(t, plan.Output{Table: table, PartitionBy: []string{"k"}}, "o/", b, 2000, Options{}); err == nil || !strings.Contains(err.Error(), "more than 100000 files") {
		t.Errorf("got %v", err)
	}
}

func TestTheFirstUnwritableRowIsReported(t *testing.T) {
	long := strings.Repeat("k", maxFolderName)
	for want, rows := range map[string][][]string{
		`column "b" holds "x\ny"`:   {{"1", "", "a\tb"}, {"2", "", "x\ny"}, {"1", "\t", ""}, {long, "", ""}},
		"no quoting for a tab":      {{"1", "\t", "\n"}},
		"too long for a folder's n": {{long, "", ""}, {"1", "\t", ""}},
	} {
		table, b := tableOf(t, "k,a,b", rows...)
		for _, size := range []int{1, 10} {
			if _, err := write(t, plan.Output{Table: table, PartitionBy: []string{"k"}}, "o/", b, size, Options{}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("batches of %d: got %v, want %s", size, err, want)
			}
		}
	}
}

func TestCheck(t *testing.T) {
	table, _ := tableOf(t, "day,n int")
	for _, c := range []struct {
		path string
		o    plan.Output
		want string
	}{
		{"o.dat", plan.Output{}, "does not say which format"},
		{"o", plan.Output{Format: "cvs"}, `did you mean "csv"`},
		{"o.csv.bz2", plan.Output{}, ".gz or .zst"},
		{"o.parquet.gz", plan.Output{}, "compressed already"},
		{"o.csv", plan.Output{Parts: 2}, "parts needs a folder"},
		{"o/", plan.Output{Parts: 2}, "give its map a key"},
		{"o.csv", plan.Output{PartitionBy: []string{"day"}}, "partition_by needs a folder"},
		{"o/", plan.Output{PartitionBy: []string{"dya"}}, `did you mean "day"`},
		{"o/", plan.Output{PartitionBy: []string{"day", "n"}}, "leaves no column"},
		{"o/", plan.Output{Replace: plan.Replace{Mode: plan.ReplacePartitions}}, "needs partition_by"},
		{"o.json", plan.Output{ForExcel: true}, "only for csv"},
		{"o.json", plan.Output{Delimiter: ";"}, "only for csv, tsv and text"},
		{"o.csv", plan.Output{Delimiter: "::"}, "one character"},
		{"o.txt", plan.Output{Delimiter: `\t`}, "double quotes"},
		{"o.txt", plan.Output{Delimiter: "a", Header: new(true)}, "in the header"},
		{"o.json", plan.Output{Header: new(true)}, "has no header"},
	} {
		c.o.Table, c.o.Path.Text = table, c.path
		var mistakes diag.List
		if err := Check(&c.o); !errors.As(err, &mistakes) || len(mistakes) != 1 || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.path, err, c.want)
		}
	}
}

type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) {
	return 0, &fs.PathError{Op: "write", Path: "pipe", Err: syscall.EPIPE}
}

func TestAClosedPipeIsRecognisable(t *testing.T) {
	table, b := tableOf(t, "a", []string{"x"})
	for _, f := range formats.Writable {
		if f.Writer.Open == nil { // it writes only reports
			continue
		}
		if _, err := write(t, plan.Output{Table: table, Format: f.Name}, "-", b, 1, Options{Stdout: closedPipe{}}); !errors.Is(err, syscall.EPIPE) {
			t.Errorf("%s: got %v", f.Name, err)
		}
	}
}

func TestOnlyATerminalLeavesThingsOut(t *testing.T) {
	rows := make([][]string, 12_345)
	for i := range rows {
		rows[i] = []string{fmt.Sprint(i), "\x1b" + strings.Repeat("长", 70)}
	}
	table, b := tableOf(t, "n int,s", rows...)
	for _, size := range []int{7, 5000} {
		files, err := write(t, plan.Output{Table: table}, "-", b, size, Options{Terminal: true})
		lines := strings.Split(files["-"], "\n")
		if err != nil || len(lines) != 45 || !strings.HasPrefix(lines[21], "   19") || !strings.HasPrefix(lines[43], "12,345 rows, 40 shown") ||
			lines[23] != `12325  \x1b`+strings.Repeat("长", 54)+"…" {
			t.Errorf("on a terminal: %v\n%s", err, files["-"])
		}
		files, err = write(t, plan.Output{Table: table, Format: "table"}, "-", b, size, Options{Color: true})
		if err != nil || strings.Count(files["-"], "长") != 70*len(rows) || strings.Contains(files["-"], "\x1b") {
			t.Errorf("in a pipe, text is lost or coloured: %v", err)
		}
	}
}

func TestNoFormatSteersATerminal(t *testing.T) {
	const steering = "\x1b\a\r\u009b\u202e"
	table, b := tableOf(t, "n\x1b,s", []string{"1", "长" + steering + "[2J"}, []string{"2", "end"})
	for _, f := range formats.Writable {
		if f.Writer.Compressed || f.Name == "html" { // which only a report can have
			continue
		}
		files, err := write(t, plan.Output{Table: table, Format: f.Name}, "-", b, 1, Options{Terminal: true})
		if shown := files["-"]; err != nil || strings.ContainsAny(shown, steering) || !strings.Contains(shown, "长") || !strings.Contains(shown, "end") {
			t.Errorf("%s shows %q: %v", f.Name, shown, err)
		}
	}
	for terminal, want := range map[bool]string{
		true:  `n\x1b` + "\ts\n1\t" + `"长\x1b\a\r\u009b\u202e[2J"` + "\n2\tend\n",
		false: "n\x1b\ts\n1\t\"长" + steering + "[2J\"\n2\tend\n",
	} {
		files, err := write(t, plan.Output{Table: table, Format: "csv", Delimiter: "\t"}, "-", b, 1, Options{Terminal: terminal})
		if err != nil || files["-"] != want {
			t.Errorf("on a terminal: %t; got %q, want %q: %v", terminal, files["-"], want, err)
		}
	}
}

func BenchmarkEncode(b *testing.B) {
	random, rows := rand.New(rand.NewPCG(1, 2)), make([][]string, column.BatchRows)
	for i := range rows {
		rows[i] = []string{fmt.Sprint(random.IntN(1e7)), fmt.Sprintf("%x", random.Uint64()>>random.IntN(40)), fmt.Sprint(float64(random.IntN(1e5)) / 100), "2024-03-01"}
	}
	table, batch := tableOf(b, "n int,s,x float,d date", rows...)
	for _, name := range []string{"csv", "text", "jsonl"} {
		b.Run(name, func(b *testing.B) {
			w := fileSink{settings: resolve(&plan.Output{Table: table, Format: name}, screen{}, &diag.List{})}
			encoder := w.NewEncoder()
			var chunk []byte
			for b.Loop() {
				chunk, _ = encoder.Append(chunk[:0], batch)
			}
			b.SetBytes(int64(len(chunk)))
		})
	}
}
