package parquet

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/io/read/typed"
)

// node says how a typed.Node is stored. For the levels, see Reader.
type node struct {
	*typed.Node
	first, end int   // its leaves, among the file's Columns
	defined    int32 // the definition level from which it is not null
	// For a list or a map: the definition level from which it has an entry, and the repetition level of a further one.
	filled, repeats int32
	key             *typed.Node // of a map
}

// element is an entry of the schema with those under it, which the footer lists one after another.
type element struct {
	*schemaElement
	children []*element
}

var errSchema = errors.New("its schema is no tree")

func takeTree(elements []schemaElement, depth int) (*element, []schemaElement, error) {
	if len(elements) == 0 {
		return nil, nil, errSchema
	}
	if depth > typed.MaxDepth {
		return nil, nil, fmt.Errorf("its schema nests deeper than the limit of %d", typed.MaxDepth)
	}
	e, rest := &element{schemaElement: &elements[0]}, elements[1:]
	for range e.NumChildren.V {
		child, after, err := takeTree(rest, depth+1)
		if err != nil {
			return nil, nil, err
		}
		e.children, rest = append(e.children, child), after
	}
	repetition := e.RepetitionType
	if e.NumChildren.V < 0 || depth > 0 && (len(e.children) == 0 && !e.Type.Valid || len(e.children) > 0 && !e.fitsGroup() || !repetition.Valid || repetition.V < format.Required || repetition.V > format.Repeated) {
		return nil, nil, errSchema
	}
	return e, rest, nil
}

func (e *element) repeats() bool { return e.RepetitionType.V == format.Repeated }

func (e *element) logical() format.LogicalTypeValue {
	if e.LogicalType == nil {
		return nil
	}
	return e.LogicalType.Value
}

func (e *element) isList() bool {
	_, marked := e.logical().(*format.ListType)
	return marked || e.isMarked(deprecated.List) || e.hasEntry("list", "element")
}

func (e *element) isMap() bool {
	_, marked := e.logical().(*format.MapType)
	return marked || e.isMarked(deprecated.Map) || e.isMarked(deprecated.MapKeyValue) && !e.repeats() || e.hasEntry("key_value", "key", "value")
}

// hasEntry reports whether a group is laid out under the standard's names for a list or a map.
func (e *element) hasEntry(name string, members ...string) bool {
	entry := e.children[0]
	return len(e.children) == 1 && entry.Name == name && slices.EqualFunc(entry.children, members, func(m *element, name string) bool { return m.Name == name })
}

// fitsGroup reports whether an element with children is laid out as it is marked.
func (e *element) fitsGroup() bool {
	if e.isList() || e.isMap() {
		return len(e.children) == 1 && e.children[0].repeats() && e.isList() != e.isMap()
	}
	return !e.ConvertedType.Valid || e.isMarked(deprecated.MapKeyValue)
}

func (e *element) isMarked(as deprecated.ConvertedType) bool {
	return e.ConvertedType.Valid && e.ConvertedType.V == as
}

// place is how far down the schema something lies.
type place struct {
	path                   []string
	definition, repetition int32
	// lists holds, for each level of list from the outermost, the definition level at which it has an element.
	lists []byte
}

func (p place) enter(e *element) place {
	p.path = append(slices.Clip(p.path), e.Name)
	if e.RepetitionType.V != format.Required {
		p.definition++
	}
	if e.repeats() {
		p.repetition, p.lists = p.repetition+1, append(slices.Clip(p.lists), byte(p.definition))
	}
	return p
}

// readSchema sets Roots and Columns.
func (f *File) readSchema() error {
	root, rest, err := takeTree(f.footer.Schema, 0)
	if err != nil {
		return err
	}
	if len(rest) > 0 {
		return errSchema
	}
	for _, e := range root.children {
		f.Roots = append(f.Roots, f.addMember(e, place{}))
	}
	for i := range f.Columns {
		if c := &f.Columns[i]; c.flaw != nil {
			return fmt.Errorf("column %s %w", diag.Quote(c.Name), c.flaw)
		}
	}
	return nil
}

// addMember adds a member of a struct. One that repeats is a list, in the oldest layout.
func (f *File) addMember(e *element, above place) *typed.Node {
	at := above.enter(e)
	if e.repeats() {
		return f.addList(e.Name, above, at, func() *typed.Node { return f.addValue(e, at) })
	}
	return f.addValue(e, at)
}

func (f *File) addValue(e *element, at place) *typed.Node {
	first := len(f.Columns)
	if len(e.children) == 0 {
		leaf := f.addLeaf(e, at)
		return f.add(node{Node: leaf, first: first, defined: at.definition})
	}
	entry := e.children[0]
	inside := at.enter(entry)
	switch {
	case !e.isList() && !e.isMap():
	case e.isMap() && len(entry.children) == 2:
		key, value := f.addMember(entry.children[0], inside), f.addMember(entry.children[1], inside)
		return f.add(node{
			Node:  &typed.Node{Name: e.Name, Shape: typed.Map, Children: []*typed.Node{value}, Unsupported: typed.UnsupportedIn(key, value)},
			first: first, defined: at.definition, filled: inside.definition, repeats: inside.repetition, key: key,
		})
	case len(entry.children) != 1 || entry.children[0].repeats() || entry.Name == "array" || entry.Name == e.Name+"_tuple":
		return f.addList(e.Name, at, inside, func() *typed.Node { return f.addValue(entry, inside) }) // the older layouts have no level between
	default:
		return f.addList(e.Name, at, inside, func() *typed.Node { return f.addMember(entry.children[0], inside) })
	}
	members := &typed.Node{Name: e.Name, Shape: typed.Struct}
	for _, child := range e.children {
		members.Children = append(members.Children, f.addMember(child, at))
	}
	members.Unsupported = typed.UnsupportedIn(members.Children...)
	if _, isVariant := e.logical().(*format.VariantType); isVariant {
		members.Unsupported = "a variant"
	}
	return f.add(node{Node: members, first: first, defined: at.definition})
}

func (f *File) addList(name string, at, inside place, addElement func() *typed.Node) *typed.Node {
	first := len(f.Columns)
	element := addElement()
	return f.add(node{
		Node:  &typed.Node{Name: name, Shape: typed.List, Children: []*typed.Node{element}, Unsupported: element.Unsupported},
		first: first, defined: at.definition, filled: inside.definition, repeats: inside.repetition,
	})
}

// add takes a node whose leaves have just been added.
func (f *File) add(n node) *typed.Node {
	n.Index, n.end = len(f.nodes), len(f.Columns)
	f.nodes = append(f.nodes, n)
	return n.Node
}

func (f *File) addLeaf(e *element, at place) *typed.Node {
	leaf := &typed.Node{Name: e.Name, Type: column.StringType}
	c := Column{Name: strings.Join(at.path, "."), place: at}
	c.flaw = c.chooseDecoder(e, leaf, f.footer.metadata)
	c.Type = leaf.Type
	for range c.lists {
		c.Type = column.ListOf(c.Type)
	}
	f.Columns = append(f.Columns, c)
	return leaf
}
