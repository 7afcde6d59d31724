package input

import (
	"path"
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/cell"
	"mrspec/internal/io/format"
	"mrspec/internal/io/formats"
	"mrspec/internal/io/read/decode"
	"mrspec/internal/io/read/textfile"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// checkOptions reports all that is wrong with an input, given its files if they could be listed.
func checkOptions(in *plan.Input, files *storage.Listing) error {
	var mistakes diag.List
	used := usedFormats(in, files, &mistakes)
	for _, p := range in.Paths {
		storage.CheckPlace(p, &mistakes)
	}
	var first storage.File
	if files.Len() > 0 {
		first = files.At(0)
	}
	for _, f := range used {
		checkFor(f, in, first, &mistakes)
	}
	// A path from the command line brings its own format, which the job's options were not written for.
	if in.Content == nil && len(used) > 0 && (in.Format != "" || len(in.Paths) > 0 && in.Paths[0].Pos.Source != nil) {
		checkFit(in, used, &mistakes)
	}
	if strings.ContainsAny(in.Comment+in.Delimiter, "\r\n") {
		mistakes.Addf(in.Pos, "comment and delimiter cannot hold a line end")
	}
	if _, err := textfile.Encoding(in.Encoding); err != nil {
		mistakes.Addf(in.Pos, "%v", err)
	}
	if _, err := cell.NewParser(column.FloatType, cell.Options{DecimalMark: in.DecimalMark}); err != nil {
		mistakes.Addf(in.Pos, "%v", err)
		return mistakes.Err()
	}
	checkFields(in, &mistakes)
	return mistakes.Err()
}

// checkFields reports the options of a field that do not fit its type.
func checkFields(in *plan.Input, mistakes *diag.List) {
	for _, f := range in.Fields {
		if _, err := decode.NewParser(in, f, false); err != nil {
			mistakes.Addf(f.Pos, "field %s: %v", diag.Quote(f.Column.Name), err)
		}
	}
}

// usedFormats returns the formats of the files, or without files, those that the paths show.
func usedFormats(in *plan.Input, files *storage.Listing, mistakes *diag.List) []*format.Format {
	var names []string
	for file := range files.Briefs() {
		names = append(names, file.TypedName())
	}
	if files.Len() == 0 {
		for _, p := range in.Paths {
			// The files in a folder, or behind a pattern, may yet have an extension.
			if extension := path.Ext(p.Text); in.Format != "" || extension != "" && !strings.ContainsAny(extension, "*?]}") && !strings.EqualFold(extension, ".zip") {
				names = append(names, path.Base(p.Text))
			}
		}
	}
	var used []*format.Format
	seen := map[string]bool{}
	for _, name := range names {
		key := shapeKey(in, storage.File{Name: name})
		if seen[key] {
			continue
		}
		seen[key] = true
		f, err := formatOf(in, name)
		if err != nil {
			mistakes.Addf(in.Pos, "%v", err)
			return nil
		}
		used = append(used, f)
	}
	return used
}

// checkFit reports the options that some format takes, but none of those used.
func checkFit(in *plan.Input, used []*format.Format, mistakes *diag.List) {
	check := func(pos diag.Pos, option string) {
		takes := func(f *format.Format) bool { return slices.Contains(f.Reader.Options, option) }
		var others []string
		for _, f := range formats.Readable {
			if takes(f) {
				others = append(others, f.Name)
			}
		}
		if len(others) > 0 && !slices.ContainsFunc(used, takes) {
			mistakes.Addf(pos, "%s does not apply to format %s; it is for %s", option, used[0].Name, diag.Choices(others))
		}
	}
	for _, option := range in.Keys {
		check(in.Pos, option)
	}
	for _, f := range in.Fields {
		for _, option := range f.Keys {
			check(f.Pos, option)
		}
	}
}
