package jobtest

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func numbered(numbers ...int) []row {
	var rows []row
	for _, n := range numbers {
		rows = append(rows, row{strconv.Itoa(n)})
	}
	return rows
}

func TestDiffHoldsBothSides(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	side := func() []row {
		var numbers []int
		for range random.IntN(8) {
			numbers = append(numbers, random.IntN(3))
		}
		return numbered(numbers...)
	}
	for range 2000 {
		want, got := side(), side()
		lines, whole := align(want, got)
		var before, after []row
		for _, l := range lines {
			if l.mark != "+" {
				before = append(before, l.cells)
			}
			if l.mark != "-" {
				after = append(after, l.cells)
			}
		}
		same := func(a, b []row) bool { return slices.EqualFunc(a, b, slices.Equal) }
		if !whole || !same(before, want) || !same(after, got) || slices.ContainsFunc(lines, differs) == same(want, got) {
			t.Fatalf("%v against %v gives %v", want, got, lines)
		}
	}
}

func TestLongDiffIsCutShort(t *testing.T) {
	diff := diffRows([]string{"n"}, numbered(slices.Repeat([]int{1}, 1000)...), numbered(slices.Repeat([]int{2}, 1000)...))
	if strings.Count(diff, "\n+") != mostDifferences || !strings.HasSuffix(diff, "left out.") {
		t.Errorf("got\n%s", diff)
	}
}
