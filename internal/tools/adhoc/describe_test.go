package adhoc

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mrspec/internal/expr/aggregate"
	"mrspec/internal/tools/runner"
)

func describeText(t *testing.T, text string, resources runner.Resources) (d Description, notes []string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "t.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	files := Files{Paths: []string{path}, Resources: resources, Notify: func(note string) { notes = append(notes, note) }}
	descriptions, err := files.Describe(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return descriptions[0], notes
}

func TestDescribeCountsAsAMapDoes(t *testing.T) {
	random, counts, bars := rand.New(rand.NewPCG(1, 2)), map[int]int64{0: 1, 50_000: 1}, []int64{1, 0, 0, 0, 0, 0, 0, 0, 0, 1}
	var text strings.Builder
	text.WriteString("n\n0\n50000\n")
	for range 100_000 {
		n := min(random.IntN(50_000), random.IntN(50_000))
		counts[n]++
		bars[n/5000]++
		fmt.Fprintln(&text, n)
	}
	var want []aggregate.Frequency
	for _, n := range slices.SortedFunc(maps.Keys(counts), func(a, b int) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), a-b) })[:3] {
		want = append(want, aggregate.Frequency{Value: fmt.Sprint(n), Count: counts[n]})
	}
	for _, resources := range []runner.Resources{{Workers: 1}, {Workers: 2, SplitSize: 10_000}} {
		d, _ := describeText(t, text.String(), resources)
		c := d.columns[0]
		if c.Distinct != int64(len(counts)) || c.Min != "0" || c.Max != "50000" || !slices.Equal(c.Commonest, want) {
			t.Errorf("with %+v: got %+v, want %d values and %v", resources, c.Profile, len(counts), want)
		}
		for i, count := range c.Histogram {
			if off := count - bars[i]; max(off, -off) > 200 { // an edge may be off by a thousandth of the range
				t.Errorf("bar %d has %d values, want %d", i, count, bars[i])
			}
		}
	}
}

func TestDescribeKeepsTheColumnsOfSeveralWorkersApart(t *testing.T) {
	const rows, columns = 600, 300 // more than a tag of one byte tells apart
	var text strings.Builder
	for row := range rows + 1 {
		cells := make([]string, columns)
		for i := range cells {
			cells[i] = fmt.Sprint(i + row%(i+300))
			if row == 0 {
				cells[i] = fmt.Sprint("c", i)
			}
		}
		fmt.Fprintln(&text, strings.Join(cells, ","))
	}
	d, _ := describeText(t, text.String(), runner.Resources{Workers: 3})
	for i, c := range d.columns {
		if d.rows != rows || c.Values != rows || c.Distinct != int64(i+300) || c.Min != fmt.Sprint(i) || c.mean <= float64(i) {
			t.Fatalf("of %d rows, column %d has %+v", d.rows, i, c)
		}
	}
}

func TestDescribeWidensTypesBeyondTheSample(t *testing.T) {
	d, notes := describeText(t, "a,b,c\n"+strings.Repeat("1,2,3\n", 300_000)+"1.5,NA,x\n", runner.Resources{})
	var got []string
	for _, c := range d.columns {
		got = append(got, fmt.Sprint(c.Type, " ", c.Values, " ", c.Max))
	}
	if want := []string{"float 300001 1.5", "int 300000 2", "string 300001 x"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if !strings.Contains(notes[len(notes)-1], `t.csv:300002: column "c" holds "x"`) {
		t.Errorf("the notes are %q", notes)
	}
}
