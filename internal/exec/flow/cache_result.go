package flow

import (
	"cmp"
	"slices"
	"sync/atomic"
	"time"

	"mrspec/internal/base/column"
	"mrspec/internal/io/storage/cache"
	"mrspec/internal/plan"
	"mrspec/internal/plan/physical"
)

// Result is the rows of a step, which are kept whole.
type Result struct {
	Shelf *cache.Shelf
	// Took is the time that all workers spent before its first row. It is 0 for a step that only passes rows along.
	Took time.Duration

	// The engine sets these: the blocks once all rows are in them, or why it gave up.
	Whole  bool
	Blocks []cache.Block
	Unkept string

	node      *plan.Node
	item      cache.Item
	reused    bool
	miss      cache.Miss
	countsBad bool
	// Another reader had begun to count the bad rows of one of its inputs, and may not have ended when the run fails.
	countedElsewhere bool
}

// findResult looks a step's rows up. The entry is nil if they have to be computed.
func (r *Run[S]) findResult(node *plan.Node) (*Result, *cache.Entry) {
	key, result := r.keeping.Key(node), &Result{node: node}
	if key.Refusal == "" {
		result.Shelf = r.options.Cache.Shelf(cache.Work{Name: "rows of " + r.keeping.Results[node].Name, Plan: key.Plan, Reads: key.Inputs})
	}
	if result.Shelf == nil {
		result.Unkept = cmp.Or(key.Refusal, noBuild)
		return result, nil
	}
	// The entry is named by its paths, so that it replaces an older result for them, but not one for another month's.
	var paths []string
	for _, in := range r.inputsUnder(node) {
		for _, path := range in.Input.Paths {
			paths = append(paths, path.Dir, path.Text)
		}
	}
	result.item = cache.Item{Name: cache.Sum(paths...), Version: key.Files}
	found := result.Shelf.Find([]cache.Item{result.item}, 1)[0]
	result.reused, result.miss = found.Entry != nil, found.Miss
	return result, found.Entry
}

// inputsUnder returns the inputs that a node's rows come from, by name.
func (r *Run[S]) inputsUnder(node *plan.Node) (inputs []*Input) {
	for _, under := range plan.Walk(node) {
		if in := r.inputs[under]; in != nil && !slices.Contains(inputs, in) {
			inputs = append(inputs, in)
		}
	}
	slices.SortFunc(inputs, func(a, b *Input) int { return cmp.Compare(a.Input.Name, b.Input.Name) })
	return inputs
}

func (r *Run[S]) openResult(kept *physical.Kept, pending sifting) (*Stream[S], error) {
	result, entry := r.findResult(kept.Node)
	r.keeping.results = append(r.keeping.results, result)
	if entry != nil {
		s, err := r.reuseResult(kept.Node, entry)
		return sifted(s, err, pending)
	}
	if _, shuffles := kept.Rows.Source.(*physical.Shuffle); !shuffles && r.siftsBetter(kept.Node, pending) {
		result.Unkept = cmp.Or(result.Unkept, DoesNotPay)
	}
	if result.Unkept != "" {
		return r.openSifted(kept.Rows, pending)
	}
	result.countedElsewhere = slices.ContainsFunc(r.inputsUnder(kept.Node), func(in *Input) bool { return in.Input.SkipBadRows && in.passes > 0 })
	started := time.Now()
	s, err := r.open(kept.Rows)
	if err == nil && s.failure == nil {
		if waitsForRows(kept.Node, kept.Node.Step) {
			result.Took = time.Since(started) * time.Duration(r.options.Workers)
		}
		result.countsBad = s.countsBad
		r.engine.(Keeper[S]).KeepResult(s, result)
	}
	return sifted(s, err, pending)
}

// waitsForRows reports whether a step does more than to take the rows of others one at a time.
func waitsForRows(node *plan.Node, step string) bool {
	return node.Step == step && (!node.Op.Traits().RowByRow || waitsForRows(node.Inputs[0], step))
}

