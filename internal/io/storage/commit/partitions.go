package commit

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/storage"
)

// checkBeforeWriting makes the refusals about old files that hold whatever rows the run gives.
func (t *Target) checkBeforeWriting(old []string) error {
	switch {
	case t.Kind == Partitions:
		return t.checkPartitioning(old)
	case t.Kind != GuardedFolder:
		return nil
	case len(t.PartitionBy) == 0:
		return t.refuseToRemove(partitionsAmong(old))
	case len(t.Scope) > 0 && t.checkPartitioning(old) == nil:
		return t.refuseToRemove(slices.DeleteFunc(partitionsAmong(old), t.inScope))
	}
	return nil
}

// checkPartitioning refuses to keep old files that are partitioned in another way than the new ones,
// because the folder would then read back with rows twice or columns missing.
func (t *Target) checkPartitioning(old []string) error {
	for _, name := range old {
		fits := slices.EqualFunc(strings.Split(path.Dir(name), "/"), t.PartitionBy, func(folder, column string) bool {
			p, ok := storage.ParsePartition(folder)
			return ok && p.Column == column
		})
		if !fits && !storage.IsMarker(name) {
			return refuse("it holds %s, which is not partitioned by %s; use \"replace: all\" once, or another folder",
				diag.Quote(name), diag.Escape(strings.Join(t.PartitionBy, ", ")))
		}
	}
	return nil
}

// outdated returns the old files that go, once all new files are known, or else refuses.
func (t *Target) outdated(old []string) (dropped []string, err error) {
	switch t.Kind {
	case File, Folder:
		return old, nil
	case GuardedFolder:
		return old, t.refuseToRemove(slices.DeleteFunc(partitionsAmong(old), t.written))
	}
	if err := t.checkPartitioning(old); err != nil {
		return nil, err
	}
	var unwritten []string
	for _, name := range old {
		switch dir := path.Dir(name); {
		case name == storage.SuccessFile, t.written(dir):
			dropped = append(dropped, name)
		case t.inScope(dir):
			unwritten = append(unwritten, name)
		}
	}
	if doubted := partitionsAmong(unwritten); t.Doubtful && len(doubted) > 0 {
		return nil, refuse("the job's where covers %s, for which this run has no rows; write \"replace: written\" to keep what the run does not write, or \"replace: {%s}\" to remove it",
			describe(doubted), diag.Escape(t.scopeAsKeys()))
	}
	return append(dropped, unwritten...), nil
}

func (t *Target) inScope(dir string) bool { return t.Scope.Holds(storage.PartitionsOf(dir)) }

// written reports whether the run has made an old subfolder anew, which another program may have escaped in another way.
func (t *Target) written(dir string) bool { return t.writtenAt(storage.PartitionsOf(dir)) }

func (t *Target) writtenAt(way []storage.Partition) bool {
	var names []string
	for _, p := range way {
		names = append(names, p.Folder())
	}
	return t.folders[strings.Join(names, "/")]
}

func (t *Target) refuseToRemove(partitions []string) error {
	switch {
	case len(partitions) == 0:
		return nil
	case len(t.PartitionBy) == 0:
		return refuse("that would remove %s; add \"replace: all\" if that is meant, or write to another folder", describe(partitions))
	}
	return refuse("that would remove %s, which this run does not write; add \"replace: partitions\" to keep what it does not write, or \"replace: all\" to remove it",
		describe(partitions))
}

func (t *Target) scopeAsKeys() string {
	var keys []string
	for _, values := range t.Scope {
		keys = append(keys, values[0].Column+": VALUE")
	}
	return strings.Join(keys, ", ")
}

// partitionsAmong returns, in order, the subfolders in which some of these files hold rows.
func partitionsAmong(files []string) []string {
	var dirs []string
	for _, name := range files {
		if dir := path.Dir(name); dir != "." && !storage.IsMarker(name) {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

func describe(partitions []string) string {
	if len(partitions) == 1 {
		return "the partition " + diag.Escape(partitions[0])
	}
	return fmt.Sprintf("the partition %s and %d more", diag.Escape(partitions[0]), len(partitions)-1)
}
