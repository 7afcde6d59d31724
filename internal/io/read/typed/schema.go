// Package typed holds what the formats share whose files declare their types: nested schemas and the paths into them,
// values that no type of ours holds, and the way from a stored type to a field's.
package typed

import (
	"fmt"
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/jsonscan"
	"mrspec/internal/io/read/header"
)

// MaxDepth is how deeply the types of a file may nest.
const MaxDepth = 100

// Shape says what a Node holds.
type Shape uint8

// The shapes.
const (
	Leaf Shape = iota
	Struct
	Map
	List
)

// Node is a column of a file, or a part of one.
type Node struct {
	Name     string
	Shape    Shape
	Children []*Node // a struct's members, or else the one that is a map's value or a list's element
	Index    int     // the format's own number for it

	Type column.Type // of a leaf
	// Unsupported, if not empty, says why the node cannot be read whole, such as "of type INTERVAL".
	Unsupported string
	// Zoneless timestamps are what some clock showed, and are read as if it were in UTC.
	Zoneless bool
	// Untyped leaves hold only nulls, so their writer knew no type. They are read as strings.
	Untyped bool
}

// UnsupportedIn returns what keeps a node with these parts from being read whole, or "".
func UnsupportedIn(parts ...*Node) string {
	const holding = "a nested value with a part that is "
	for _, n := range parts {
		if n.Unsupported != "" {
			return holding + strings.TrimPrefix(n.Unsupported, holding)
		}
	}
	return ""
}

// inner returns what the node's lists hold, and its type as a column. A struct or a map is JSON text.
func (n *Node) inner() (*Node, column.Type) {
	switch n.Shape {
	case Leaf:
		return n, n.Type
	case List:
		inner, element := n.Children[0].inner()
		return inner, column.ListOf(element)
	default:
		return n, column.StringType
	}
}

// Column is what a field reads of a file.
type Column struct {
	Name              string
	Type              column.Type
	Zoneless, Untyped bool

	// Node is what the format reads for it: as values of Type, or if AsJSON as JSON text for an Extractor.
	Node    *Node
	Members []int // the way to it: its place at the top of the file, and then in each struct
	AsJSON  bool
	within  jsonscan.Path
}

// ColumnOf returns a node, read whole.
func ColumnOf(n *Node) *Column {
	inner, t := n.inner()
	return &Column{Name: n.Name, Type: t, Zoneless: inner.Zoneless, Untyped: inner.Untyped && inner == n, Node: n, AsJSON: inner.Shape != Leaf}
}

// follow returns what a path leads to. Only a struct's members are stored apart, so the first map or list on the way is read whole.
func follow(roots []*Node, place int, path jsonscan.Path, wanted column.Type) (*Column, error) {
	read, n, members, within := roots[place], roots[place], []int{place}, jsonscan.Path(nil)
	for i := 1; i < len(path); i++ {
		step, holder := path[i], diag.Quote(path[:i].String())
		switch {
		case n.Shape == Leaf && n.Type == column.StringType:
			return nil, fmt.Errorf("%s is a string; if it holds JSON, read it whole and use jsonAt", holder)
		case n.Shape == Leaf:
			return nil, fmt.Errorf("%s is of type %s, and holds no other value", holder, n.Type)
		case n.Shape == List && !step.InArray:
			return nil, fmt.Errorf("%s is a list, so give an index such as [0], or read a list and explode it", holder)
		case n.Shape != List && step.InArray:
			return nil, fmt.Errorf("%s is no list; write a key after a dot, as in a.b or a.1", holder)
		case n.Shape == Struct:
			member, err := memberOf(n, step.Key, holder)
			if err != nil {
				return nil, err
			}
			if within == nil {
				read, n, members = member, member, append(members, slices.Index(n.Children, member))
				continue
			}
			step.Key, n = member.Name, member
		default:
			n = n.Children[0]
		}
		within = append(within, step)
	}
	c := ColumnOf(n)
	c.Name, c.Node, c.Members, c.within, c.AsJSON = path.String(), read, members, within, c.AsJSON || within != nil
	if c.AsJSON && n.Shape != Leaf && wanted == column.StringType {
		c.Type = wanted
	}
	return c, nil
}

// lacking is the failure of a path that another file may have.
type lacking struct{ error }

func memberOf(n *Node, key, holder string) (*Node, error) {
	var names []string
	var alike []*Node
	for _, member := range n.Children {
		if member.Name == key {
			return member, nil
		}
		if header.FoldName(member.Name) == header.FoldName(key) {
			alike = append(alike, member)
		}
		names = append(names, member.Name)
	}
	if len(alike) > 1 {
		return nil, fmt.Errorf("%s has both %s and %s; spell one exactly", holder, diag.Quote(alike[0].Name), diag.Quote(alike[1].Name))
	}
	if alike == nil {
		return nil, lacking{fmt.Errorf("%s has no %s%s", holder, diag.Quote(key), diag.Suggest(key, names))}
	}
	return alike[0], nil
}
