package flow

import (
	"fmt"
	"sync/atomic"

	"mrspec/internal/base/diag"
	"mrspec/internal/base/prose"
	"mrspec/internal/exec/operator"
	"mrspec/internal/plan"
	"mrspec/internal/plan/physical"
)

// roundsInHistory is how many rounds an engine may have to redo if it loses rows. See Stream.EndsHistory.
const roundsInHistory = 8

// loop runs all the rounds, and returns the rows of the last. A round frees all that it has stored, so only
// the loop's inputs and two results are held at a time.
func (r *Run[S]) loop(l *physical.Loop) (*Stream[S], error) {
	given := make([]*table[S], 0, len(l.Inputs))
	defer func() {
		for _, t := range given {
			r.discard(t)
		}
	}()
	for i, input := range l.Inputs {
		t, err := r.storeAll(input, l.Op.Given[i])
		if err != nil {
			return nil, err
		}
		given = append(given, t.pin())
	}
	defer operator.Time(r.took(l.Node, "rounds"))()
	for done, goesOn := int64(0), l.Op.Rounds > 0; goesOn; {
		result, changed, err := r.round(l, given, done%roundsInHistory == roundsInHistory-1)
		done++
		r.taken[l.Node].method = physical.Method(prose.Count(done, "round"))
		if err != nil {
			return nil, fmt.Errorf("round %d of %s: %w", done, diag.Escape(l.Node.Step), err)
		}
		r.discard(given[0])
		given[0] = result.pin()
		goesOn = changed && (done < l.Op.Rounds || l.Op.Ends != plan.EndsByCount)
		if goesOn && done == l.Op.Rounds {
			return nil, endless(l, result.rows)
		}
	}
	result := given[0]
	given, result.pinned = given[1:], nil
	return result.stream(), nil
}

func endless(l *physical.Loop, rows int64) error {
	cause := "its " + prose.Count(rows, "row") + " still changed in the last; round floats, or set rounds or while"
	if l.Op.Ends == plan.EndsWhenEmpty {
		cause = diag.Escape(l.Op.While) + " still has rows; look for a cycle in the data"
	}
	return fmt.Errorf("step %s: the loop has not ended after %s, which is its max_rounds: %s, or raise max_rounds",
		diag.Escape(l.Node.Step), prose.Count(l.Op.Rounds, "round"), cause)
}

func (r *Run[S]) storeAll(rows *physical.Pipeline, columns plan.Columns) (*table[S], error) {
	s, err := r.open(rows)
	if err != nil {
		return nil, err
	}
	return r.store(s, columns, physical.Unlimited)
}

// round runs the body once, as a run of its own, and reports whether anything asks for another round.
func (r *Run[S]) round(l *physical.Loop, given []*table[S], endsHistory bool) (result *table[S], changed bool, err error) {
	body := &Run[S]{
		ctx: r.ctx, plan: l.Body, options: r.options, engine: r.engine, budget: r.budget, plain: r.plain, given: given,
		tables: map[*physical.Store]*table[S]{}, estimates: map[*plan.Node]estimate{},
		rows: map[*plan.Node][]*atomic.Int64{}, taken: map[*plan.Node]*taken{},
	}
	defer func() {
		r.reordered = r.reordered || body.reordered
		for _, t := range body.tables {
			if t.readers > 0 && t.pinned == nil {
				t.Free()
			}
		}
	}()
	for _, check := range l.Body.Checks {
		s, err := body.open(check)
		if err != nil {
			return nil, false, err
		}
		s.Close()
	}
	s, err := body.open(l.Body.Outputs[0].Rows)
	if err != nil {
		return nil, false, err
	}
	s.EndsHistory = endsHistory
	result, err = body.store(s, l.Op.Columns, physical.Unlimited)
	if err != nil || l.Op.Ends == plan.EndsByCount || l.Op.Ends == plan.EndsWhenSame && result.rows != given[0].rows {
		return result, true, err
	}
	signal, err := body.storeAll(l.Body.Outputs[1].Rows, l.Body.Outputs[1].Layout())
	if err != nil {
		return nil, false, err
	}
	defer signal.release()
	return result, signal.rows > 0, nil
}
