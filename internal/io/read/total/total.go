// Package total finds a row at the end of a table that adds up the others, and so would count them twice.
package total

import (
	"fmt"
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

// Row is a row that is labelled as a total, and has no numbers below it.
type Row struct {
	Line    int64
	Label   string
	Cells   []string // empty where a number is stored as one
	Telling []int    // its columns that hold the label or a number
	IsSum   bool     // of the rows above
	Notes   int      // how many rows are below it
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
}

// account holds the sums of one column under each decimal mark.
type account struct {
	plain, sinceLabel [len(marks)]sum // without the rows that are labelled
	previous          float64
	uneven            bool // its numbers do not go up by one, as those of a list do
}

// Add takes the next row.
func (l *Ledger) Add(line int64, cells []Cell) {
	for len(l.columns) < len(cells) {
		l.columns = append(l.columns, account{})
	}
	if label := slices.IndexFunc(cells, func(c Cell) bool { return isLabel(c.Text) }); label >= 0 {
		if row := l.judge(line, cells, label); len(row.amounts) > 0 {
			l.last = row
			l.labelled++
			return
		}
	}
	if l.last != nil {
		l.last.Notes++
	}
	for i, c := range cells {
		amounts, ok := amountsOf(c)
		if !ok {
			continue
		}
		l.columns[i].add(amounts)
		if l.last != nil && slices.Contains(l.last.amounts, i) {
			l.last = nil
		}
	}
}

func (a *account) add(amounts [len(marks)]amount) {
	a.uneven = a.uneven || a.plain[0].count > 0 && amounts[0].value != a.previous+1
	a.previous = amounts[0].value
	for mark, amount := range amounts {
		a.plain[mark].add(amount.value)
		a.sinceLabel[mark].add(amount.value)
	}
}

// countsUpTo reports whether the column numbers its rows, as 1, 2 and 3 do.
func (a *account) countsUpTo(value float64) bool { return !a.uneven && value == a.previous+1 }

// summands returns how many rows a number is the sum of, or 0.
func (a *account) summands(amounts [len(marks)]amount) (most int64) {
	for mark, amount := range amounts {
		for _, s := range []sum{a.plain[mark], a.sinceLabel[mark]} {
			if s.equals(amount) {
				most = max(most, s.count)
			}
		}
	}
	return most
}

// judge compares a labelled row with the sums so far.
func (l *Ledger) judge(line int64, cells []Cell, label int) *Row {
	row := &Row{Line: line, Label: string(cells[label].Text), Others: l.labelled}
	repeatsOneRow := true // one equal cell, such as the year, says little
	for i, c := range cells {
		row.Cells = append(row.Cells, string(c.Text))
		amounts, ok := amountsOf(c)
		if ok && i != label {
			summands := l.columns[i].summands(amounts)
			if i < label && l.columns[i].countsUpTo(amounts[0].value) {
				summands = 0
			}
			row.IsSum, repeatsOneRow = row.IsSum || summands > 1, repeatsOneRow && summands > 0
			row.amounts = append(row.amounts, i)
			l.columns[i].sinceLabel = [len(marks)]sum{}
		}
		if ok || i == label {
			row.Telling = append(row.Telling, i)
		}
	}
	row.IsSum = row.IsSum || repeatsOneRow
	return row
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

// Error refuses a file that ends in a total.
type Error struct {
	error
	Bottom int // the skip that drops it, or 0 if other totals would remain
}

// Refuse returns the error for a row that is the sum of those above it.
func (r *Row) Refuse(src *source.File) error {
	const keep = "if it is a row like the others, set skip: {bottom: 0}"
	found := "this row, " + diag.Quote(r.Label) + ", is the sum of the rows above it, which would count twice; "
	if r.Others > 0 {
		return Error{error: src.ErrorAt(r.Line, "%sthere %s labelled as a total, so leave them all out with where, and set skip: {bottom: 0}",
			found, english.PluralWord(int(r.Others), "is 1 more row", fmt.Sprintf("are %d more rows", r.Others)))}
	}
	bottom := src.Input.Skip.Bottom + 1 + r.Notes
	return Error{src.ErrorAt(r.Line, "%sdrop it with skip: {bottom: %d}; %s", found, bottom, keep), bottom}
}

// RefuseUnchecked returns the error for a labelled row whose table cannot be read again to add it up.
func (r *Row) RefuseUnchecked(src *source.File) error {
	bottom := src.Input.Skip.Bottom + 1 + r.Notes
	return Error{src.Errorf("it ends in a row that is labelled %s, and may be the sum of the others; drop it with skip: {bottom: %d}, or keep it with skip: {bottom: 0}",
		diag.Quote(r.Label), bottom), bottom}
}
