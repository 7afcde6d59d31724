package input_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"mrspec/internal/io/input"
	"mrspec/internal/plan"
)

// avroOf has another implementation write a file.
func avroOf[T any](t testing.TB, schema string, records []T, options ...ocf.WriterOpt) string {
	t.Helper()
	var file bytes.Buffer
	w, err := ocf.NewWriter(&file, avro.MustParse(schema), append(options, ocf.WithSyncMarker([16]byte([]byte("0123456789abcdef"))))...)
	for i := 0; i < len(records) && err == nil; i++ {
		err = w.Encode(&records[i])
	}
	if err != nil || w.Close() != nil {
		t.Fatal("cannot write the Avro file: ", err)
	}
	return file.String()
}

// rawAvro writes one record under a schema that no library has judged.
func rawAvro(schema, record string) string {
	const marker = "0123456789abcdef"
	sized := func(text string) string { return string(binary.AppendVarint(nil, int64(len(text)))) + text }
	return "Obj\x01\x02" + sized("avro.schema") + sized(schema) + "\x00" + marker + "\x02" + sized(record) + marker
}

const saleSchema = `{"type": "record", "name": "Sale", "fields": [
	{"name": "id", "type": "long"},
	{"name": "note", "type": ["null", "string"]},
	{"name": "price", "type": {"type": "bytes", "logicalType": "decimal", "precision": 30, "scale": 2}},
	{"name": "at", "type": {"type": "long", "logicalType": "timestamp-micros"}},
	{"name": "state", "type": {"type": "enum", "name": "State", "symbols": ["open", "paid"]}},
	{"name": "buyer", "type": ["null", {"type": "record", "name": "Buyer", "fields": [{"name": "city", "type": "string"}, {"name": "score", "type": "float"}]}]},
	{"name": "sizes", "type": {"type": "array", "items": "int"}},
	{"name": "tags", "type": {"type": "map", "values": "boolean"}}]}`

type buyer struct {
	City  string  `avro:"city"`
	Score float32 `avro:"score"`
}

type sale struct {
	ID    int64           `avro:"id"`
	Note  *string         `avro:"note"`
	Price *big.Rat        `avro:"price"`
	At    time.Time       `avro:"at"`
	State string          `avro:"state"`
	Buyer *buyer          `avro:"buyer"`
	Sizes []int32         `avro:"sizes"`
	Tags  map[string]bool `avro:"tags"`
}

var sales = []sale{
	{-1 << 40, new(""), big.NewRat(-725, 100), time.UnixMicro(1709280000000001), "paid", &buyer{"Tromsø", 0.1}, []int32{1, -2}, map[string]bool{"new": true}},
	{2, nil, big.NewRat(1<<62, 1), time.UnixMicro(-1), "open", nil, nil, nil},
}

