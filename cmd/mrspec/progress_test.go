package main

import (
	"testing"
	"time"
)

func TestProgressLine(t *testing.T) {
	const mib = 1 << 20
	for _, test := range []struct {
		read, total int64
		width       int
		want        string
	}{
		{0, 400 * mib, 56, "░░░░  0%  0 B of 400 MiB"},
		{100 * mib, 400 * mib, 60, "██░░░░░░ 25%  100 MiB of 400 MiB  50 MiB/s  7s left"},
		{100 * mib, 400 * mib, 13, " 25%  100 MiB"},
		{400 * mib, 400 * mib, 80, "400 MiB read; reducing and writing  2s so far"},
		{100 * mib, 0, 80, "100 MiB read  50 MiB/s  2s so far"},
	} {
		if got := progressLine(test.read, test.total, 2*time.Second, test.width); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}
