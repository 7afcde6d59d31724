package input

import (
	"context"
	"sync/atomic"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/sieve"
	"mrspec/internal/io/database"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// Source is an open input, as an engine sees it. Reader is the one for files. Another, such as a table
// of a database, makes splits that fill the rows of a Decoder, and so shares types, nulls and bad rows.
type Source interface {
	// Next returns the splits in input order, and then nil. It has one caller at a time.
	// Every split must be read without waiting for a later one, because it may hold that one up.
	Next() (*Split, error)
	// NewDecoder returns what one worker reads splits with.
	NewDecoder() *Decoder
	// AllowLongSplits says that the caller does not hold rows until their turn, so that a split may be
	// as long as one worker's share. It must not be called during Next.
	AllowLongSplits(workers int)
	// Sift has the source drop the rows that fail some sieves, and add them to dropped. It must come before NewDecoder.
	Sift(sieves []sieve.Sieve, dropped *atomic.Int64)
	// Measure estimates the rows.
	Measure() source.Measure
	// Files returns the files that are read, if any.
	Files() *storage.Listing
	// Rereadable reports whether opening the input again is possible and cheap.
	Rereadable() bool
	// Close gives up what is unread. No split may be in a Read.
	Close() error
}

var _ Source = (*Reader)(nil)

type (
	// Split is a stretch of a source that one worker reads.
	Split = decode.Split
	// Decoder reads splits for one worker.
	Decoder = decode.Decoder
	// BadRow is a row that cannot be read.
	BadRow = decode.BadRow
	// Outline says where a part of a file can be entered.
	Outline = decode.Outline
)

// OpenSource opens any input, to be read into batches of the layout want.
func OpenSource(ctx context.Context, in *plan.Input, want plan.Columns, options Options) (Source, error) {
	if in.ReadsDatabase() {
		return database.Open(ctx, in, want, options.SplitSize, options.Snapshots)
	}
	return Open(ctx, in, want, options)
}

// ReadAll reads the rows of a source in order on this goroutine, to their end or to the first error.
func ReadAll(rows Source, emit column.Emit, reject func(BadRow) error) error {
	for decoder := rows.NewDecoder(); ; {
		split, err := rows.Next()
		if split == nil {
			return err
		}
		if err := decoder.Read(split, emit, reject); err != nil {
			return err
		}
	}
}
