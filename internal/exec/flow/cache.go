package flow

import (
	"slices"

	"mrspec/internal/expr/sieve"
	"mrspec/internal/io/input"
	"mrspec/internal/io/storage/cache"
	"mrspec/internal/plan"
	"mrspec/internal/plan/physical"
	"mrspec/internal/plan/reuse"
)

// Keeper is an engine that can keep work in a cache.
type Keeper[S any] interface {
	// KeepFiles returns a source that stands for a scan and its operators. It takes the work of the files that were
	// found from the cache, and keeps that of the others. end is called once the source is no longer read.
	KeepFiles(work *FileWork, operators []Operator) (source S, end func())
	// KeepResult has the rows of a stream go to a result's shelf as they are read.
	KeepResult(s *Stream[S], result *Result)
	// ReadResult returns a source of the rows in an entry that KeepResult wrote.
	ReadResult(entry *cache.Entry, columns plan.Columns) S
	// Reject counts and writes an input's packed rejects.
	Reject(in *Input, packed []byte) error
}

// keeping is what a run with a cache knows beyond its plan.
type keeping struct {
	*reuse.Plan
	items   map[*Input][]cache.Item
	refused map[*Input]string
	passes  map[*Input][]*pass
	results []*Result
	spared  map[*plan.Node]bool // the nodes behind a result that was reused
	whole   map[*plan.Node]bool // readWhole of the plan as it is without a cache
}

// pass is one reading of an input.
type pass struct {
	scan      *plan.Node
	reader    *input.Reader // nil unless it is of files
	countsBad bool
	work      *FileWork // nil if the cache had no part in it
	sifted    bool      // it had none because sieves serve better
}

// FileWork is the work of a route, file by file.
type FileWork struct {
	Input     *Input
	Reader    *input.Reader
	CountsBad bool
	Columns   plan.Columns // of the rows at the route's end
	Folds     bool         // the source's reader is the mapper of an aggregate, whose states are kept
	Shelf     *cache.Shelf
	Items     []cache.Item
	Found     []cache.Found

	Unkept string // set by the engine, if it gave up keeping the work
}

// Why some work is not kept.
const (
	DoesNotPay = "loading it would be little quicker than doing it"
	noRoom     = "a table that it looks up or joins does not fit in memory"
	noBuild    = "this program's own file cannot be read, to tell its version"
)

// filesOf returns the reader of an input's files, or nil for any other source.
func filesOf(source input.Source) *input.Reader {
	reader, _ := source.(*input.Reader)
	return reader
}

// planKeeping plans the run anew for its cache. No row may have been read yet.
func (r *Run[S]) planKeeping() {
	k := &keeping{items: map[*Input][]cache.Item{}, refused: map[*Input]string{}, passes: map[*Input][]*pass{}, spared: map[*plan.Node]bool{}}
	inputs := map[*plan.Node]reuse.Files{}
	for _, scan := range r.plan.Scans {
		in := r.inputs[scan.Node]
		files := reuse.Files{Count: in.Files.Len(), Size: in.Size, Rereadable: in.rereadable}
		switch {
		case in.Input.Database != nil:
			files.Refusal = "input " + in.Input.Name + " is a database, which tells no version"
		case filesOf(in.opened[0]) == nil || in.Input.Content != nil:
			files.Refusal = "input " + in.Input.Name + " is not read from files"
		case in.Files.HasStream():
			files.Refusal = "input " + in.Input.Name + " is a stream"
		default:
			k.items[in], in.keepsRejects = r.options.Cache.Items(in.Input.Name, in.Files), true
			files.Version = cache.VersionOfAll(k.items[in])
		}
		inputs[scan.Node], k.refused[in] = files, files.Refusal
	}
	k.whole = readWhole(r.optimized)
	k.Plan = reuse.New(r.optimized, inputs, r.plain)
	r.keeping, r.reordered = k, k.Reorders
	r.plan = physical.New(r.optimized, physical.Options{Join: r.options.Join, Plain: r.plain, Kept: k.Keeps, Stored: k.Stored})
	r.options.Progress.Total.Store(0)
	for _, scan := range r.plan.Scans {
		in := r.inputs[k.Original(scan.Node)]
		r.inputs[scan.Node] = in
		r.options.Progress.Total.Add(in.Size)
	}
}

// original returns the node whose rows a node counts as.
func (r *Run[S]) original(node *plan.Node) *plan.Node {
	if r.keeping == nil {
		return node
	}
	return r.keeping.Original(node)
}

// notePass marks the stream of a scan, so that the end of its route can find it.
func (r *Run[S]) notePass(scan *plan.Node, s *Stream[S], err error) (*Stream[S], error) {
	if r.keeping == nil || err != nil {
		return s, err
	}
	in := r.inputs[scan]
	p := &pass{scan: scan, reader: filesOf(in.opened[len(in.opened)-1]), countsBad: s.countsBad}
	r.keeping.passes[in] = append(r.keeping.passes[in], p)
	for i := range s.Segments {
		s.Segments[i].pass = p
	}
	return s, nil
}

