package local

import (
	"slices"
	"testing"
)

func TestStatesPastHalfTheRowsAreLone(t *testing.T) {
	l := make(loneStates, 2)
	l.addRows(1000)
	got := []int{l.among(0, 400), l.among(0, 400), l.among(0, 200), l.among(1, 500)}
	l.addRows(100)
	got = append(got, l.among(0, 60))
	if want := []int{0, 300, 200, 0, 10}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
