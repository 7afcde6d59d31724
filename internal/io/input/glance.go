package input

import (
	"context"
	"errors"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/expr/cell"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// A glance is the same whatever the options of the run, so that they cannot change what is concluded from it.
const (
	glanceSplitSize = 64 << 10
	glanceSplits    = 64
	glanceFiles     = 32 // whose delimiter is looked at
)

var errEnough = errors.New("enough rows have been seen")

// Glance shows look the first rows of an input, until it has seen enough or some 4 MiB are read. It uses up no stream.
// A failure just ends it: reporting that is the run's job.
func Glance(ctx context.Context, in *plan.Input, want plan.Columns, look func(*column.Batch) (enough bool)) {
	if files, err := list(ctx, in); err == nil {
		glanceAt(ctx, in, want, files, func(_ *Decoder, batch *column.Batch) bool { return look(batch) })
	}
}

func glanceAt(ctx context.Context, in *plan.Input, want plan.Columns, files *storage.Listing, look func(*Decoder, *column.Batch) bool) {
	r, err := openFiles(ctx, in, want, files, Options{SplitSize: glanceSplitSize})
	if err != nil {
		return
	}
	defer func() { _ = r.Close() }()
	for _, src := range r.alike {
		src.Peek = true
	}
	decoder := r.NewDecoder()
	emit := func(batch *column.Batch) error {
		if look(decoder, batch) {
			return errEnough
		}
		return nil
	}
	for range glanceSplits {
		split, err := r.Next()
		if split == nil || err != nil || decoder.Read(split, emit, func(BadRow) error { return nil }) != nil {
			return
		}
	}
}

// HasSemicolons reports whether an input is delimited by ";", or one of its first files turns out to be.
func HasSemicolons(ctx context.Context, in *plan.Input) bool {
	if in.Delimiter != "" {
		return in.Delimiter == ";"
	}
	files, _ := list(ctx, in) // an input with fields need not exist
	found := false
	for i := range min(files.Len(), glanceFiles) {
		file := files.At(i)
		f, err := formatOf(in, file.TypedName())
		if found || err != nil || !f.Reader.FindsDelimiter {
			continue
		}
		glanceAt(ctx, in, nil, storage.ListingOf(file), func(d *Decoder, _ *column.Batch) bool {
			found = d.Semicolons()
			return true
		})
	}
	return found
}

// WithCommaFractions returns those of the fields that have a cell such as 12,5 among the first rows of a text file.
// It does not wait for a stream.
func WithCommaFractions(ctx context.Context, in *plan.Input, fields plan.Columns) plan.Columns {
	files, _ := list(ctx, in) // an input with fields need not exist
	if files.Len() == 0 || files.Brief(0).Stream {
		return nil
	}
	if f, err := formatOf(in, files.Brief(0).TypedName()); err != nil || f.Reader.Binary {
		return nil
	}
	asText := *in
	asText.Fields = slices.Clone(in.Fields)
	var want, found plan.Columns
	for i, f := range asText.Fields {
		if fields.Index(f.Column.ID) >= 0 {
			asText.Fields[i].Column.Type = column.StringType
			want = append(want, asText.Fields[i].Column)
		}
	}
	glanceAt(ctx, &asText, want, storage.ListingOf(files.At(0)), func(_ *Decoder, batch *column.Batch) bool {
		for i, cells := range batch.Columns {
			if hasCommaFraction(cells, batch.Len) {
				found = append(found, want[i])
			}
		}
		return true
	})
	return found
}

func hasCommaFraction(cells *column.Vector, rows int) bool {
	for row := range rows {
		if !cells.IsNull(row) && cell.NeedsComma(cells.Bytes(row)) {
			return true
		}
	}
	return false
}
