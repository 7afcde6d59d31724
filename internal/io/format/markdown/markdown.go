// Package markdown writes rows as a GitHub-flavoured Markdown table, in which text stays text.
package markdown

import (
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
)

// Append appends a whole table.
func Append(dst []byte, names []string, b *column.Batch) []byte {
	return AppendRows(AppendHeader(dst, names, b.Types()), b)
}

// AppendHeader appends the names, and the rule that sets numbers to the right.
func AppendHeader(dst []byte, names []string, types []column.Type) []byte {
	for _, name := range names {
		dst = append(AppendEscaped(append(dst, "| "...), name), ' ')
	}
	dst = append(dst, "|\n"...)
	for _, t := range types {
		if t.IsNumber() {
			dst = append(dst, "| ---: "...)
		} else {
			dst = append(dst, "| --- "...)
		}
	}
	return append(dst, "|\n"...)
}

// AppendRows appends the rows of b. Cells are not padded, so one row's text does not depend on another's.
func AppendRows(dst []byte, b *column.Batch) []byte {
	for row := range b.Len {
		for _, v := range b.Columns {
			dst = append(dst, "| "...)
			if v.Type.Kind == column.String || v.Type.Kind == column.List {
				dst = AppendEscaped(dst, column.Text(v, row))
			} else {
				dst = column.AppendText(dst, v, row)
			}
			dst = append(dst, ' ')
		}
		dst = append(dst, "|\n"...)
	}
	return dst
}

// AppendEscaped appends text so that it stays in its cell and is not taken for markup.
func AppendEscaped(dst []byte, text string) []byte {
	for {
		line, rest, more := strings.Cut(text, "\n")
		if !more {
			return appendLine(dst, line)
		}
		dst, text = append(appendLine(dst, strings.TrimSuffix(line, "\r")), "<br>"...), rest
	}
}

func appendLine(dst []byte, line string) []byte {
	if strings.ContainsFunc(line, func(r rune) bool { return r < ' ' || r > '~' }) {
		line = diag.Escape(line)
	}
	for i := range len(line) {
		switch line[i] {
		case '\\', '|', '*', '`', '[', ']', '<', '&', '~', '$':
			dst = append(dst, '\\')
		case '_': // inside a word it is no emphasis
			if i == 0 || i == len(line)-1 || !isAlphanumeric(line[i-1]) || !isAlphanumeric(line[i+1]) {
				dst = append(dst, '\\')
			}
		}
		dst = append(dst, line[i])
	}
	return dst
}

func isAlphanumeric(c byte) bool { return c-'0' < 10 || c|' '-'a' < 26 }
