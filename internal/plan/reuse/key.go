package reuse

import (
	"cmp"
	"fmt"
	"slices"

	"mrspec/internal/io/storage/cache"
	"mrspec/internal/plan"
)

// Key is all that decides some rows.
type Key struct {
	Plan   cache.Digest // the operations
	Files  cache.Digest // the versions of the files that they read
	Inputs []string     // those that the files belong to
	// Refusal says why the rows may differ even so, in which case they are never kept.
	Refusal string
}

// then returns the key of work that also depends on other.
func (k Key) then(other Key) Key {
	return Key{
		Plan:    cache.Sum(k.Plan.Text(), other.Plan.Text()),
		Files:   cache.Sum(k.Files.Text(), other.Files.Text()),
		Inputs:  slices.Compact(slices.Sorted(slices.Values(slices.Concat(k.Inputs, other.Inputs)))),
		Refusal: cmp.Or(k.Refusal, other.Refusal),
	}
}

// Key returns the key of a node's rows.
func (p *Plan) Key(node *plan.Node) Key {
	key, known := p.keys[node]
	if known {
		return key
	}
	key = ownKey(node, true)
	if loop, loops := node.Op.(*plan.Loop); loops {
		for _, root := range loop.Body.Roots() {
			key = key.then(p.Key(root))
		}
	}
	if scan, scans := node.Op.(*plan.Scan); scans {
		files := p.files(node)
		key.Files, key.Inputs, key.Refusal = files.Version, []string{scan.Input.Name}, cmp.Or(files.Refusal, key.Refusal)
		if files.Version == (cache.Digest{}) {
			key.Refusal = cmp.Or(key.Refusal, "a file of "+node.Step+" was "+string(cache.NoSureVersion))
		}
	}
	for _, input := range node.Inputs {
		key = key.then(p.Key(input))
	}
	p.keys[node] = key
	return key
}

// ownKey covers a node's operation, and how its columns follow from those of its inputs.
func ownKey(node *plan.Node, withPrefilter bool) Key {
	s := newSpeller()
	s.string(fmt.Sprintf("%T", node.Op))
	for _, input := range node.Inputs {
		s.add(input.Columns.IDs())
	}
	switch op := node.Op.(type) {
	case *plan.Scan:
		in := *op.Input
		in.Paths, in.Rejects = nil, nil // each file's item has its path
		if !withPrefilter {
			in.Prefilter = nil
		}
		s.add(in)
		s.flag(op.Input.Rejects != nil)
	case *plan.Values, *plan.Union, *plan.Compute, *plan.Filter, *plan.Explode, *plan.Number, *plan.Limit, *plan.Assert,
		*plan.Lookup, *plan.Join, *plan.Sort, *plan.Aggregate, *plan.Locate, *plan.Require, *plan.LoopInput:
		s.add(op)
	case *plan.Loop: // Key adds the nodes of its body
		bare := *op
		bare.Body = nil
		s.add(bare)
		for _, output := range op.Body.Outputs {
			s.add(output.Table.Node.Columns.Indexes(output.Layout()))
		}
		for _, node := range plan.Walk(op.Body.Roots()...) {
			if given, is := node.Op.(*plan.LoopInput); is {
				s.add(given.Columns)
			}
		}
	default: // it may run a program, or read what no file's version covers
		return Key{Refusal: fmt.Sprintf("it follows the %s of step %s", node.Stage, node.Step)}
	}
	s.add(node.Columns)
	return Key{Plan: cache.Sum(string(s.text)), Refusal: s.refusal}
}

// keyOf returns the key of a route's work for any one file. Its Files are those of the tables.
func (p *Plan) keyOf(route *Route) Key {
	// A prefilter joins the conditions of all that read the input, and decides only whether a total at the end of
	// a file is refused. Before an aggregate, the route has its own conditions in it, and that is enough.
	key := ownKey(route.Nodes[0], route.Aggregate == nil)
	for i, node := range route.Nodes[1:] {
		key = key.then(ownKey(node, true))
		_, unites := node.Op.(*plan.Union)
		for side, input := range node.Inputs {
			if input == route.Nodes[i] {
				key = key.then(Key{Plan: cache.Sum(fmt.Sprint(side))})
			} else if !unites {
				key = key.then(p.Key(input))
			}
		}
	}
	if route.Aggregate != nil {
		key = key.then(ownKey(route.Aggregate, true))
	}
	return key
}
