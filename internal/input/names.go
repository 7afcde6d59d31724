package input

import (
	"slices"
	"strconv"
	"strings"
)

// columnNames gives each cell of a header a name of its own.
func columnNames(cells []string) []string {
	names := make([]string, len(cells))
	owner := make(map[string]int, len(cells)) // a name belongs to the first cell that holds it
	for i, text := range slices.Backward(cells) {
		names[i] = validText(strings.TrimSpace(text))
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

// nameIndex finds columns by name in any letter case.
type nameIndex struct {
	names  []string
	folded map[string][]int
}

func indexNames(names []string) nameIndex {
	index := nameIndex{names, make(map[string][]int, len(names))}
	for i, name := range names {
		key := strings.ToLower(name)
		index.folded[key] = append(index.folded[key], i)
	}
	return index
}

// find returns the column of exactly this name, or else all that differ from it only in case.
func (x nameIndex) find(name string) []int {
	name = strings.TrimSpace(name)
	matches := x.folded[strings.ToLower(name)]
	if i := slices.IndexFunc(matches, func(c int) bool { return x.names[c] == name }); i >= 0 {
		return matches[i : i+1]
	}
	return matches
}
