package aggregate

import (
	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

// Positioned is a Combiner whose partial states hold the positions of rows.
type Positioned interface {
	// Shift adds to the positions in some states, whose rows then stand that much later.
	Shift(state []*column.Vector, by int64)
}

// CanResume reports whether the partial states of a call can be merged in another run, where their rows stand elsewhere.
func CanResume(call *plan.AggregateCall) bool {
	if !SeesOrder(call) {
		return MethodOf(call) != Sequential
	}
	if MethodOf(call) != Combined {
		return false
	}
	_, shifts := NewCombiner(call).(Positioned)
	return shifts
}

func (p *pick) Shift(state []*column.Vector, by int64) {
	if p.by == byValue {
		return
	}
	positions := state[len(state)-1].Ints
	for i := range positions {
		positions[i] += by
	}
}
