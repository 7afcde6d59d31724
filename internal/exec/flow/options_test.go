package flow

import "testing"

func TestReadersThatHoldMuchTakeTheRoomOfOtherWorkers(t *testing.T) {
	const mebibyte = 1 << 20
	options := Options{Workers: 10, Memory: 1000 * mebibyte}
	for holds, want := range map[int64]int{0: 10, 12 * mebibyte: 10, 60 * mebibyte: 5, 200 * mebibyte: 2, 700 * mebibyte: 1} {
		if got := options.WorkersFor(holds); got != want {
			t.Errorf("readers of %d MiB get %d workers; want %d", holds/mebibyte, got, want)
		}
	}
}
