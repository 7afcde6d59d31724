package storage

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"mrspec/internal/base/diag"
)

// dropRepeats keeps each file once, under the path that says most about it, or else the first.
func dropRepeats(files *Listing) error {
	var order []int32
	for i := range files.Len() {
		if !files.Brief(i).Stream { // which refuses a second reader by itself
			order = append(order, int32(i))
		}
	}
	identity := func(a, b int32) int {
		x, y := files.Brief(int(a)), files.Brief(int(b))
		return cmp.Or(strings.Compare(x.ID, y.ID), strings.Compare(x.Version, y.Version))
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(identity(a, b), cmp.Compare(a, b)) })
	repeats := map[int]bool{}
	var twins []int // that are kept; several only for hard links in different partitions
	for n, i := range order {
		if n == 0 || identity(order[n-1], i) != 0 {
			twins = append(twins[:0], int(i))
			continue
		}
		f := files.At(int(i))
		at := slices.IndexFunc(twins, func(j int) bool { return sameRows(files.At(j), f) })
		if at < 0 {
			twins = append(twins, int(i))
			continue
		}
		kept, dropped := files.At(twins[at]), int(i)
		if !partitionsAgree(kept, f) {
			return fmt.Errorf("%s and %s are one file, but their column=value folders disagree; give a path that finds only one of them",
				diag.Escape(kept.Path), diag.Escape(f.Path))
		}
		if saysMore(f, kept) {
			dropped, twins[at] = twins[at], dropped
		}
		repeats[dropped] = true
		files.setFolder(twins[at], cmp.Or(kept.Folder, f.Folder)) // no output may go there, whichever path stays
	}
	files.Drop(func(i int) bool { return repeats[i] })
	return nil
}

// sameRows takes two files of one ID. Hard links in different partitions are not the same rows:
// two days can have equal files, which a backup tool then links to save space.
func sameRows(a, b File) bool {
	return partitionsAgree(a, b) || Resolve(a.Location) == Resolve(b.Location)
}

func partitionsAgree(a, b File) bool {
	includes := func(all, some []Partition) bool {
		return !slices.ContainsFunc(some, func(p Partition) bool { return !slices.Contains(all, p) })
	}
	return includes(a.Partitions, b.Partitions) || includes(b.Partitions, a.Partitions)
}

// saysMore prefers the path with more column=value folders, and then a file's own name to a link such as latest.csv.
func saysMore(a, b File) bool {
	if len(a.Partitions) != len(b.Partitions) {
		return len(a.Partitions) > len(b.Partitions)
	}
	return a.Name != b.Name && a.Name == filepath.Base(Resolve(b.Location))
}
