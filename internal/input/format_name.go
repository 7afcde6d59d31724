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
