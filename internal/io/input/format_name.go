package input

import (
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// FormatName returns the format in which an input reads a file of this name, or "" if nothing tells.
func FormatName(in *plan.Input, name string) string {
	f, err := formatOf(in, name)
	if err != nil {
		return in.Format
	}
	return f.name
}

// EmptyIsNull reports whether an empty cell is null, and so never "", in the format of an input's first path.
func EmptyIsNull(in *plan.Input) bool {
	f, err := storedFormat(in, firstPath(in))
	return err != nil || !f.keepsEmpty
}

// HasLines reports whether the rows of a file start on lines of their own, which can be read again.
func HasLines(in *plan.Input, file storage.File) bool {
	f, err := storedFormat(in, file.Name)
	return err == nil && !file.Stream && !f.binary && !f.freeForm
}

func firstPath(in *plan.Input) string {
	if len(in.Paths) == 0 {
		return ""
	}
	return in.Paths[0].Text
}
