package input

import (
	"context"
	"path"

	"mrspec/internal/plan"
	"mrspec/internal/storage"
)

// list returns the files of an input that may have a row for which its prefilter is true.
func list(ctx context.Context, in *plan.Input) ([]storage.File, error) {
	if in.Content != nil {
		name := in.Name
		if len(in.Paths) > 0 {
			name = in.Paths[0].Text
		}
		return []storage.File{{Path: name, Name: path.Base(name), Size: int64(len(in.Content))}}, nil
	}
	return storage.List(ctx, in.Paths)
}
