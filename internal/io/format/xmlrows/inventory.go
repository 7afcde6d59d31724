package xmlrows

import (
	"slices"
	"strings"

	"mrspec/internal/base/diag"
)

// inventory lists the kinds of element in a document, to tell which may be its rows.
type inventory struct {
	kinds  []*elementKind
	byName map[kindKey]*elementKind
	open   []*elementKind // by depth; nil past the limit
}

type kindKey struct {
	parent *elementKind
	name   string
}

type elementKind struct {
	kindKey
	depth, count int
	seenIn       int  // the count of the parent when it last came
	repeats      bool // in one parent
	hasParts     bool // attributes or elements
}

func (v *inventory) add(name []byte, depth int, hasAttributes bool) {
	const mostKinds = 1000
	key, parents := kindKey{name: string(name)}, 1
	v.open = append(v.open[:min(depth, len(v.open))], nil)
	if depth > 0 {
		key.parent = v.open[len(v.open)-2]
		if key.parent == nil {
			return
		}
		key.parent.hasParts, parents = true, key.parent.count
	}
	if depth > 0 && strings.HasSuffix(key.name, ":schema") { // which .NET puts above the rows
		return
	}
	kind := v.byName[key]
	if kind == nil && len(v.kinds) == mostKinds {
		return
	}
	if v.byName == nil {
		v.byName = map[kindKey]*elementKind{}
	}
	if kind == nil {
		kind = &elementKind{kindKey: key, depth: depth}
		v.kinds, v.byName[key] = append(v.kinds, kind), kind
	}
	kind.repeats, kind.seenIn = kind.repeats || kind.seenIn == parents, parents
	kind.count, kind.hasParts, v.open[len(v.open)-1] = kind.count+1, kind.hasParts || hasAttributes, kind
}

// repeated returns the outermost element that repeats and has parts, or else one that repeats. Of several it takes the commonest.
func (v *inventory) repeated() *elementKind {
	var best *elementKind
	for _, k := range v.kinds {
		if k.repeats && (best == nil || k.hasParts && !best.hasParts ||
			k.hasParts == best.hasParts && (k.depth < best.depth || k.depth == best.depth && k.count > best.count)) {
			best = k
		}
	}
	return best
}

// instead returns the name that a job may have meant by a path that leads nowhere, or "".
func (v *inventory) instead(at []string) string {
	for _, k := range v.kinds {
		wanted, name := at[len(at)-1], localName(k.name)
		holdsNone := name == wanted+"s" // as <orders/> on a day without any
		if !holdsNone && (isNear(wanted, name) || wanted == name+"s") {
			return k.name
		}
	}
	if k := v.repeated(); k != nil && k.hasParts {
		return k.name
	}
	return ""
}

// tables returns the paths of what may be rows, the likeliest first. In a document of one row, that is the innermost element that holds all others.
func (v *inventory) tables() (paths []string) {
	row := v.repeated()
	if row == nil || !row.hasParts && v.hasSibling(row) {
		row = nil
		for _, k := range v.kinds {
			if k.parent == row && !v.hasSibling(k) && k.hasParts {
				row = k
			}
		}
	}
	if row == nil {
		return nil
	}
	paths = []string{v.pathOf(row)}
	for _, k := range v.kinds {
		if k != row && row.repeats && k.hasParts && (k.repeats || k.name == row.name && k.depth >= row.depth) && !k.liesInRepeat() {
			paths = append(paths, v.pathOf(k))
		}
	}
	return paths
}

func (k *elementKind) liesInRepeat() bool {
	return k.parent != nil && (k.parent.repeats || k.parent.liesInRepeat())
}

// pathOf returns the shortest path that leads to no other kind.
func (v *inventory) pathOf(kind *elementKind) string {
	var names []string
	alike := slices.Clone(v.kinds)
	for k := kind; k != nil && (len(alike) > 1 || names == nil); k = k.parent {
		names = slices.Insert(names, 0, k.name)
		alike = slices.DeleteFunc(alike, func(other *elementKind) bool { return other == nil || !hasName([]byte(other.name), k.name) })
		for i, other := range alike {
			alike[i] = other.parent
		}
	}
	return pathText(names)
}

func (v *inventory) hasSibling(k *elementKind) bool {
	return slices.ContainsFunc(v.kinds, func(other *elementKind) bool { return other != k && other.parent == k.parent })
}

func localName(name string) string { return name[strings.LastIndexByte(name, ':')+1:] }

func isNear(a, b string) bool { return strings.EqualFold(a, b) || diag.IsSlip(a, b) }
