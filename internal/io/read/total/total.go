// Package total finds the rows at the end of a table that are no data: one that adds up the others, and notes.
package total

import (
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/read/source"
	"mrspec/internal/plan"
)

// LastRows is how many rows at the end may be a total and the notes below it.
const LastRows = 6

// IsSought reports whether an input is to be refused if it has a total.
func IsSought(in *plan.Input) bool { return !in.Skip.HasBottom || in.Skip.Bottom > 0 }

// Cell is a text, or a number that a format stores as one.
type Cell struct {
	Text     []byte
	Number   float64
	IsNumber bool
}

// Row is a row that is labelled as a total, and has no numbers below it but such as an average.
type Row struct {
	Line    int64
	Label   string
	Cells   []string // empty where a number is stored as one
	Telling []int    // its columns that hold the label or a number
	IsSum   bool     // of the rows above
	IsLarge bool     // it has a number greater than all those above it together
	Notes   int      // how many rows are below it
	Above   int      // how many rows such as an average stand between it and those that it adds up
	Others  int64    // how many rows above it are labelled so too

	amounts []int // the columns in which a number below it shows that the table goes on
}

// HasBareLabel reports whether the label is hardly a name.
func (r *Row) HasBareLabel() bool { return isBareLabel(r.Label) }

// Ledger adds up the rows of a table, from top to bottom.
type Ledger struct {
	columns  []account
	labelled int64
	last     *Row

	statistics int       // how many of the latest rows are such as an average
	before     []account // the columns before those
}

// account holds the sums of one column under each reading.
type account struct {
	plain, sinceLabel [readings]sum // without the rows that are labelled
	previous, size    float64       // size adds up the numbers without their signs
	uneven            bool          // its numbers do not go up by one, as those of a list do
}

// Add takes the next row.
func (l *Ledger) Add(line int64, cells []Cell) {
	for len(l.columns) < len(cells) {
		l.columns = append(l.columns, account{})
	}
	if label := slices.IndexFunc(cells, func(c Cell) bool { return isLabel(c.Text) }); label >= 0 {
		if row := l.judge(line, cells, label); len(row.amounts) > 0 {
			l.last, l.statistics = row, 0
			l.labelled++
			return
		}
	}
	l.countStatistic(cells)
	if l.last != nil {
		l.last.Notes++
	}
	for i, c := range cells {
		amounts, ok := amountsOf(c)
		if !ok {
			continue
		}
		l.columns[i].add(amounts)
		if l.last != nil && l.statistics == 0 && slices.Contains(l.last.amounts, i) {
			l.last = nil
		}
	}
}

// countStatistic keeps the sums from before a row such as an average. The row is still added, as Max may be a name.
func (l *Ledger) countStatistic(cells []Cell) {
	if !isStatistic(cells) {
		l.statistics = 0
		return
	}
	if l.statistics == 0 {
		l.before = append(l.before[:0], l.columns...)
	}
	l.statistics++
}

func (a *account) add(amounts [readings]amount) {
	a.uneven = a.uneven || a.plain[0].count > 0 && amounts[0].value != a.previous+1
	a.previous, a.size = amounts[0].value, a.size+math.Abs(amounts[0].value)
	for i, amount := range amounts {
		a.plain[i].add(amount.value)
		a.sinceLabel[i].add(amount.value)
	}
}

// countsUpTo reports whether the column numbers its rows, as 1, 2 and 3 do.
func (a *account) countsUpTo(value float64) bool { return !a.uneven && value == a.previous+1 }

// summands returns how many rows a number is the sum of, or 0.
func (a *account) summands(amounts [readings]amount, tolerance float64) (most int64) {
	for i, amount := range amounts {
		for _, s := range []sum{a.plain[i], a.sinceLabel[i]} {
			if s.equals(amount, tolerance) {
				most = max(most, s.count)
			}
		}
	}
	return most
}

