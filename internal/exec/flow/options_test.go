package flow

import "testing"

func TestReadersThatHoldMuchTakeTheRoomOfOtherWorkers(t *testing.T) {
	const mebibyte = 1 << 20
	options := Options{Workers: 10, Memory: 1016 * mebibyte}
	for holds, want := range map[int64]int{0: 10, 12 * mebibyte: 10, 60 * mebibyte: 5, 200 * mebibyte: 2, 700 * mebibyte: 1} {
		if got := options.WorkersFor(holds); got != want {
			t.Errorf("readers of %d MiB get %d workers; want %d", holds/mebibyte, got, want)
		}
	}
}

func TestSharesLeaveRoomForTheProgram(t *testing.T) {
	const mebibyte = 1 << 20
	for _, limit := range []int64{64 * mebibyte, 128 * mebibyte} {
		options := Options{Workers: 2, Memory: limit}
		beyond := limit - 24*mebibyte - 2*int64(options.WorkerMemory())
		if options.NewSpace().Budget.Take(beyond + 1) {
			t.Errorf("of %d MiB, workers and stored rows leave less than 24", limit/mebibyte)
		}
	}
}