func TestAvro(t *testing.T) {
	var plain plan.Input
	whole := lines("id|note|price|at|state|buyer|sizes|tags",
		`1: -1099511627776||-7.25|2024-03-01T08:00:00.000001Z|paid|{"city":"Tromsø","score":0.1}|[1,-2]|{"new":true}`,
		"2: 2|∅|4611686018427387904.00|1969-12-31T23:59:59.999999Z|open|∅|[]|{}")
	file := avroOf(t, saleSchema, sales, ocf.WithBlockCount(1))
	packed := func(codec ocf.Codec) files {
		return files{"t.avro": avroOf(t, saleSchema, sales, ocf.WithCodec(codec))}
	}
	marked := func(stored, logical, scale, record string) files {
		return files{"t.avro": rawAvro(fmt.Sprintf(`{"type": %q, "logicalType": %q, "precision": 9, "scale": %s}`, stored, logical, scale), record)}
	}
	ids := declare(plain, "id int")
	runCases(t, []readCase{
		{"plain", plain, files{"t.avro": file}, whole},
		{"deflate", plain, packed(ocf.DeflateCodec(1)), whole},
		{"snappy", plain, packed(ocf.SnappyCodec()), whole},
		{"zstandard", plain, packed(ocf.MustZstdCodec(nil, nil)), whole},
		{"a part without an extension", plain, files{"000000_0": file}, whole},
		{"paths", declare(plain, "city,new bool,size int", reaching("buyer.city"), reaching("tags.new"), reaching("sizes[1]")), files{"t.avro": file},
			lines("city|new|size", "1: Tromsø|true|-2", "2: ∅|∅|∅")},
		{"what Python and others add to a schema", plain, files{"t.avro": rawAvro(`{"type": "record", "name": "R", "Name": 1, "fields": [
			{"name": "NaN", "type": {"type": "int", "symbols": 0}, "Type": "string", "default": NaN, "least": -Infinity}]}`, "\x0e")}, lines("NaN", "1: 7")},
		{"a string that is marked as a decimal", plain, marked("string", "decimal", "2", "\x0a12.34"), lines("value", "1: 12.34")},
		{"an int that is marked as a timestamp", plain, marked("int", "timestamp-millis", "0", "\x0e"), lines("value", "1: 7")},
		{"a negative scale", plain, marked("bytes", "decimal", "-2", "\x02\x07"), lines("value", `error: …a decimal with the scale "-2"`)},
		{"a scale that is no int", plain, marked("bytes", "decimal", "2.0", "\x02\x07"), lines("value", `error: …a decimal with the scale "2.0"`)},
		{"no records", ids, files{"t.avro": avroOf(t, saleSchema, sales[:0])}, lines("id")},
		{"no record type", plain, files{"t.avro": avroOf(t, `"string"`, []string{"x"})}, lines("value", "1: x")},
		{"a mistyped path", declare(plain, "city", reaching("buyer.cty")), files{"t.avro": file}, lines(`error: …did you mean "city"`)},
		{"cut off", ids, files{"t.avro": file[:len(file)-20]}, lines("id", "1: -1099511627776", "error: t.avro:2…cut off")},
		{"a wrong marker", ids, files{"t.avro": file[:len(file)-1] + "!"}, lines("id", "1: -1099511627776", "error: t.avro:2…damaged")},
		{"text by that name", plain, files{"t.avro": "id\n1\n"}, lines("error: …not an Avro container")},
	})
}

func TestHiveText(t *testing.T) {
	runCases(t, []readCase{
		{"one column", plain, files{"000000_0": "a\n\\N\n"}, lines("column1", "1: a", "2: ∅")},
		{"commas", plan.Input{Delimiter: ","}, files{"000000_0": "a,\\N\n"}, lines("column1|column2", "1: a|∅")},
		{"a tab in a cell", plain, files{"000000_0": "a\tb\x01c\n"}, lines("column1|column2", "1: a\tb|c")},
		{"written by Spark", plain, files{"part-00000-ab-c000": "a\x01b\tc\x01\\N\n"}, lines("column1|column2|column3", "1: a|b\tc|∅")},
		{"Hadoop's key and value", plain, files{"part-r-00000": "k\ta\x01b\nl\t\\N\n"}, lines("column1|column2", "1: k|a\x01b", `2: l|\N`)},
	})
}

// sequenceFileOf writes records of Text and IntWritable, with a marker before every tenth. Spark's own files are read in its tests.
func sequenceFileOf(valueClass string, count int) string {
	const marker = "0123456789abcdef"
	text := func(s string) string { return string(rune(len(s))) + s }
	file := []byte("SEQ\x06" + text("org.apache.hadoop.io.Text") + text(valueClass) + "\x00\x00\x00\x00\x00\x00" + marker)
	for i := range count {
		if i%10 == 9 {
			file = append(file, "\xff\xff\xff\xff"+marker...)
		}
		key := text(fmt.Sprint("k", i))
		file = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(file, uint32(len(key)+4)), uint32(len(key)))
		file = binary.BigEndian.AppendUint32(append(file, key...), uint32(-i))
	}
	return string(file)
}

const intWritable = "org.apache.hadoop.io.IntWritable"

