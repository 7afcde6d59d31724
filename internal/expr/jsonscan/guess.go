package jsonscan

import (
	"encoding/binary"

	"mrspec/internal/base/column"
)

const (
	guessBytes  = 32   // a guess is shorter than this
	windowBytes = 64   // hold a guess and a short value
	maxGuesses  = 1024 // for one object
)

// window is the text at a member. Its fixed size spares the checks of bounds.
type window [windowBytes]byte

func (w *window) word(i uint) uint64 { return binary.LittleEndian.Uint64(w[i : i+8]) }

// guess is the text that led up to a member's value in an earlier document, such as `, "id": `.
// Records mostly have the same keys in the same order, and comparing words is cheaper than reading a key and looking it up.
// The masks cover the guess's bytes: for the five of `,"a":` the first is 0xffffffffff, and the others 0.
type guess struct {
	words, masks [guessBytes / 8]uint64
	length       uint
	child        *node
}

func (n *node) remember(member int, text []byte, child *node) {
	if member >= maxGuesses {
		return
	}
	if member == len(n.guesses) {
		n.guesses = append(n.guesses, guess{words: [guessBytes / 8]uint64{1}}) // matches nothing
	}
	if len(text) >= guessBytes {
		return
	}
	g := &n.guesses[member]
	g.length, g.child = uint(len(text)), child
	var padded window
	copy(padded[:], text)
	for i := range g.words {
		g.words[i] = padded.word(8 * uint(i))
		g.masks[i] = 1<<(8*max(len(text)-8*i, 0)) - 1
	}
}

// followGuesses passes members for as long as they are as guessed and hold a short plain string or a whole number.
// It makes no call, so that all stays in registers. It stops before a member, or if that was guessed, before its value.
func (s *Scanner) followGuesses(data []byte, i int, guesses []guess, member int) (_, _ int, guessed bool) {
	for ; uint(member) < uint(len(guesses)) && i <= len(data)-windowBytes; member++ {
		g, w := &guesses[member], (*window)(data[i:i+windowBytes])
		if w.word(0)&g.masks[0] != g.words[0] ||
			g.length > 8 && (w.word(8)&g.masks[1] != g.words[1] || w.word(16)&g.masks[2] != g.words[2] || w.word(24)&g.masks[3] != g.words[3]) {
			break
		}
		// The remainders here change no value: they show the compiler that the window is not left.
		start := g.length % guessBytes
		var end, quote uint
		kind := Number
		if first := w[start]; first == '"' {
			end = start + 1
			marks := column.JSONEscapes(w.word(end))
			if marks == 0 {
				end += 8
				marks = column.JSONEscapes(w.word(end))
				if marks == 0 {
					end += 8
					marks = column.JSONEscapes(w.word(end))
				}
			}
			end += uint(firstMarked(marks))
			if w[end%windowBytes] != '"' {
				return i + int(start), member, true
			}
			kind, quote = String, 1
		} else {
			digits := uint(leadingDigits(w.word(start)))
			if digits == 8 {
				digits += uint(leadingDigits(w.word(start + 8)))
			}
			end = start + digits
			if after := w[end%windowBytes]; after != ',' && after != '}' || digits == 0 || first == '0' && digits > 1 {
				return i + int(start), member, true
			}
		}
		if child := g.child; child != nil {
			if child.document == s.document {
				return i + int(start), member, true
			}
			child.document, child.value = s.document, Value{Start: i + int(start+quote), End: i + int(end), Kind: kind}
		}
		i += int(end + quote)
	}
	return i, member, false
}
