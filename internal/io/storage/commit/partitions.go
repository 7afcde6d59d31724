package commit

import (
	"path"
	"slices"
	"strings"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/storage"
)

// checkPartitioning refuses to keep old files that are partitioned in another way than the new ones,
// because the folder would then read back with rows twice or columns missing.
func (t *Target) checkPartitioning(old []string) error {
	if t.Kind != Partitions || t.PartitionBy == nil {
		return nil
	}
	for _, name := range old {
		fits := slices.EqualFunc(strings.Split(path.Dir(name), "/"), t.PartitionBy, func(folder, column string) bool {
			p, ok := storage.ParsePartition(folder)
			return ok && p.Column == column
		})
		if !fits && path.Base(name) != storage.SuccessFile {
			return refuse("it holds %s, which is not partitioned by %s; use \"replace: all\" once, or another folder",
				diag.Quote(name), diag.Escape(strings.Join(t.PartitionBy, ", ")))
		}
	}
	return nil
}

// keeps reports whether an old file stays, because it is in a partition that was not written.
func (t *Target) keeps(name string) bool {
	if t.Kind != Partitions || name == storage.SuccessFile {
		return false
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if t.folders[dir] {
			return false
		}
	}
	return true
}

// countRemoved notes how many partitions of the old files are gone once the whole folder is replaced.
func (t *Target) countRemoved(old []string) {
	removed := map[string]bool{}
	for _, name := range old {
		if dir := path.Dir(name); t.Kind == Folder && dir != "." && !t.folders[dir] {
			removed[dir] = true
		}
	}
	t.removed = len(removed)
}
