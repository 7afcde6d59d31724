package column

import (
	"fmt"
	"math"
	"testing"
)

func TestIntRowsPrintAsEachIntDoes(t *testing.T) {
	a, b, want := NewVector(IntType), NewVector(IntType), "kept"
	for _, power := range append(Pow10[:], math.MaxInt64) {
		for _, x := range []int64{power - 1, power, power / 7 * 3} {
			a.AppendInt(x)
			b.AppendInt(-x - 1)
			want += fmt.Sprintf("%d;%d\n", x, -x-1)
		}
	}
	if got := string(AppendIntRows([]byte("kept"), []*Vector{a, b}, a.Len(), ';')); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
