package input

import (
	"context"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/database"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

func describeDatabase(ctx context.Context, in *plan.Input) (*Description, error) {
	var mistakes diag.List
	checkFields(in, &mistakes)
	if err := mistakes.Err(); err != nil {
		return nil, err
	}
	if storage.IsOffline(ctx) { // even SQLite writes files beside one that it only reads
		if in.Declared && !in.Rest {
			return &Description{Fields: slices.Clone(in.Fields)}, nil
		}
		return nil, storage.ErrOffline
	}
	fields, err := database.Describe(ctx, in)
	return &Description{Fields: fields}, err
}

// readDatabase reads all rows of an input, which is its one piece.
func readDatabase(ctx context.Context, in *plan.Input, want plan.Columns, options Options, emit column.Emit, reject func(BadRow) error) error {
	rows, err := database.Open(ctx, in, want, options.SplitSize, nil)
	if err != nil {
		return err
	}
	defer rows.Close()
	return ReadAll(rows, emit, reject)
}
