package input_test

import (
	"fmt"
	"strings"
	"testing"

	"mrspec/internal/base/column"
	"mrspec/internal/io/input"
)

func TestLongSplitsAreForFilesWithinAWorkersShare(t *testing.T) {
	const rows = 20_000
	var text strings.Builder
	for n := range rows {
		fmt.Fprintln(&text, n)
	}
	packed := gzipped("n\n" + text.String())
	in, columns := mustComplete(t, inputOver(t, declare(plain, "n int"), files{"a.csv.gz": packed, "b.csv.gz": packed}))
	for workers, long := range map[int]bool{1: true, 2: true, 3: false} {
		reader, err := input.Open(t.Context(), in, columns, input.Options{SplitSize: 4000})
		if err != nil {
			t.Fatal(err)
		}
		reader.AllowLongSplits(workers)
		decoder, splits, read := reader.NewDecoder(), 0, 0
		count := func(b *column.Batch) error { read += b.Len; return nil }
		for split, _ := reader.Next(); split != nil; split, _ = reader.Next() {
			splits++
			if decoder.Read(split, count, nil) != nil {
				t.Fatalf("%d workers: split %d failed", workers, splits)
			}
		}
		if (splits == 2) != long || read != 2*rows {
			t.Errorf("%d workers: %d rows in %d splits", workers, read, splits)
		}
	}
}
