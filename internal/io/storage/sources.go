package storage

import (
	"context"
	"slices"
	"strings"

	"mrspec/internal/plan"
)

// Sources returns the files of a job that writing to places could harm: its job files, and its inputs' files
// whether or not the run would read them. It leaves out the inputs that are in listed, which the caller has in full.
// Of the column=value folders, it opens only those that lie in a place or hold one.
func Sources(ctx context.Context, p *plan.Plan, places []plan.Path, listed map[string]bool) *Listing {
	files := &Listing{}
	for _, path := range p.JobFiles {
		if location, err := Locate(plan.Path{Text: path}); err == nil {
			files.add(File{Path: path, Location: location})
		}
	}
	for _, t := range p.Inputs {
		if scan, ok := t.Node.Op.(*plan.Scan); ok && scan.Input.ReadsDatabase() {
			if location, err := Locate(scan.Input.Database.Address); err == nil { // a server has none
				files.add(File{Path: scan.Input.Database.Address.Text, Location: location})
			}
		}
	}
	var locations []string
	for _, place := range places {
		if location, err := Locate(place); err == nil && location != Standard {
			locations = append(locations, asFolder(location))
		}
	}
	near := func(folder string, _ []Partition) bool {
		folder = asFolder(folder)
		return slices.ContainsFunc(locations, func(l string) bool { return strings.HasPrefix(l, folder) || strings.HasPrefix(folder, l) })
	}
	for _, t := range p.Inputs {
		if scan, ok := t.Node.Op.(*plan.Scan); ok && !listed[t.Name] {
			for _, path := range scan.Input.Paths {
				found, _ := list(ctx, []plan.Path{path}, near) // an input that nothing reads need not exist
				for f := range found.All() {
					files.add(f)
				}
			}
		}
	}
	return files
}

// asFolder spells a location so that all that lies in it starts with the same text. Ignoring case only opens more folders.
func asFolder(location string) string {
	return strings.ToLower(strings.TrimRight(Fold(Resolve(location)), "/")) + "/"
}