func (r *Run[S]) openKept(kept *physical.Kept, pending sifting) (*Stream[S], error) {
	if r.keeping.Results[kept.Node] != nil {
		return r.openResult(kept, pending)
	}
	if r.siftsBetter(kept.Node, pending) {
		s, err := r.openSifted(kept.Rows, pending)
		if err == nil && len(s.Segments) == 1 && s.Segments[0].pass != nil {
			s.Segments[0].pass.sifted = true
		}
		return s, err
	}
	s, err := r.open(kept.Rows)
	if err == nil {
		r.keepRoutes(s, kept.Node, false)
	}
	return sifted(s, err, pending)
}

// siftsBetter reports whether sieves should go on toward a large Parquet input, most of which they may spare the run.
func (r *Run[S]) siftsBetter(node *plan.Node, pending sifting) bool {
	return len(pending.sieves) > 0 && slices.ContainsFunc(plan.Walk(node), func(under *plan.Node) bool {
		in := r.inputs[under]
		return in != nil && filesOf(in.opened[0]) != nil && filesOf(in.opened[0]).StoresTypes() && r.estimate(under).whole >= worthSifting
	})
}

// keepRoutes has the cache stand in for those segments of a stream that are routes to end, and reports whether any are.
func (r *Run[S]) keepRoutes(s *Stream[S], end *plan.Node, folds bool) (found bool) {
	for i, segment := range s.Segments {
		if segment.pass == nil {
			continue
		}
		route := r.keeping.Routes[segment.pass.scan]
		if route == nil || route.End() != end {
			continue
		}
		work := r.findFiles(route)
		if work == nil {
			continue
		}
		work.Reader, work.CountsBad, work.Folds = segment.pass.reader, segment.pass.countsBad, folds
		source, release := r.engine.(Keeper[S]).KeepFiles(work, segment.Operators)
		segment.pass.work, s.Segments[i], s.releases, found = work, Segment[S]{Source: source}, append(s.releases, release), true
	}
	return found
}

func (r *Run[S]) shelfOf(route *reuse.Route) *cache.Shelf {
	name := "files of " + route.Nodes[0].Step
	if end := route.End(); end != route.Nodes[0] {
		name += ", for " + end.Step
	}
	return r.options.Cache.Shelf(cache.Work{Name: name, Plan: route.Key.Plan, Tables: route.Key.Files, Reads: route.Key.Inputs})
}

// findFiles looks the files of a route up. It returns nil if the cache cannot be used.
func (r *Run[S]) findFiles(route *reuse.Route) *FileWork {
	in, shelf := r.inputs[route.Nodes[0]], r.shelfOf(route)
	if shelf == nil {
		return nil
	}
	items := r.keeping.items[in]
	return &FileWork{Input: in, Columns: route.End().Columns, Shelf: shelf, Items: items, Found: shelf.Find(items, r.options.Workers)}
}

// keepsStates has the cache stand in for the routes to an aggregate, and reports whether there are any.
func (r *Run[S]) keepsStates(x *physical.Exchange, inputs []*Stream[S]) bool {
	return r.keeping != nil && x.Method == physical.Combined && r.keepRoutes(inputs[0], x.Node, true)
}

// probing returns the side of a join that a route comes from, and the hash join that holds the other.
func (r *Run[S]) probing(choice *physical.JoinChoice) (side int, hash *physical.Hash) {
	if r.keeping == nil {
		return 0, nil
	}
	side, onRoute := r.keeping.Probing[choice.Merge.Serves]
	i := slices.IndexFunc(choice.Hashes, func(h physical.Hash) bool { return h.Held != side })
	if !onRoute || i < 0 {
		return 0, nil
	}
	return side, &choice.Hashes[i]
}

// joinOnRoute holds the table of a join if it fits, however the sizes compare, so that the other side's files stay apart.
func (r *Run[S]) joinOnRoute(choice *physical.JoinChoice, side int, hash *physical.Hash, pending sifting) (*Stream[S], error) {
	node := choice.Merge.Serves
	var passed [2][]sieve.Sieve
	if r.crosses(node) {
		passed, pending.sieves = pastJoin(node, pending.sieves)
	}
	open := func(side int) (*Stream[S], error) {
		return r.openSifted(choice.Sides[side], sifting{passed[side], node.Inputs[side].Columns})
	}
	t, err := r.storeSide(open, node, hash.Held)
	if err != nil {
		return nil, err
	}
	sides := make([]*Stream[S], 2)
	sides[side], err = open(side)
	if err != nil {
		return nil, err
	}
	if reserved, fits := r.reserveIndex(hash.Probe.Node, t); fits {
		s, err := r.probe(sides[side], hash.Probe, t, reserved, r.took(node, physical.HashJoin))
		return sifted(s, err, pending)
	}
	sides[hash.Held] = t.stream()
	s, err := r.exchange(choice.Merge, sides)
	return sifted(s, err, pending)
}
