package flow

import (
	"cmp"
	"context"
	"slices"

	"mrspec/internal/base/memory"
	"mrspec/internal/io/storage/cache"
	"mrspec/internal/plan"
)

// FileReuse says how many files of an input a cache spared the run, and why the others were read.
type FileReuse struct {
	Reused int
	Bytes  int64          // of those
	Read   map[string]int // by reason
	Unkept string         // why the work on those was not kept for the next run, if it was not
}

// ResultReuse says whether a cache spared the run a step.
type ResultReuse struct {
	Reused bool
	Why    string // it was computed; empty if it is no step that is kept whole
	Unkept string
}

func (r *Run[S]) fileReuse(scan *plan.Node) *FileReuse {
	in := r.inputs[scan]
	if r.keeping == nil || in == nil {
		return nil
	}
	passes, reuse := r.keeping.passes[in], &FileReuse{Read: map[string]int{}}
	if len(passes) == 0 && !r.keeping.spared[scan] { // the run failed first
		return reuse
	}
	reasons := make([]string, in.Files.Len())
	for _, p := range passes {
		if p.work == nil {
			reuse.Unkept = cmp.Or(reuse.Unkept, r.whyUnkept(p))
		} else {
			reuse.Unkept = cmp.Or(reuse.Unkept, p.work.Unkept)
		}
		for i := range reasons {
			if p.work == nil {
				reasons[i] = cmp.Or(reasons[i], "never kept")
			} else {
				reasons[i] = cmp.Or(reasons[i], string(p.work.Found[i].Miss))
			}
		}
	}
	for i, reason := range reasons {
		if reason == "" {
			reuse.Reused++
			reuse.Bytes += in.Files.Brief(i).Size
		} else {
			reuse.Read[reason]++
		}
	}
	return reuse
}

func (r *Run[S]) whyUnkept(p *pass) string {
	switch route := r.keeping.Routes[p.scan]; {
	case route == nil:
		return cmp.Or(r.keeping.refused[r.inputs[p.scan]], r.keeping.Key(p.scan).Refusal)
	case p.sifted:
		return DoesNotPay
	case r.shelfOf(route) == nil:
		return noBuild
	default:
		return noRoom
	}
}

func (r *Run[S]) resultReuse(step *plan.Table) *ResultReuse {
	if r.keeping == nil {
		return nil
	}
	i := slices.IndexFunc(r.keeping.results, func(result *Result) bool { return r.keeping.Results[result.node] == step })
	if i < 0 {
		return &ResultReuse{Reused: r.keeping.spared[step.Node] && !r.wasComputed(step.Node)}
	}
	result := r.keeping.results[i]
	reuse := &ResultReuse{Reused: result.reused, Why: string(result.miss), Unkept: result.Unkept}
	if result.miss == cache.Changed || result.miss == cache.New {
		reuse.Why = "its files changed"
	}
	return reuse
}

// wasComputed reports whether any of the files behind a node were opened, for it or for another reader.
func (r *Run[S]) wasComputed(node *plan.Node) bool {
	return slices.ContainsFunc(r.inputsUnder(node), func(in *Input) bool { return len(r.keeping.passes[in]) > 0 })
}

// Forecast returns the stats of reuse that a run would have now. It reads no rows, and changes nothing in the cache.
func Forecast(ctx context.Context, p *plan.Plan, options Options) (*Stats, error) {
	r := New[struct{}](ctx, p, options.WithDefaults(), memory.NewBudget(0), nil)
	defer r.closeInputs() //nolint:errcheck // nothing was read
	for _, scan := range r.plan.Scans {
		in, err := r.newInput(scan)
		if err != nil {
			return nil, err
		}
		r.inputs[scan.Node] = in
	}
	r.planKeeping()
	needed := map[*plan.Node]bool{}
	for _, root := range r.optimized.Roots() {
		needed[root] = true
	}
	for _, node := range slices.Backward(plan.Walk(r.optimized.Roots()...)) {
		if !needed[node] || r.forecast(node) {
			r.keeping.spared[r.original(node)] = true
			continue
		}
		for _, input := range node.Inputs {
			needed[input] = true
		}
	}
	return r.Stats(), nil
}

// forecast looks up what is kept for a node, and reports whether that is all of its rows.
func (r *Run[S]) forecast(node *plan.Node) bool {
	if in := r.inputs[node]; in != nil {
		p := &pass{scan: node}
		if route := r.keeping.Routes[node]; route != nil {
			p.work = r.findFiles(route)
		}
		r.keeping.passes[in] = append(r.keeping.passes[in], p)
	}
	if r.keeping.Results[node] == nil {
		return false
	}
	result, _ := r.findResult(node)
	r.keeping.results = append(r.keeping.results, result)
	return result.reused
}
