package aggregate

import (
	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

// computation makes the states that compute an aggregate. Which of the first three it has decides its Method.
type computation struct {
	combiner    func(*plan.AggregateCall) Combiner
	counter     func(*plan.AggregateCall) Counter
	accumulator func(*plan.AggregateCall) Accumulator // needless beside a combiner
	holder      func(*plan.AggregateCall) Combiner    // beside a counter: its state is all the values
	slider      func(*plan.AggregateCall, frames) Slider
}

// frames describes the frames that a slider is for.
type frames struct {
	moving bool
	source string
	memory int64
}

// metered limits a slider that holds the rows of its frame.
func (f frames) metered(s Slider) Slider {
	return &meteredSlider{s, NewMeter(f.source, f.moving, f.memory)}
}

// meteredIfMoving limits a slider that holds rows only to take them out of a frame again.
func (f frames) meteredIfMoving(s Slider) Slider {
	if f.moving {
		return f.metered(s)
	}
	return s
}

func counting(conditional bool) computation {
	return computation{
		combiner: func(*plan.AggregateCall) Combiner { return &count{conditional: conditional} },
		slider: func(_ *plan.AggregateCall, f frames) Slider {
			return f.meteredIfMoving(&countSlider{conditional: conditional, totals: newFrameTotals(f.moving)})
		},
	}
}

func countingDistinct() computation {
	return computation{
		counter: func(call *plan.AggregateCall) Counter {
			return &sortedDistinctCount{last: column.NewVector(call.Args[0].Type)}
		},
		accumulator: func(call *plan.AggregateCall) Accumulator {
			return &distinctCount{seen: newValueSet(call.Args[0].Type)}
		},
		slider: func(call *plan.AggregateCall, f frames) Slider {
			if f.moving {
				return f.metered(newMovingDistinct(call.Args[0].Type))
			}
			return newRunningDistinct(call, f.memory, &countSlider{totals: newFrameTotals(false)})
		},
	}
}

func summing(s statistic) computation {
	return computation{
		combiner: func(call *plan.AggregateCall) Combiner { return newMoment(call, s) },
		slider: func(call *plan.AggregateCall, f frames) Slider {
			return f.meteredIfMoving(newMomentSlider(newMoment(call, s), f.moving))
		},
	}
}

func ranking() computation {
	return computation{
		counter:     func(call *plan.AggregateCall) Counter { return &sortedQuantile{fraction: call.Fraction} },
		holder:      func(call *plan.AggregateCall) Combiner { return &quantile{fraction: call.Fraction} },
		accumulator: func(call *plan.AggregateCall) Accumulator { return &quantile{fraction: call.Fraction} },
		slider:      func(call *plan.AggregateCall, f frames) Slider { return f.metered(newQuantileSlider(call.Fraction)) },
	}
}

func picking(c choice) computation {
	return computation{
		combiner: func(call *plan.AggregateCall) Combiner {
			if t := call.Args[0].Type; c.by == byValue && fitsWord(t) {
				return newExtreme(t, c.greatest)
			}
			return newPick(call, c)
		},
		slider: func(call *plan.AggregateCall, f frames) Slider {
			return f.meteredIfMoving(newPickSlider(call, c, f.moving))
		},
	}
}

func collecting() computation {
	return computation{
		accumulator: func(call *plan.AggregateCall) Accumulator { return newCollection(call.Args[0].Type) },
		slider: func(call *plan.AggregateCall, f frames) Slider {
			return f.metered(newCollectSlider(call.Args[0].Type, f.moving))
		},
	}
}

func collectingDistinct() computation {
	return computation{
		accumulator: func(call *plan.AggregateCall) Accumulator { return newDistinctCollection(call.Args[0].Type) },
		slider: func(call *plan.AggregateCall, f frames) Slider {
			t := call.Args[0].Type
			if f.moving {
				return f.metered(newMovingCollection(t))
			}
			return newRunningDistinct(call, f.memory, newCollectSlider(t, false))
		},
	}
}
