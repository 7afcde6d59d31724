package commit

import (
	"slices"

	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// Kind says what a commit replaces.
type Kind int

// The kinds of destination. Commit adds storage.SuccessFile to each kind of folder.
const (
	File          Kind = iota // one file; or a stream, if the path is "-", a pipe or a device
	Folder                    // a whole folder
	GuardedFolder             // a whole folder, but it is refused if that would remove a partition
	Partitions                // the subfolders in which files were created, and those in Scope
)

// Destination is a place that a transaction writes.
type Destination struct {
	Path plan.Path
	Kind Kind
	// PartitionBy names the columns of a folder's subfolders, outermost first.
	PartitionBy []string
	// Scope, if not empty, holds every partition that the run can write.
	Scope Scope
	// Doubtful says that the run may stand for only some of the Scope.
	// An old partition there that is not written is then a reason to refuse.
	Doubtful bool
}

// Scope is a set of partitions. It lists the values of some columns, and leaves the others open:
// {{day=1, day=2}, {shop=a}} holds day=2/shop=a/till=7.
type Scope [][]storage.Partition

// Holds reports whether the subfolder with these column=value folders on its way is in the scope.
func (s Scope) Holds(way []storage.Partition) bool {
	for _, values := range s {
		if !slices.ContainsFunc(way, func(p storage.Partition) bool { return slices.Contains(values, p) }) {
			return false
		}
	}
	return len(s) > 0
}
