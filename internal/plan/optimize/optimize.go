// Package optimize rewrites a plan to do less work for the same result.
// Each rule has a file, and a folder in testdata with jobs and their plans before and after it.
package optimize

import "mrspec/internal/plan"

// rule changes a plan in place.
type rule struct {
	name  string
	apply func(*plan.Plan)
}

// rules run in this order. The first replaces every node by a copy, which the others may change.
var rules = []rule{
	{"prune", func(p *plan.Plan) { *p = *prune(p) }},
	{"keep-first", keepFirstRows},
	{"prefilter", setPrefilters},
}

// Plan returns a cheaper plan with the results of p, which it leaves unchanged.
func Plan(p *plan.Plan) *plan.Plan {
	optimized := *p
	for _, r := range rules {
		r.apply(&optimized)
	}
	return &optimized
}
