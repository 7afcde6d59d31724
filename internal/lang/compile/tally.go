package compile

import (
	"slices"
	"strings"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/expr/cell"
)

const (
	talliedCells = 1000 // filled ones, of a column
	fewWords     = 2    // so many different words, such as "pending", may yet turn out to stand among numbers
)

// tally is what the first cells of an undeclared column look like.
type tally struct {
	isText  bool // its file says so
	seen    map[string]cell.Likeness
	values  []string // the different numbers and dates, in order
	words   []string // the different texts
	standIn string   // the first cell such as n/a

	valueCells, wordCells int
	paddedCells           int // those of the words that are times such as 2024-03-05 or 09:05
}

func newTally() *tally { return &tally{seen: map[string]cell.Likeness{}} }

func (t *tally) isFull() bool  { return t.valueCells+t.wordCells >= talliedCells }
func (t *tally) isEmpty() bool { return t.valueCells+t.wordCells == 0 && !t.isText }

func (t *tally) addAll(cells *column.Vector) {
	for row := 0; row < cells.Len() && !t.isFull(); row++ {
		if !cells.IsNull(row) {
			t.add(cells.Bytes(row))
		}
	}
}

func (t *tally) add(whole []byte) {
	const longest = 100 // no number or date is longer, and the rest of a text need not be kept
	text := strings.TrimSpace(string(whole[:min(len(whole), longest)]))
	likeness, repeated := t.seen[text]
	if !repeated {
		likeness = cell.LikenessOf([]byte(text))
		t.seen[text] = likeness
	}
	switch likeness {
	case cell.LikeNothing:
		if t.standIn == "" {
			t.standIn = text
		}
	case cell.LikeText, cell.LikePaddedTime:
		t.wordCells++
		if likeness == cell.LikePaddedTime {
			t.paddedCells++
		}
		if !repeated {
			t.words = append(t.words, text)
		}
	default:
		t.valueCells++
		if !repeated {
			t.values = append(t.values, text)
		}
	}
}

// likeness returns what the column as a whole looks like, or LikeNothing if it is too early to tell.
// Numbers win where they are most of the cells, or half of the different ones: a title such as 1917 does not make a column of numbers.
func (t *tally) likeness() cell.Likeness {
	hasDigit := func(word string) bool { return cell.HasDigit([]byte(word)) }
	switch {
	case t.valueCells > t.wordCells, len(t.values) >= max(len(t.words), 2), t.hasUnpaddedTime():
		return t.seen[t.example()]
	case t.isText || len(t.values) > 0 || len(t.words) > fewWords || slices.ContainsFunc(t.words, hasDigit):
		return cell.LikeText
	default:
		return cell.LikeNothing
	}
}

// hasUnpaddedTime reports whether a time such as 9:05 stands among those such as 10:30. One is enough to spoil their order.
func (t *tally) hasUnpaddedTime() bool {
	return 2*t.paddedCells > t.wordCells && len(t.values) > 0 && t.seen[t.example()] != cell.LikeNumber
}

func (t *tally) example() string { return t.values[0] }

// codeDigits returns the length of codes such as 01 to 12, which zeros in front keep in order, or 0 for any other column.
func (t *tally) codeDigits() int {
	if t.likeness() != cell.LikeNumber {
		return 0
	}
	digits, padded := len(t.example()), false
	for _, value := range t.values {
		if !cell.IsCode([]byte(value), digits) {
			return 0
		}
		padded = padded || digits > 1 && value[0] == '0'
	}
	if !padded {
		return 0
	}
	return digits
}

// suggestedType returns what to write under fields.
func (t *tally) suggestedType() string {
	if t.likeness() == cell.LikeClock {
		return "{type: timestamp, format: …}"
	}
	if t.likeness() == cell.LikeDate {
		name := "date"
		if strings.Contains(t.example(), ":") {
			name = "timestamp"
		}
		if readsAs(column.TimestampType, t.example()) {
			return name
		}
		return "{type: " + name + ", format: …}"
	}
	if slices.ContainsFunc(t.values, func(value string) bool { return !readsAs(column.IntType, value) }) {
		return "float"
	}
	return "int"
}

// advice says what else the cells need in order to be read as the suggested type.
func (t *tally) advice() string {
	var advice string
	isDecorated := func(value string) bool {
		return strings.Trim(value, "0123456789+-−.,eE'’ \u00a0\u2009\u202f") != ""
	}
	switch likeness := t.likeness(); {
	case likeness == cell.LikeClock:
		advice = `, with a format such as "%H:%M" or "%I:%M %p", or for a duration use parseSeconds(x)`
	case likeness == cell.LikeDate && !readsAs(column.TimestampType, t.example()):
		advice = `, with a format such as "%d/%m/%Y" or "%m/%d/%Y"`
	case likeness == cell.LikeNumber && slices.ContainsFunc(t.values, isDecorated):
		advice = `, or for cells with a unit convert it, as in float(trim(x, "$%"))`
	}
	if t.standIn != "" {
		advice += ", and list " + diag.Quote(t.standIn) + " under nulls"
	}
	return advice
}

func readsAs(t column.Type, text string) bool {
	parser, err := cell.NewParser(t, cell.Options{})
	return err == nil && parser.Append(column.NewVector(t), []byte(text)) == nil
}
