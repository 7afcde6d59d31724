package avro

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/base/lazy"
	"mrspec/internal/io/read/typed"
)

// A schema is read here, and not by a library, because those check names and defaults that reading
// has no use for, and so refuse files that Java has written.

type kind uint8

const (
	nullKind kind = iota
	booleanKind
	longKind // ints are stored alike
	floatKind
	doubleKind
	bytesKind // and strings
	fixedKind
	enumKind
	arrayKind
	mapKind
	recordKind
	unionKind
)

// schema is how a value is stored, and what it is to us. A record may hold itself.
type schema struct {
	kind    kind
	parts   []*schema // a record's fields, a union's branches, or what an array or a map holds
	symbols []string
	width   int           // of all its values, or -1 if they differ
	unit    time.Duration // of a timestamp or a time of day
	isUUID  bool          // in 16 bytes
	isMixed bool          // a union of more than one type and null
	node    typed.Node
}

// declaration is a schema that is written as an object.
type declaration struct {
	Type          json.RawMessage
	Name          string
	Namespace     *string
	Fields        []map[string]json.RawMessage
	Items, Values json.RawMessage
	Symbols       []string
	Size, Scale   json.RawMessage
	LogicalType   json.RawMessage
}

// UnmarshalJSON reads only the keys that have a meaning for the type, since a writer may add any other, such as "Name".
func (d *declaration) UnmarshalJSON(text []byte) error {
	var keys map[string]json.RawMessage
	err := json.Unmarshal(text, &keys)
	read := func(key string, into any) {
		if err == nil && keys[key] != nil {
			err = json.Unmarshal(keys[key], into)
		}
	}
	d.Type, d.Items, d.Values, d.Size, d.Scale, d.LogicalType = keys["type"], keys["items"], keys["values"], keys["size"], keys["scale"], keys["logicalType"]
	switch string(d.Type) {
	case `"record"`, `"error"`:
		read("fields", &d.Fields)
	case `"enum"`:
		read("symbols", &d.Symbols)
	case `"fixed"`:
	default:
		return err
	}
	read("name", &d.Name)
	read("namespace", &d.Namespace)
	return err
}

// stringOrNonFinite finds the bare words that Python writes for a float's default, and the strings that may hold them.
var stringOrNonFinite = lazy.Pattern(`"(?:[^"\\]|\\.)*"|NaN|Infinity`)

type parser struct{ named map[string]*schema }

// parseRow returns a record. A file of anything else has the one column "value".
func parseRow(text []byte) (*schema, error) {
	if !json.Valid(text) {
		text = stringOrNonFinite().ReplaceAllFunc(text, func(found []byte) []byte {
			if found[0] == '"' {
				return found
			}
			return []byte("0")
		})
	}
	s, err := (&parser{map[string]*schema{}}).parse(text, "", 0)
	if err != nil || s.kind == recordKind {
		return s, err
	}
	value := s.node
	value.Name = "value"
	return &schema{kind: recordKind, parts: []*schema{s}, width: s.width, node: typed.Node{Shape: typed.Struct, Children: []*typed.Node{&value}}}, nil
}

func (p *parser) parse(text json.RawMessage, namespace string, depth int) (*schema, error) {
	var name string
	var branches []json.RawMessage
	var d declaration
	text = bytes.TrimSpace(text)
	switch {
	case depth > typed.MaxDepth:
		return nil, fmt.Errorf("it nests deeper than the limit of %d", typed.MaxDepth)
	case bytes.HasPrefix(text, []byte(`"`)) && json.Unmarshal(text, &name) == nil:
		return p.byName(name, namespace)
	case bytes.HasPrefix(text, []byte("[")) && json.Unmarshal(text, &branches) == nil:
		return p.union(branches, namespace, depth)
	}
	if err := json.Unmarshal(text, &d); err != nil {
		return nil, err
	}
	_ = json.Unmarshal(d.Type, &name) // which leaves it empty for a schema in a schema
	switch name {
	case "record", "error":
		return p.record(&d, namespace, depth)
	case "enum":
		s := &schema{kind: enumKind, symbols: d.Symbols, width: -1, node: typed.Node{Type: column.StringType}}
		p.define(&d, namespace, s)
		return s, nil
	case "fixed":
		size, ok := whole(d.Size)
		if !ok {
			return nil, errors.New("a fixed has no size")
		}
		s := &schema{kind: fixedKind, width: size, node: typed.Node{Type: column.StringType}}
		p.define(&d, namespace, s)
		s.annotate(name, &d)
		return s, nil
	case "array":
		return p.collection(arrayKind, typed.List, d.Items, namespace, depth)
	case "map":
		return p.collection(mapKind, typed.Map, d.Values, namespace, depth)
	}
	if s := primitive(name); s != nil {
		s.annotate(name, &d)
		return s, nil
	}
	return p.parse(d.Type, namespace, depth+1)
}

// whole also takes a number in quotes, as Hive writes it.
func whole(text json.RawMessage) (int, bool) {
	n, err := strconv.ParseInt(strings.Trim(string(text), `"`), 10, 32)
	return int(n), err == nil && n >= 0
}

