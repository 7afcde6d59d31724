package flow

import (
	"cmp"

	"mrspec/internal/plan/physical"
)

// openRoot opens the pipeline of a check or an output, which root picks from a plan.
//
// Which of several failures a hash join meets first depends on the side that it holds, and so on the workers and
// the memory. So after one, a failure is looked for again with the plain methods, and theirs is the job's.
func (r *Run[S]) openRoot(root func(*physical.Plan) *physical.Pipeline) (*Stream[S], error) {
	s, err := r.open(root(r.plan))
	if err == nil || !r.reordered || r.ctx.Err() != nil {
		return s, err
	}
	for _, t := range r.tables {
		if t.readers > 0 {
			t.Free()
		}
	}
	options := r.options
	options.Progress = &Progress{}
	again := New(r.ctx, r.compiled, options, r.budget, r.engine)
	again.bePlain()
	defer again.closeInputs() //nolint:errcheck // the run has failed already
	if _, _, failure := again.openInputs(); failure != nil {
		return nil, err
	}
	s, failure := again.open(root(again.plan))
	if failure == nil {
		s.Close()
	}
	return nil, cmp.Or(failure, err)
}

// bePlain has a run that has read no row yet use only the methods that keep the language's order.
func (r *Run[S]) bePlain() {
	r.plain = true
	r.plan = physical.New(r.optimized, physical.Options{Join: r.options.Join, Plain: true})
}
