package html

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"mrspec/internal/base/column"
	"mrspec/internal/base/prose"
	"mrspec/internal/io/format"
	"mrspec/internal/io/format/numfmt"
	"mrspec/internal/plan"
)

// The rows that a chart shows.
const (
	mostPoints = 5000
	mostBars   = 100
)

// chart holds the first rows of a sheet, as points.
type chart struct {
	*format.Chart
	sheet    *format.Sheet
	series   []int // those of Y that have a colour
	room     int   // for further rows
	points   []point
	withoutX int64
	repeatsX bool // on a line, which would go up and down there
}

// point is a row.
type point struct {
	x      float64 // NaN for text and null
	label  string
	ys     []float64 // of each series; NaN for null
	titles []string  // of bars: those values as the table shows them
}

func newChart(s *format.Sheet) *chart {
	c := &chart{Chart: s.Chart, sheet: s, series: s.Chart.Y[:min(len(s.Chart.Y), len(format.SeriesColors))], room: mostPoints}
	if c.Type == plan.BarChart {
		c.room = mostBars
	}
	return c
}

func (c *chart) xType() column.Type { return c.sheet.Types[c.X] }

func (c *chart) overTime() bool { return c.xType().IsTime() }

// categorical reports whether each row has a slot of its own, in the table's order.
func (c *chart) categorical() bool {
	return c.Type == plan.BarChart || !c.overTime() && !c.xType().IsNumber()
}

func (c *chart) add(b *column.Batch) {
	for row := range min(b.Len, c.room) {
		c.room--
		x := b.Columns[c.X]
		if x.IsNull(row) && !c.categorical() {
			c.withoutX++
			continue
		}
		label, _ := show(c.sheet, c.X, x, row)
		if x.IsNull(row) {
			label = "(null)"
		}
		p := point{x: measure(x, row), label: cmp.Or(strings.Clone(firstCharacters(label, longestCell)), "(empty)")}
		for _, place := range c.series {
			p.ys = append(p.ys, measure(b.Columns[place], row))
			if c.Type == plan.BarChart {
				text, _ := show(c.sheet, place, b.Columns[place], row)
				p.titles = append(p.titles, text)
			}
		}
		c.points = append(c.points, p)
	}
}

func measure(v *column.Vector, row int) float64 {
	switch kind := v.Type.Kind; {
	case v.IsNull(row):
	case kind == column.Int:
		return float64(v.Ints[row])
	case kind == column.Float:
		return v.Floats[row]
	case kind == column.Decimal:
		return v.Decimals[row].Float(int(v.Type.Scale))
	case v.Type.IsTime():
		return secondsOf(numfmt.WallTime(v, row))
	}
	return math.NaN()
}

// known returns the values that pick finds in the points, but for the missing ones.
func (c *chart) known(pick func(point) []float64) (values []float64) {
	for _, p := range c.points {
		values = append(values, pick(p)...)
	}
	return slices.DeleteFunc(values, math.IsNaN)
}

func (c *chart) xs() []float64 { return c.known(func(p point) []float64 { return []float64{p.x} }) }
func (c *chart) ys() []float64 { return c.known(func(p point) []float64 { return p.ys }) }

// draw draws the chart twice, for a wide screen or paper and for a phone: one picture that shrank could not be read.
func (c *chart) draw(m *markup, rows int64) {
	if len(c.ys()) == 0 {
		m.note("The chart has no values to show.")
	} else {
		if !c.categorical() {
			slices.SortStableFunc(c.points, func(a, b point) int { return cmp.Compare(a.x, b.x) })
			c.repeatsX = c.Type == plan.LineChart && len(slices.Compact(c.xs())) < len(c.points)
		}
		m.add("<figure>\n")
		if c.Title != "" {
			m.add("<figcaption>%s</figcaption>\n", c.Title)
		}
		(&picture{chart: c, width: 760, plotHeight: 260}).draw(m, "wide")
		(&picture{chart: c, width: 350, plotHeight: 200}).draw(m, "narrow")
		m.add("</figure>\n")
	}
	if taken := int64(len(c.points)) + c.withoutX; taken < rows {
		m.note("The chart is cut: it shows the first " + humanize.Comma(taken) + " of " + humanize.Comma(rows) + " rows.")
	}
	if len(c.series) < len(c.Y) {
		m.note("The chart is cut: it shows the first " + humanize.Comma(int64(len(c.series))) + " of " + humanize.Comma(int64(len(c.Y))) + " series.")
	}
	if c.repeatsX {
		m.note("The points are not joined, since some rows have the same " + c.sheet.Names[c.X] + ".")
	}
	if c.withoutX > 0 {
		m.note("The chart leaves out " + prose.Count(c.withoutX, "row") + " without " + c.sheet.Names[c.X] + ".")
	}
}

// valueAxis starts bars at zero, and lines too unless that would flatten them.
func (c *chart) valueAxis(steps int) axis {
	ys := c.ys()
	low, high := slices.Min(ys), slices.Max(ys)
	if c.Type == plan.BarChart || low > 0 && low < high/3 || high < 0 && high > low/3 {
		low, high = min(low, 0), max(high, 0)
	}
	if low == 0 && high == 0 {
		high = 1
	}
	whole, shared := true, c.sheet.Formats[c.series[0]]
	for _, place := range c.series {
		whole = whole && c.sheet.Types[place] == column.IntType
		if f := c.sheet.Formats[place]; f == nil || shared != nil && f.Code != shared.Code {
			shared = nil
		}
	}
	return numberAxis(low, high, steps, whole, shared)
}

// rowAxis returns the axis of x, with as many labels as have room.
func (c *chart) rowAxis(room float64) axis {
	const gap = 12
	if c.categorical() {
		return c.slotAxis(room, gap)
	}
	xs := c.xs()
	if c.overTime() {
		return timeAxis(xs[0], xs[len(xs)-1], max(int(room/66), 3), grainOf(xs))
	}
	for steps := 8; ; steps-- {
		a := numberAxis(xs[0], xs[len(xs)-1], steps, c.xType() == column.IntType, c.sheet.Formats[c.X])
		if steps == 2 || float64(len(a.ticks)-1)*(a.widestLabel()+gap) <= room {
			return a
		}
	}
}

// slotAxis names every row, or every so many.
func (c *chart) slotAxis(room, gap float64) axis {
	const longest = 16 * characterWidth
	slot, grain := room/float64(len(c.points)), grainOf(c.xs())
	for every := 1; ; every++ {
		a, under := axis{low: -0.5, high: float64(len(c.points)) - 0.5}, ""
		for i := 0; i < len(c.points); i += every {
			if p := c.points[i]; c.overTime() && !math.IsNaN(p.x) && c.sheet.Formats[c.X] == nil {
				a.ticks = append(a.ticks, grain.tick(float64(i), timeOf(p.x), &under))
			} else {
				a.ticks = append(a.ticks, tick{at: float64(i), label: fitted(p.label, max(longest, slot-gap))})
			}
		}
		if len(a.ticks) == 1 || a.widestLabel()+gap <= slot*float64(every) {
			return a
		}
		every += every / 8 // thousands of rows need not be tried one by one
	}
}
