package header

import (
	"slices"
	"strconv"
	"strings"

	"mrspec/internal/io/read/source"

	"golang.org/x/text/unicode/norm"
)

// ColumnNames gives each cell of a header a name of its own.
func ColumnNames(cells []string) []string {
	names := make([]string, len(cells))
	owner := make(map[string]int, len(cells)) // a name belongs to the first cell that holds it
	for i, text := range slices.Backward(cells) {
		names[i] = source.ValidText(strings.TrimSpace(strings.TrimLeft(text, "\uFEFF")))
		owner[names[i]] = i
	}
	suffix := map[string]int{}
	for i, name := range names {
		if name == "" {
			name = "column" + strconv.Itoa(i+1)
		}
		names[i] = name
		for first, taken := owner[name]; taken && first != i; first, taken = owner[names[i]] {
			suffix[name] = max(suffix[name], 1) + 1
			names[i] = name + "_" + strconv.Itoa(suffix[name])
		}
		owner[names[i]] = i
	}
	return names
}

// FoldName drops what a reader takes no notice of: letter case, the kind of space or line break
// between words, and whether an accent is a character of its own.
func FoldName(name string) string {
	return norm.NFC.String(strings.ToLower(strings.Join(strings.Fields(name), " ")))
}

// nameIndex finds columns by their folded names.
type nameIndex struct {
	names  []string
	folded map[string][]int
}

func indexNames(names []string) nameIndex {
	index := nameIndex{names, make(map[string][]int, len(names))}
	for i, name := range names {
		key := FoldName(name)
		index.folded[key] = append(index.folded[key], i)
	}
	return index
}

// find returns the column of exactly this name, or else all that fold to the same.
func (x nameIndex) find(name string) []int {
	name = strings.TrimSpace(name)
	matches := x.folded[FoldName(name)]
	if i := slices.IndexFunc(matches, func(c int) bool { return x.names[c] == name }); i >= 0 {
		return matches[i : i+1]
	}
	return matches
}
