package xlsx

import (
	"fmt"
	"math"
	"strconv"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/format"
	"mrspec/internal/io/format/sheet"
	"mrspec/internal/plan"
)

// drawnColumn is what a chart must know of a column whose cells have been streamed away.
type drawnColumn struct {
	needsNumbers bool // Excel would draw text as 0, or as its row's number

	cached              []cachedCell
	low, high, last     float64 // of its numbers
	rises, falls        bool
	hasText             bool
	cells, end          int              // how many are not empty, and the rows up to the last of those
	hasLone, lastIsLone bool             // a cell between two empty ones: before the last, or perhaps the last itself
	seen                map[float64]bool // the numbers of a line's x
	repeats             bool
}

// cachedCell is a copy of a cell, for the viewers that do not look at the sheet.
type cachedCell struct {
	index int // among the rows under the header
	text  string
}

const mostCached = 1000 // rows; a longer chart has no copies

// drawnColumns has nil for the columns that a sheet's chart does not read.
func drawnColumns(s *format.Sheet) []*drawnColumn {
	drawn := make([]*drawnColumn, len(s.Names))
	if s.Chart == nil {
		return drawn
	}
	draw := func(place int, needsNumbers bool) {
		drawn[place] = &drawnColumn{needsNumbers: needsNumbers, low: math.Inf(1), high: math.Inf(-1), last: math.NaN()}
	}
	draw(s.Chart.X, s.Chart.Type == plan.ScatterChart)
	for _, place := range s.Chart.Y[:min(len(s.Chart.Y), mostSeries)] {
		draw(place, true)
	}
	if s.Chart.Type == plan.LineChart {
		drawn[s.Chart.X].seen = map[float64]bool{}
	}
	return drawn
}

// noteDrawn takes note of the cell in w.text, if a chart draws it.
func (w *Writer) noteDrawn(place int, isNumber bool) error {
	d, index := w.drawn[place], w.rows-2
	if d == nil || index < 0 || index >= mostPoints {
		return nil
	}
	text, followsGap := string(w.text), d.cells == 0 || d.end < index
	d.hasLone, d.lastIsLone = d.hasLone || d.lastIsLone && followsGap, followsGap
	d.cells, d.end = d.cells+1, index+1
	switch {
	case isNumber:
		x, _ := strconv.ParseFloat(text, 64) // asNumber has spelled it
		d.low, d.high, d.rises, d.falls, d.last = min(d.low, x), max(d.high, x), d.rises || x > d.last, d.falls || x < d.last, x
		if d.seen != nil {
			d.repeats, d.seen[x] = d.repeats || d.seen[x], true
		}
	case !d.needsNumbers:
		d.hasText, text = true, diag.Shorten(text)
	case w.look.Types[place].IsNumber():
		return w.cannotDraw(place, fmt.Sprintf("a number has at most %d digits; round it or convert it with float(x) in a step", sheet.Digits))
	default:
		return w.cannotDraw(place, "times start in March 1900 and go by milliseconds; draw a line, or truncate the times in a step")
	}
	if index < mostCached {
		d.cached = append(d.cached, cachedCell{index, text})
	}
	return nil
}

func (w *Writer) cannotDraw(place int, limit string) error {
	return fmt.Errorf("the chart cannot draw %s of column %s, since in a workbook %s, or write a page", w.text, diag.Quote(w.names[place]), limit)
}
