package delimited_test

import (
	"encoding/csv"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mrspec/internal/base/column"
	"mrspec/internal/io/read/delimited"
)

func randomText(random *rand.Rand, parts ...string) string {
	var text strings.Builder
	for range random.IntN(150) {
		text.WriteString(parts[random.IntN(len(parts))])
	}
	return text.String() + "\n"
}

// summarize is Summarize a byte at a time, with commas and # comments.
func summarize(text string, quoted bool) delimited.Summary {
	var sum delimited.Summary
	mayOpen, comment := true, false
	for i, c := range []byte(text) {
		comment = comment || c == '#' && !quoted && (i == 0 || text[i-1] == '\n')
		switch {
		case c == '"' && !comment && (quoted || mayOpen):
			quoted, mayOpen = !quoted, true
		case c == '\n' && !quoted:
			sum.Last, sum.Lines, mayOpen, comment = i+1, strings.Count(text[:i+1], "\n"), true, false
			if sum.First == 0 {
				sum.First = sum.Last
			}
		default:
			mayOpen = c == ','
		}
	}
	sum.Quoted = quoted
	return sum
}

func TestSummarizeAgreesWithAByteLoop(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	scanner := delimited.Scanner{Dialect: delimited.Dialect{Delimiter: ",", Quote: '"', Comment: "#"}}
	for round := range 3000 {
		text, quoted := randomText(random, "a", "bcdefgh", ",", "\n", `"`, "#"), round%2 == 0
		if round%100 < 2 {
			text += strings.Repeat("several windows without a quote\n", 3000) + text
		}
		if got, want := scanner.Summarize([]byte(text), quoted), summarize(text, quoted); got != want {
			t.Fatalf("%.500q from quoted=%v gives %+v, want %+v", text, quoted, got, want)
		}
	}
}

// checkAgainstStandard compares the rows of two cells, as far as encoding/csv accepts the text.
func checkAgainstStandard(t *testing.T, text string) {
	cutter := delimited.Cutter{Scanner: delimited.Scanner{Dialect: delimited.Dialect{Delimiter: ",", Quote: '"', Comment: "#"}}}
	line, numbers := int64(1), []int64(nil)
	cutter.Cut([]byte(text), delimited.Width{Min: 2, Filled: 2, Max: 2}, len(text), &line, &numbers)
	cells := column.NewBatch([]column.Type{column.StringType, column.StringType}).Columns
	cutter.Column(cells[0], 0)
	cutter.Column(cells[1], 1)
	if strings.Contains(strings.ReplaceAll(text, "\r\n", ""), "\r") {
		return // the standard reader keeps all but one CR at a line's end
	}
	standard := csv.NewReader(strings.NewReader(text))
	standard.Comment, standard.FieldsPerRecord = '#', -1
	for {
		want, err := standard.Read()
		if err != nil {
			if !errors.Is(err, io.EOF) && !errors.As(err, new(*csv.ParseError)) {
				t.Fatal(err)
			}
			return
		}
		if strings.Trim(strings.Join(want, ""), " \t") == "" {
			continue // whether it is blank depends on its quotes
		}
		start, _ := standard.FieldPos(0)
		row := slices.Index(numbers, int64(start))
		if row < 0 {
			t.Fatalf("%q has no row on line %d", text, start)
		}
		if i := slices.IndexFunc(cutter.Faults, func(f delimited.Fault) bool { return f.Row == row }); i >= 0 {
			if len(want) == 2 || cutter.Faults[i].Cells != len(want) {
				t.Fatalf("%q on line %d has the fault %+v, want %q", text, start, cutter.Faults[i], want)
			}
			continue
		}
		var got []string
		for _, v := range cells {
			got = append(got, strings.ReplaceAll(string(v.Bytes(row)), "\r\n", "\n"))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%q on line %d gives %q, want %q", text, start, got, want)
		}
	}
}

func TestCutAgreesWithEncodingCSV(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		checkAgainstStandard(t, randomText(random, "a,b\n", ",c\r\n", "d\n", "\n", "#,\"\n", "\"e\"\"\",", "\"\r\n,#\",", "f,\"\"\r\n", " ,g\n"))
	}
}

func FuzzCut(f *testing.F) {
	f.Add("a,b\n\"c\"\"\n\",d\r\n#,\"\n,\n3\" nail,\"x\"y")
	f.Fuzz(func(t *testing.T, text string) {
		checkAgainstStandard(t, text+"\n")
		cutter := delimited.Cutter{Scanner: delimited.Scanner{Dialect: delimited.Dialect{Delimiter: ", ", Quote: '"'}}}
		if len(cutter.Cells([]byte(text+"\n"), 10)) == 0 {
			t.Errorf("%q has no first cell", text)
		}
	})
}