// judge compares a labelled row with the sums so far.
func (l *Ledger) judge(line int64, cells []Cell, label int) *Row {
	row := &Row{Line: line, Label: string(cells[label].Text), Others: l.labelled, IsSum: addsUp(l.columns, cells, label)}
	if !row.IsSum && l.statistics > 0 && addsUp(l.before, cells, label) {
		row.IsSum, row.Above = true, l.statistics
	}
	for i, c := range cells {
		row.Cells = append(row.Cells, string(c.Text))
		amounts, ok := amountsOf(c)
		if ok && i != label {
			column := &l.columns[i]
			row.IsLarge = row.IsLarge || column.size > 0 && math.Abs(amounts[0].value) > column.size
			row.amounts = append(row.amounts, i)
			column.sinceLabel = [readings]sum{}
		}
		if ok || i == label {
			row.Telling = append(row.Telling, i)
		}
	}
	return row
}

// addsUp reports whether a labelled row has the sum of one of the columns.
func addsUp(columns []account, cells []Cell, label int) bool {
	tolerance := 0.001
	if isBareLabel(string(cells[label].Text)) {
		tolerance = 0.02
	}
	repeatsOneRow := true // one equal cell, such as the year, says little
	for i, c := range cells[:min(len(cells), len(columns))] {
		amounts, ok := amountsOf(c)
		if !ok || i == label {
			continue
		}
		summands := columns[i].summands(amounts, tolerance)
		if i < label && columns[i].countsUpTo(amounts[0].value) {
			summands = 0
		}
		if summands > 1 {
			return true
		}
		repeatsOneRow = repeatsOneRow && summands > 0
	}
	return repeatsOneRow
}

// Last returns the labelled row at the end of the rows so far, or nil.
func (l *Ledger) Last() *Row {
	if l.last == nil || l.last.Notes >= LastRows {
		return nil
	}
	return l.last
}

// IsLeftOut reports whether the job drops the row anyway. places are the columns of the source's stored fields.
func (r *Row) IsLeftOut(src *source.File, places []int) bool {
	cells := make([]string, len(places))
	for i, place := range places {
		if 0 <= place && place < len(r.Cells) {
			cells[i] = r.Cells[place]
		}
	}
	return src.LeavesOut(cells)
}

// Error refuses a file that ends in a total or in notes.
type Error struct {
	error
	Bottom  int // the skip that drops it, or 0 if other totals would remain
	IsNotes bool
}

// Refuse returns the error for a row that is the sum of those above it.
func (r *Row) Refuse(src *source.File) error {
	const keep = "if it is a row like the others, set skip: {bottom: 0}"
	found := "this row, " + diag.Quote(r.Label) + ", is the sum of the rows above it, which would count twice; "
	if r.Others > 0 {
		return Error{error: src.ErrorAt(r.Line, "%sthere %s labelled as a total, so leave them all out with where, and set skip: {bottom: 0}",
			found, english.PluralWord(int(r.Others), "is 1 more row", fmt.Sprintf("are %d more rows", r.Others)))}
	}
	bottom := src.Input.Skip.Bottom + r.Above + 1 + r.Notes
	return Error{Bottom: bottom, error: src.ErrorAt(r.Line, "%sdrop it with skip: {bottom: %d}; %s", found, bottom, keep)}
}

// RefuseInner returns the error for a sum among the rows of a table whose last total is dropped.
func (r *Row) RefuseInner(src *source.File) error {
	return Error{error: src.ErrorAt(r.Line, "this row, %s, is the sum of the rows above it, which would count twice, and skip drops only the total at the bottom; "+
		"if the file was joined from several, read those instead; or leave all totals out with where, and set skip: {bottom: 0}", diag.Quote(r.Label))}
}

// RefuseUnchecked returns the error for a labelled row whose table cannot be read again to add it up.
func (r *Row) RefuseUnchecked(src *source.File) error {
	bottom := src.Input.Skip.Bottom + r.Above + 1 + r.Notes
	return Error{Bottom: bottom, error: src.Errorf("it ends in a row that is labelled %s, and may be the sum of the others; drop it with skip: {bottom: %d}, or keep it with skip: {bottom: 0}",
		diag.Quote(r.Label), bottom)}
}