// reuseResult gives the rows of an entry, and all else that computing them would have told the run.
func (r *Run[S]) reuseResult(node *plan.Node, entry *cache.Entry) (*Stream[S], error) {
	keeper, note := r.engine.(Keeper[S]), cache.Fields{Rest: entry.Note}
	s := NewStream(entry.Size(), func() {}, keeper.ReadResult(entry, node.Columns))
	countedBad := note.Number() == 1
	for _, in := range r.inputsUnder(node) {
		skipped, rejects := note.Number(), note.Bytes()
		if !in.Input.SkipBadRows || in.passes > 0 {
			continue
		}
		in.passes, s.countsBad = 1, countedBad
		if err := keeper.Reject(in, rejects); err != nil {
			return nil, err
		}
		in.Skipped = skipped
	}
	counts := map[string]int64{}
	for len(note.Rest) > 0 {
		key := string(note.Bytes())
		counts[key] = note.Number()
	}
	for _, under := range plan.Walk(node) {
		rows := new(atomic.Int64)
		rows.Store(counts[r.keeping.Key(under).Plan.Text()])
		r.count(under, rows)
		r.spare(under)
	}
	return s, nil
}

// spare notes that a node's work was not needed.
func (r *Run[S]) spare(node *plan.Node) {
	if r.keeping.spared[r.original(node)] && r.keeping.spared[node] {
		return
	}
	r.keeping.spared[node], r.keeping.spared[r.original(node)] = true, true
	if _, joins := node.Op.(*plan.Join); joins {
		r.reordered = true // as the run that kept its rows may have been
	}
	if in := r.inputs[node]; in != nil {
		r.options.Progress.Read.Add(in.Size)
	}
	if route := r.keeping.Routes[node]; route != nil {
		r.shelfOf(route).Touch()
	}
}

// addResults makes an entry of each result that was read to its end. Those of a run that failed later serve the next.
func (r *Run[S]) addResults(failed bool) {
	for _, result := range r.keeping.results {
		if !result.Whole || failed && result.countedElsewhere {
			continue
		}
		if note, why := r.noteOf(result); why == "" {
			result.Shelf.Add(result.item, note, result.Blocks)
		} else {
			result.Unkept = why
		}
	}
}

// noteOf returns what reuseResult needs besides the rows, or why that cannot be kept.
func (r *Run[S]) noteOf(result *Result) (note []byte, unkept string) {
	note = cache.AppendNumber(nil, column.BoolInt(result.countsBad))
	for _, in := range r.inputsUnder(result.node) {
		if len(in.rejected) > mostRejected {
			return nil, "input " + in.Input.Name + " has too many rejects"
		}
		if in.Input.SkipBadRows && in.passes == 0 {
			return nil, "input " + in.Input.Name + " was not read"
		}
		if in.Input.Prefilter != nil && slices.ContainsFunc(r.keeping.passes[in], (*pass).lookedAround) {
			return nil, "input " + in.Input.Name + " may depend on files that the job leaves out"
		}
		note = cache.AppendBytes(cache.AppendNumber(note, in.Skipped), in.rejected)
	}
	for _, under := range plan.Walk(result.node) {
		key := r.keeping.Key(under).Plan
		note = cache.AppendNumber(cache.AppendBytes(note, key[:]), r.rowsOf(under))
	}
	return note, ""
}

func (p *pass) lookedAround() bool {
	files, _ := p.reader.LookedAround(0)
	return files > 0
}

// mostRejected is the most bytes of an input's rejects that a result holds.
const mostRejected = 4 << 20

// NoteRejects is told of packed rejects before they are counted. A result holds them all if they are written, else the first.
func (in *Input) NoteRejects(packed []byte) {
	if in.keepsRejects && len(in.rejected) <= mostRejected && (in.First == nil || in.Input.Rejects != nil) {
		in.rejected = append(in.rejected, packed...)
	}
}
