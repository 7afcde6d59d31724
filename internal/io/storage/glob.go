package storage

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"mrspec/internal/io/storage/workspace"
)

const globCharacters = `*?[{\`

// A glob is a pattern for each name on the way from a folder to its matches.
//
// A walk keeps the set of positions that it has reached in the glob, so that each folder is listed
// once however many ways lead to it. The position len(glob) is a match, and so is all that is under it.
type glob []string

// start returns the positions before any name.
func (g glob) start() []int { return g.reach(nil, 0) }

// step returns the positions that name leads to.
func (g glob) step(positions []int, name string) []int {
	if workspace.IsHome(name) {
		return nil
	}
	var next []int
	for _, i := range positions {
		if i == len(g) || g[i] == "**" {
			if !Hidden(name) {
				next = g.reach(next, i)
			}
		} else if (!Hidden(name) || Hidden(g[i])) && doublestar.MatchUnvalidated(g[i], name) {
			next = g.reach(next, i+1)
		}
	}
	return next
}

// reach adds position i, and those behind a "**" that matches nothing.
func (g glob) reach(positions []int, i int) []int {
	for ; !slices.Contains(positions, i); i++ {
		positions = append(positions, i)
		if i == len(g) || g[i] != "**" {
			break
		}
	}
	return positions
}

func (g glob) matched(positions []int) bool { return slices.Contains(positions, len(g)) }

// prefix returns what every name must start with to lead anywhere.
func (g glob) prefix(positions []int) string {
	if len(positions) > 1 || g.matched(positions) {
		return ""
	}
	pattern := g[positions[0]]
	if i := strings.IndexAny(pattern, globCharacters); i >= 0 {
		return pattern[:i]
	}
	return pattern
}

func (g glob) valid() bool {
	return !slices.ContainsFunc(g, func(pattern string) bool { return !doublestar.ValidatePattern(pattern) })
}

// namesArchive reports whether a pattern such as *.zip has led to one of the positions. A bare * or ** on the way enters no archive.
func (g glob) namesArchive(positions []int) bool {
	return slices.ContainsFunc(positions, func(i int) bool { return i > 0 && isArchiveName(g[i-1]) })
}
