package aggregate

import (
	"encoding/json"
	"math"
	"slices"

	"mrspec/internal/base/column"
	"mrspec/internal/plan"
)

// ProfileName names the aggregate whose result is a Profile, as JSON. Plans can call it, but jobs cannot.
const ProfileName = "profile"

var profile = &Function{name: ProfileName, computation: computation{
	counter: func(call *plan.AggregateCall) Counter { return &profiler{t: call.Args[0].Type} },
}}

// Profile sums up the values that are not null. It holds them as they print.
type Profile struct {
	Values, Distinct int64
	Min, Max         string
	Commonest        []Frequency // the commonest first, and the least of a tie
	Histogram        []int64     // of numbers and times that differ: the values in equal steps from Min to Max
}

// Frequency is how often a value occurs.
type Frequency struct {
	Value string
	Count int64
}

const (
	commonestValues = 3
	histogramBars   = 10
	mostSteps       = 24 // values on a grid of so few steps get a bar each, or some bars would hold two
)

// profiler makes the profiles of groups in one pass over their sorted values.
type profiler struct {
	t      column.Type
	groups []*profileState
}

type profileState struct {
	Profile
	last   *column.Vector // the greatest value so far
	run    int64          // how often that has occurred
	spread spread
}

func (p *profiler) Reset() { p.groups = p.groups[:0] }

func (p *profiler) Grow(groups int) {
	for len(p.groups) < groups {
		p.groups = append(p.groups, &profileState{last: column.NewVector(p.t)})
	}
}

func (p *profiler) Add(groups []uint32, values *column.Vector, counts, _ []int64) {
	for i, g := range groups {
		s := p.groups[g]
		before, row := values, i-1
		if i == 0 || groups[i-1] != g {
			before, row = s.last, 0
		}
		switch {
		case s.Values == 0:
			s.Min = column.Text(values, i)
		case !equal(before, row, values, i):
			s.endRun(before, row)
		}
		s.Values, s.run = s.Values+counts[i], s.run+counts[i]
		if x, measured := magnitude(values, i); measured {
			s.spread.add(x, counts[i])
		}
		if i+1 == len(groups) || groups[i+1] != g {
			s.last.Reset()
			s.last.AppendRow(values, i)
		}
	}
}

// endRun counts a value that will not come again.
func (s *profileState) endRun(values *column.Vector, row int) {
	place := len(s.Commonest)
	for place > 0 && s.Commonest[place-1].Count < s.run {
		place--
	}
	if place < commonestValues {
		s.Commonest = slices.Insert(s.Commonest, place, Frequency{column.Text(values, row), s.run})
		s.Commonest = s.Commonest[:min(len(s.Commonest), commonestValues)]
	}
	s.Distinct, s.run = s.Distinct+1, 0
}

func (p *profiler) Result(out *column.Vector) *column.RowError {
	out.Reset()
	for row, held := range p.groups {
		s := *held
		if s.Values > 0 {
			s.Commonest = slices.Clone(s.Commonest)
			s.endRun(s.last, 0)
			s.Max, s.Histogram = column.Text(s.last, 0), s.spread.bars()
		}
		text, err := json.Marshal(s.Profile)
		if err != nil {
			return &column.RowError{Row: row, Err: err}
		}
		out.AppendBytes(text)
	}
	return nil
}

// magnitude places a number or a time on a line, in any unit. It is halved, so that no distance overflows.
func magnitude(v *column.Vector, row int) (x float64, measured bool) {
	switch v.Type.Kind {
	case column.Int, column.Date, column.Timestamp:
		return float64(v.Ints[row]) / 2, true
	case column.Decimal:
		return v.Decimals[row].Float(0) / 2, true
	case column.Float:
		return v.Floats[row] / 2, true
	default:
		return 0, false
	}
}

// spread counts ascending numbers in narrow bins. The greatest is known only at the end, so the bins widen as they must.
type spread struct {
	bins        []int64
	least, most float64
	gap         float64 // the least between two numbers
	reach       float64 // how far the bins go beyond least; 0 while all numbers are equal
}

const spreadBins = 2048

func (s *spread) add(x float64, count int64) {
	if s.bins == nil {
		s.bins, s.least, s.most = make([]int64, spreadBins+1), x, x
	}
	if gap := x - s.most; gap > 0 && (s.gap == 0 || gap < s.gap) {
		s.gap = gap
	}
	s.most = x
	distance := x - s.least
	if s.reach == 0 {
		s.reach = distance
	}
	for distance > s.reach {
		for i := 1; i < len(s.bins); i++ {
			s.bins[i/2], s.bins[i] = s.bins[i/2]+s.bins[i], 0
		}
		s.reach *= 2
	}
	s.bins[s.bin(distance)] += count
}

func (s *spread) bin(distance float64) int {
	if distance == 0 {
		return 0
	}
	return int(distance / s.reach * spreadBins)
}

func (s *spread) bars() []int64 {
	used := s.bin(s.most - s.least)
	if used == 0 {
		return nil
	}
	n := int(min(math.Round((s.most-s.least)/s.gap)+1, mostSteps+1))
	if n > mostSteps {
		n = histogramBars
	}
	bars := make([]int64, n)
	for i, count := range s.bins[:used+1] {
		bars[min((2*i+1)*n/(2*used), n-1)] += count
	}
	return bars
}