func primitive(name string) *schema {
	switch name {
	case "null":
		return &schema{kind: nullKind, node: typed.Node{Type: column.StringType, Untyped: true}}
	case "boolean":
		return &schema{kind: booleanKind, width: 1, node: typed.Node{Type: column.BoolType}}
	case "int", "long":
		return &schema{kind: longKind, width: -1, node: typed.Node{Type: column.IntType}}
	case "float":
		return &schema{kind: floatKind, width: 4, node: typed.Node{Type: column.FloatType}}
	case "double":
		return &schema{kind: doubleKind, width: 8, node: typed.Node{Type: column.FloatType}}
	case "bytes", "string":
		return &schema{kind: bytesKind, width: -1, node: typed.Node{Type: column.StringType}}
	default:
		return nil
	}
}

func (p *parser) byName(name, namespace string) (*schema, error) {
	if s := cmp.Or(primitive(name), p.named[namespace+"."+name], p.named[name], p.named["."+name]); s != nil {
		return s, nil
	}
	return nil, fmt.Errorf("it has no type %q", name)
}

// define gives a schema its name, and returns the namespace of what it holds.
func (p *parser) define(d *declaration, namespace string, s *schema) string {
	name := d.Name
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		namespace, name = name[:dot], name[dot+1:]
	} else if d.Namespace != nil {
		namespace = *d.Namespace
	}
	p.named[namespace+"."+name] = s
	return namespace
}

var units = map[string]time.Duration{"millis": time.Millisecond, "micros": time.Microsecond, "nanos": time.Nanosecond}

// annotate applies a logical type to the type that is stored. As the specification asks, one that is unknown or does not fit is ignored.
func (s *schema) annotate(stored string, d *declaration) {
	logical := strings.Trim(string(d.LogicalType), `"`)
	dash := strings.LastIndexByte(logical, '-')
	timeKind, unit := logical[:max(dash, 0)], units[logical[dash+1:]]
	switch {
	case logical == "decimal" && (stored == "bytes" || stored == "fixed"):
		if scale, ok := whole(d.Scale); (ok || d.Scale == nil) && scale <= column.ComputedDigits {
			s.node.Type = column.DecimalOf(scale)
		} else {
			s.node.Unsupported = "a decimal with the scale " + diag.Quote(string(d.Scale))
		}
	case logical == "uuid" && s.kind == fixedKind:
		s.isUUID = s.width == 16
	case logical == "duration" && s.kind == fixedKind:
		s.node.Unsupported = "of type duration"
	case s.kind != longKind:
	case logical == "date":
		s.node.Type = column.DateType
	case timeKind == "time" && unit != 0:
		s.node.Type, s.unit = column.StringType, unit
	case (timeKind == "timestamp" || timeKind == "local-timestamp") && unit != 0 && stored == "long":
		s.node.Type, s.node.Zoneless, s.unit = column.TimestampType, timeKind != "timestamp", unit
	}
}

func (p *parser) record(d *declaration, namespace string, depth int) (*schema, error) {
	// A field that holds the record itself copies its node, so the members must have their place already.
	s := &schema{kind: recordKind, width: -1, node: typed.Node{Shape: typed.Struct, Children: make([]*typed.Node, len(d.Fields))}}
	namespace = p.define(d, namespace, s)
	width := 0
	for i, f := range d.Fields {
		part, err := p.parse(f["type"], namespace, depth+1)
		if err != nil {
			return nil, err
		}
		member := part.node
		if err := json.Unmarshal(f["name"], &member.Name); err != nil {
			return nil, errors.New("a field has no name")
		}
		s.parts, s.node.Children[i] = append(s.parts, part), &member
		s.node.Unsupported = cmp.Or(s.node.Unsupported, typed.UnsupportedIn(&member))
		if width >= 0 && part.width >= 0 && width+part.width < typed.MaxJSON {
			width += part.width
		} else {
			width = -1
		}
	}
	s.width = width
	return s, nil
}

func (p *parser) collection(k kind, shape typed.Shape, holds json.RawMessage, namespace string, depth int) (*schema, error) {
	part, err := p.parse(holds, namespace, depth+1)
	if err != nil {
		return nil, err
	}
	return &schema{kind: k, parts: []*schema{part}, width: -1,
		node: typed.Node{Shape: shape, Children: []*typed.Node{&part.node}, Unsupported: typed.UnsupportedIn(&part.node)}}, nil
}

// union takes one type and null for that type. Several get a type that fits them all, which for nested values is their JSON text.
func (p *parser) union(branches []json.RawMessage, namespace string, depth int) (*schema, error) {
	s, filled := &schema{kind: unionKind, width: -1, node: primitive("null").node}, false
	for _, branch := range branches {
		part, err := p.parse(branch, namespace, depth+1)
		if err != nil {
			return nil, err
		}
		s.parts = append(s.parts, part)
		switch {
		case part.kind == unionKind:
			return nil, errors.New("a union holds a union")
		case part.kind == nullKind:
		case !filled:
			s.node, filled = part.node, true
		default:
			common := column.StringType
			if s.node.Shape == typed.Leaf && part.node.Shape == typed.Leaf {
				common = typed.CommonType(s.node.Type, part.node.Type)
			}
			s.node, s.isMixed = typed.Node{Type: common, Unsupported: cmp.Or(s.node.Unsupported, part.node.Unsupported)}, true
		}
	}
	return s, nil
}
