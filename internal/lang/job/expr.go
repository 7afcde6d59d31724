package job

import "mrspec/internal/base/diag"

// Style is how YAML quotes a text.
type Style uint8

// The styles of a YAML scalar.
const (
	Plain Style = iota
	SingleQuoted
	DoubleQuoted
	Block // | or >
)

// Expr is the text of an expression, which is never blank.
type Expr struct {
	Text  string
	Style Style
	Pos   diag.Pos // the whole of it, as far as it is on its first line
	// Places holds where each character of Text stands in the file. If it is empty, Pos has to do for all.
	Places []Place
}

// Place is where a character stands in a file. An escape makes it wider than 1.
type Place struct{ Line, Column, Width int32 }

// At returns the place of width characters of Text from offset on, as far as they are on one line.
// An offset at or past the end gives the place just after the last character.
func (e *Expr) At(offset, width int) diag.Pos {
	if len(e.Places) == 0 {
		return e.Pos
	}
	if offset >= len(e.Places) {
		last := e.Places[len(e.Places)-1]
		return diag.Pos{Source: e.Pos.Source, Line: int(last.Line), Column: int(last.Column + last.Width), Width: 1}
	}
	places := e.Places[max(offset, 0):]
	first, end := places[0], places[0].Column+1
	for _, place := range places[:min(max(width, 0), len(places))] {
		if place.Line != first.Line {
			break
		}
		end = place.Column + place.Width
	}
	return diag.Pos{Source: e.Pos.Source, Line: int(first.Line), Column: int(first.Column), Width: int(end - first.Column)}
}
