package input_test

import (
	"context"
	"math"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/parquet-go/parquet-go"

	"mrspec/internal/base/column"
	"mrspec/internal/base/memory"
	"mrspec/internal/expr/sieve"
	"mrspec/internal/io/input"
	"mrspec/internal/plan"
)

type reading struct {
	ID    int64   `parquet:"id"`
	Level float64 `parquet:"level"`
}

// readings returns a file of ids from 0, in row groups of a given size. One level is NaN.
func readings(t *testing.T, rows, group, bad int) files {
	all := make([]reading, rows)
	for i := range all {
		all[i].ID = int64(i)
	}
	all[bad].Level = math.NaN()
	var file strings.Builder
	if err := parquet.Write(&file, all, parquet.MaxRowsPerRowGroup(int64(group)), parquet.PageBufferSize(8<<20)); err != nil {
		t.Fatal(err)
	}
	return files{"t.parquet": file.String()}
}

// readFrom reads the rows with an id of at least from, and counts those that come and those that are dropped.
func readFrom(ctx context.Context, t *testing.T, content files, from int64, moved bool) (rows, dropped int64, err error) {
	in, columns, err := complete(t, inputOver(t, plain, content))
	if err != nil {
		t.Fatal(err)
	}
	least := column.NewVector(column.IntType)
	least.AppendInt(from)
	sieves, _ := sieve.OfFilter(&plan.Expr{Kind: plan.Call, Type: column.BoolType, Name: ">=", Args: []*plan.Expr{plan.Ref(columns[0]), plan.Constant(least)}}, columns)
	sieves[0].Moved = moved
	reader, err := input.Open(ctx, in, columns, input.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	var count atomic.Int64
	reader.Sift(sieves, &count)
	decoder := reader.NewDecoder()
	for split, _ := reader.Next(); split != nil && err == nil; split, _ = reader.Next() {
		err = decoder.Read(split, func(b *column.Batch) error {
			rows += int64(b.Len)
			return nil
		}, nil)
	}
	return rows, count.Load(), err
}

func TestOnlyTheJobsOwnFilterSparesARowGroupItsCheck(t *testing.T) {
	content := readings(t, 300, 100, 50)
	if rows, dropped, err := readFrom(t.Context(), t, content, 150, false); rows != 150 || dropped != 150 || err != nil {
		t.Errorf("got %d rows, %d dropped and %v", rows, dropped, err)
	}
	for from, moved := range map[int64]bool{150: true, 99: false} {
		if _, _, err := readFrom(t.Context(), t, content, from, moved); err == nil || !strings.Contains(err.Error(), `t.parquet:51: field "level"`) {
			t.Errorf("from %d: got %v", from, err)
		}
	}
}

func TestPagesThatExceedTheMemoryAreRefused(t *testing.T) {
	_, _, err := readFrom(memory.WithLimit(t.Context(), 24<<20), t, readings(t, 300_000, 300_000, 0), 0, false)
	if err == nil || !strings.Contains(err.Error(), "run with --memory") {
		t.Errorf("got %v", err)
	}
}
