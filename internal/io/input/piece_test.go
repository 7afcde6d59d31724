package input_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mrspec/internal/base/column"
	"mrspec/internal/io/format/parquet"
	"mrspec/internal/io/input"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// readInPieces checks that pieces of this size give what a Reader does, and returns how many there were.
func readInPieces(t *testing.T, declared *plan.Input, size int64) int {
	t.Helper()
	in, want := mustComplete(t, declared)
	listed, err := storage.List(t.Context(), in.Paths)
	if err != nil {
		t.Fatal(err)
	}
	sniffed := storage.ListingOf(listed...)
	input.SniffParts(t.Context(), in, sniffed)
	draft := input.Draft(in, slices.Collect(sniffed.All()), size)
	var outlines []input.Outline
	for _, piece := range draft {
		if piece.Part != nil {
			outlines = append(outlines, input.OutlinePart(t.Context(), in, want, piece))
		}
	}
	pieces := input.Settle(draft, outlines)
	var got []string
	for _, piece := range pieces {
		err := input.ReadPiece(t.Context(), in, want, piece, input.Options{}, func(b *column.Batch) error {
			got = appendRows(got, b)
			return nil
		}, func(bad input.BadRow) error {
			got = append(got, fmt.Sprintf("%d: rejected %q for %q", bad.Line, bad.Text, bad.Field))
			return nil
		})
		if err != nil {
			got = append(got, "error: "+err.Error())
			break
		}
	}
	if expected := transcript(t, in, want, input.Options{}); !slices.Equal(got, expected) {
		t.Errorf("with pieces of %d bytes:", size)
		compare(t, got[:min(len(got), 2000)], expected[:min(len(expected), 2000)])
	}
	return len(pieces)
}

func TestPiecesOfQuotedCSVGiveTheSameRowsAndLines(t *testing.T) {
	cells := []string{"", "a", `3" nail`, `"x,y"`, "\"two\nlines\"", "\"\n1,2\n3,4\n\"", `""""`, "\"\n\"\"\n\"", "\"\n#\"", `"a"b`}
	ends := []string{"\n", "\n", "\r\n", "\n\n", "\n#,\"comment\n", ",extra\n"}
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		var text strings.Builder
		text.WriteString("\uFEFFa title\n\na,b\n")
		rows := []int{10, 900}[seed%2] // a short file is read whole when it is opened
		for range rows {
			text.WriteString(cells[r.IntN(len(cells))] + "," + cells[r.IntN(len(cells))] + ends[r.IntN(len(ends))])
		}
		text.WriteString([]string{"", "no,end", "\"never,\nclosed\n"}[seed%3])
		in := inputOver(t, declare(plan.Input{Comment: "#", SkipBadRows: true}, "a,b"), csvFile(text.String()))
		if pieces := readInPieces(t, in, int64(1+r.IntN(rows))); pieces < 5 {
			t.Errorf("seed %d: only %d pieces", seed, pieces)
		}
	}
}

func TestPiecesOfOtherFormats(t *testing.T) {
	var grouped bytes.Buffer
	w, batch := parquet.NewWriter(&grouped, []string{"n"}, []column.Type{column.BoolType}, ""), column.NewBatch([]column.Type{column.BoolType})
	for batch.Len = 0; batch.Len < 128<<10; batch.Len++ {
		batch.Columns[0].AppendInt(column.BoolInt(batch.Len%7 == 0))
	}
	for _, err := range []error{w.Write(batch), w.Write(batch.Slice(3, 100)), w.Close()} {
		if err != nil {
			t.Fatal(err)
		}
	}
	rows := strings.Repeat("caf\xc3\xa9 \"1\n", 2000)
	for name, c := range map[string]struct {
		in      plan.Input
		content files
		divided bool
	}{
		"lines":       {plan.Input{Format: "lines", Skip: plan.Skip{Top: 3}}, txtFile(rows), true},
		"whitespace":  {plan.Input{Format: "whitespace"}, txtFile(rows + "one too many\n" + rows), true},
		"jsonl":       {declare(plan.Input{}, "n int"), files{"t.jsonl": strings.Repeat("{\"n\": 1}\n", 2000)}, true},
		"parquet":     {plan.Input{}, files{"t.parquet": grouped.String()}, true},
		"small files": {plan.Input{}, files{"a.csv": "n\n1\n", "b.csv": "", "c.csv": "n\n2\n"}, true},
		"json":        {declare(plan.Input{}, "n int"), files{"t.json": "[" + strings.Repeat("{\"n\": 1},\n", 2000) + "{}]"}, false},
		"recoded":     {plan.Input{Format: "lines", Encoding: "latin1"}, txtFile(rows), false},
		"compressed":  {plan.Input{Format: "lines"}, files{"t.gz": gzipped(rows)}, false},
	} {
		t.Run(name, func(t *testing.T) {
			if pieces := readInPieces(t, inputOver(t, c.in, c.content), 100); (pieces > 1) != c.divided {
				t.Errorf("got %d pieces", pieces)
			}
		})
	}
}