func TestSequenceFiles(t *testing.T) {
	var plain plan.Input
	file, own := sequenceFileOf(intWritable, 2), sequenceFileOf("shop.Basket", 2)
	runCases(t, []readCase{
		{"a part", plain, files{"part-r-00000": file, "_SUCCESS": ""}, lines("key|value", "1: k0|0", "2: k1|-1")},
		{"renamed", declare(plain, "word,n float", named("key"), named("value")), files{"t.seq": file}, lines("word|n", "1: k0|0", "2: k1|-1")},
		{"an unknown class", plain, files{"t.seq": own}, lines("key|value", `error: …"shop.Basket"`)},
		{"an unknown class left out", declare(plain, "key"), files{"t.seq": own}, lines("key", "1: k0", "2: k1")},
		{"a wrong class", plain, files{"t.seq": sequenceFileOf("org.apache.hadoop.io.LongWritable", 1)}, lines("key|value", "error: t.seq:1…damaged")},
		{"cut off", plain, files{"t.seq": file[:len(file)-1]}, lines("key|value", "1: k0|0", "error: t.seq:2…cut off")},
	})
}

func TestPiecesOfContainers(t *testing.T) {
	for name, content := range map[string]string{
		"t.avro": avroOf(t, saleSchema, slices.Repeat(sales, 300), ocf.WithBlockCount(7), ocf.WithCodec(ocf.SnappyCodec())),
		"t.seq":  sequenceFileOf(intWritable, 600),
	} {
		for _, size := range []int64{7, 100, 1500} {
			if pieces := readInPieces(t, inputOver(t, plan.Input{}, files{name: content}), size); pieces < 4 {
				t.Errorf("%s: only %d pieces of %d bytes", name, pieces, size)
			}
		}
	}
}

// fuzzFile checks that any content gives rows or an error, and the same however it is cut.
func fuzzFile(f *testing.F, name string, in plan.Input, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	in.SkipBadRows = true
	f.Fuzz(func(t *testing.T, content string) {
		in, want, err := complete(t, inputOver(t, in, files{name: content}))
		if err != nil {
			failIfCrashed(t, lines("error: "+err.Error()))
			return
		}
		got := transcript(t, in, want, input.Options{})
		failIfCrashed(t, got)
		if cut := transcript(t, in, want, input.Options{SplitSize: 16}); !slices.Equal(cut, got) {
			t.Fatalf("got %.300q whole, and %.300q in splits", strings.Join(got, "\n"), strings.Join(cut, "\n"))
		}
	})
}

func FuzzAvro(f *testing.F) {
	fuzzFile(f, "t.avro", plan.Input{}, avroOf(f, saleSchema, sales), avroOf(f, `["null", "long"]`, []*int64{nil, new(int64(1))}, ocf.WithCodec(ocf.SnappyCodec())))
}

func FuzzSequenceFile(f *testing.F) {
	fuzzFile(f, "t.seq", plan.Input{}, sequenceFileOf(intWritable, 11))
}

func FuzzHadoopSnappy(f *testing.F) {
	fuzzFile(f, "t.snappy", plan.Input{Format: "lines"}, "\x00\x00\x00\x04\x00\x00\x00\x06\x04\x0ca\nb\n")
}

func FuzzHadoopLZ4(f *testing.F) {
	fuzzFile(f, "t.lz4", plan.Input{Format: "lines"}, "\x00\x00\x00\x04\x00\x00\x00\x05\x40a\nb\n")
}

func FuzzEscapes(f *testing.F) {
	fuzzFile(f, "t.csv", plan.Input{Escape: `\`, Pad: true}, "a,b\n\"x\\\"\n\\\\\",\\N\n1\n")
}

func FuzzEscapesWithoutQuotes(f *testing.F) {
	fuzzFile(f, "t.csv", plan.Input{Escape: `\`, Quote: new("")}, "a,b\nx\\,y,1\\\n2\n\\\\,\\N\n\\.\n")
}
