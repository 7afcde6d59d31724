package input

import "mrspec/internal/plan"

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

func firstPath(in *plan.Input) string {
	if len(in.Paths) == 0 {
		return ""
	}
	return in.Paths[0].Text
}
