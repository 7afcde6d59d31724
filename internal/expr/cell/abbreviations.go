package cell

import (
	"slices"
	"strings"
	"unicode"
)

// abbreviations are those of zones other than UTC that times are often written with.
var abbreviations = strings.Fields(`ET EST EDT CT CST CDT MT MST MDT PT PST PDT AST ADT NST NDT AKST AKDT HST BRT ART CLT COT PET
	WEST BST IST CET CEST MET MEST MEZ MESZ EET EEST MSK TRT IDT WAT CAT EAT SAST GST PKT NPT ICT WIB WITA WIT SGT MYT PHT HKT JST KST
	AWST ACST ACDT AEST AEDT NZST NZDT`)

// spelledZone returns the abbreviation that a format with a clock has as plain text, as in "%H:%M EST", or "".
// Most have several meanings, so none gives an offset.
func (p pieces) spelledZone() string {
	if !p.has(hourLetters) || p.has("zZ") {
		return ""
	}
	for _, piece := range p {
		for word := range strings.FieldsFuncSeq(piece.text, func(r rune) bool { return !unicode.IsLetter(r) }) {
			if slices.Contains(abbreviations, word) {
				return word
			}
		}
	}
	return ""
}
