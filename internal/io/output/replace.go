package output

import (
	"fmt"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/commit"
	"mrspec/internal/plan"
)

// destination tells the commit what the output replaces.
func (s *settings) destination() commit.Destination {
	d := commit.Destination{Path: s.Path, PartitionBy: s.PartitionBy, Scope: s.scope, Doubtful: s.Replace.Doubtful}
	switch {
	case !s.folder:
		d.Kind = commit.File
	case s.Replace.Mode == plan.ReplaceUnstated:
		d.Kind = commit.GuardedFolder
	case s.Replace.Mode == plan.ReplaceAll:
		d.Kind = commit.Folder
	default:
		d.Kind = commit.Partitions
	}
	return d
}

func scopeOf(fixed []plan.Fixed) commit.Scope {
	scope := make(commit.Scope, len(fixed))
	for i, f := range fixed {
		for row := range f.Values.Len() {
			scope[i] = append(scope[i], partitionOf(f.Column, f.Values, row))
		}
	}
	return scope
}

func partitionOf(name string, v *column.Vector, row int) storage.Partition {
	value := column.Text(v, row)
	return storage.Partition{Column: name, Value: value, Null: value == ""} // Spark cannot open a folder without a value
}

// checkNamed fails for a row in a partition that replace leaves out, whose stored rows it would take the place of.
func (s *settings) checkNamed(folders string) error {
	if s.Replace.Mode != plan.ReplaceNamed || s.scope.Holds(storage.PartitionsOf(folders)) {
		return nil
	}
	return fmt.Errorf("a row belongs to %s, which replace does not name; leave such rows out with a where, or name that partition too",
		diag.Escape(strings.TrimSuffix(folders, "/")))
}
