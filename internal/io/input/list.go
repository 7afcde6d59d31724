package input

import (
	"context"

	"mrspec/internal/base/column"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// list returns the files of an input that may have a row for which its prefilter is true.
func list(ctx context.Context, in *plan.Input) (*storage.Listing, error) {
	if in.Content != nil {
		return storage.ListingOf(givenFile(in)), nil
	}
	files, err := listPrefiltered(ctx, in)
	SniffParts(ctx, in, files)
	return files, err
}

func listPrefiltered(ctx context.Context, in *plan.Input) (*storage.Listing, error) {
	if in.Prefilter == nil {
		return storage.ListWhere(ctx, in.Paths, func([]storage.Partition) bool { return true })
	}
	prefilter := newRule(in, in.Prefilter, map[*plan.Expr]bool{})
	ruledOut := func(file storage.File) bool {
		return prefilter(func(c *decode.Converter) *column.Vector { return c.OfFile(file) })
	}
	files, err := storage.ListWhere(ctx, in.Paths, func(folders []storage.Partition) bool {
		return !ruledOut(storage.File{Partitions: folders})
	})
	if err == nil {
		found := files.Len()
		files.Drop(func(i int) bool { return ruledOut(files.At(i)) })
		files.Partial = files.Partial || files.Len() < found
	}
	return files, err
}
