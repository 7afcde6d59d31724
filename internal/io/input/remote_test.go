package input_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"mrspec/internal/io/input"
	"mrspec/internal/io/storage/s3/s3test"
	"mrspec/internal/plan"
)

func TestFormatsReadFromS3AsFromDisk(t *testing.T) {
	server := s3test.Start(t)
	const rows = 600
	var xml, csv, page strings.Builder
	for i := range rows {
		fmt.Fprintf(&xml, "<r n='%d'/>\n", i)
		fmt.Fprintf(&csv, "%d\n", i)
		fmt.Fprintf(&page, "<tr><td>%d", i)
	}
	avro := avroOf(t, saleSchema, slices.Repeat(sales, rows/2))
	for name, c := range map[string]struct {
		in      plan.Input
		content files
	}{
		"xml":        {declare(plan.Input{At: "r"}, "n int"), files{"t.xml": "<d>" + xml.String() + "</d>"}},
		"avro":       {plain, files{"day=1/t.avro": avro, "day=1_$folder$": ""}},
		"sequence":   {plain, files{"part-r-00000": sequenceFileOf(intWritable, rows), "_SUCCESS": ""}},
		"snappy":     {plain, files{"000000_0.snappy": hadoopBlock(snappyChunk, csv.String())}},
		"zip":        {plain, files{"t.zip": zipped("a.csv", "n\n"+csv.String(), "b.csv", "n\n")}},
		"zippedAvro": {plain, files{"t.zip": zipped("t.avro", avro)}},
		"page":       {plain, xlsFile("<table><tr><th>n" + page.String() + "</table>")},
	} {
		t.Run(name, func(t *testing.T) {
			read := func(in *plan.Input) []string {
				in, columns, err := complete(t, in)
				if err != nil {
					t.Fatal(err)
				}
				return transcript(t, in, columns, input.Options{SplitSize: 1000})
			}
			remote := c.in
			remote.Paths = []plan.Path{{Text: "s3://bucket/" + name}}
			for key, content := range c.content {
				server.Put(name+"/"+key, content)
			}
			want := read(inputOver(t, c.in, c.content))
			if got := read(inputOver(t, remote, nil)); len(got) != rows || !slices.Equal(got, want) {
				t.Errorf("got %d rows, %.300q; want %.300q", len(got), strings.Join(got, "\n"), strings.Join(want, "\n"))
			}
			if name == "avro" || name == "sequence" {
				readInPieces(t, inputOver(t, remote, nil), 4000)
			}
		})
	}
}
