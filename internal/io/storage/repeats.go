package storage

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"mrspec/internal/base/diag"
)

// withoutRepeats keeps each file once, under the path that says most about it, or else the first.
func withoutRepeats(files []File) ([]File, error) {
	type identity struct{ id, version string }
	places := map[identity][]int{} // of the files that are kept; several only for hard links in different partitions
	repeat := make([]bool, len(files))
	for i := range files {
		f := &files[i]
		if f.Stream { // which refuses a second reader by itself
			continue
		}
		key := identity{f.ID, f.Version}
		twins := places[key]
		at := slices.IndexFunc(twins, func(j int) bool { return sameRows(files[j], *f) })
		if at < 0 {
			places[key] = append(twins, i)
			continue
		}
		kept := &files[twins[at]]
		if !partitionsAgree(*kept, *f) {
			return nil, fmt.Errorf("%s and %s are one file, but their column=value folders disagree; give a path that finds only one of them",
				diag.Escape(kept.Path), diag.Escape(f.Path))
		}
		folder := cmp.Or(kept.Folder, f.Folder) // no output may go there, whichever path stays
		kept.Folder, f.Folder = folder, folder
		if saysMore(*f, *kept) {
			repeat[twins[at]], twins[at] = true, i
		} else {
			repeat[i] = true
		}
	}
	once := files[:0]
	for i, f := range files {
		if !repeat[i] {
			once = append(once, f)
		}
	}
	return once, nil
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
