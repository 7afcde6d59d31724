package plan

import "strings"

func listed[T any](items []T, text func(T) string) string { return listedBy(", ", items, text) }

func listedBy[T any](separator string, items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, separator)
}

func by(key Columns) string {
	if len(key) == 0 {
		return ""
	}
	return " by " + strings.Join(key.Names(), ", ")
}

func definition(name string, e *Expr) string {
	if oneLine(name) == spelling(e) {
		return spelling(e)
	}
	return name + " = " + spelling(e)
}

func spelling(e *Expr) string { return oneLine(e.Source) }

// oneLine joins the lines of an expression that the job spreads over several.
func oneLine(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return strings.Join(lines, " ")
}
