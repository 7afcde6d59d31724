package cell

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"mrspec/internal/base/diag"
)

// Accounting is the format of numbers that are negative in brackets or with a minus behind, and zero as a lone dash.
const Accounting = "accounting"

// Only these words are taken for units, since the A of A12, the k of 5k and the DR of 5 DR are none.
var (
	currencies = strings.Fields("AUD BRL CAD CHF CNY CZK DKK EUR GBP HKD INR JPY KRW MXN NOK NZD PLN RMB SEK SGD USD ZAR kr kr. Kč zł Rs Rs. Fr. 元 円")
	measures   = strings.Fields("% ‰ kg g mg lb lbs t km m cm mm mi ft l ml h min s ms kWh KB MB GB TB °C °F 秒 分钟")
)

// IsMeasure reports whether a word is a common unit other than a currency.
func IsMeasure(unit string) bool { return slices.Contains(measures, unit) }

// IsCurrency reports whether a word or a sign is a common currency.
func IsCurrency(unit string) bool {
	sign := strings.TrimLeft(unit, "ACHKNRSUZ") // as in US$
	return slices.Contains(currencies, unit) || len([]rune(sign)) == 1 && unicode.Is(unicode.Sc, []rune(sign)[0])
}

// Dress is what people write around the numbers of a column.
type Dress struct {
	Unit       string // may stand before or after a number
	Accounting bool
}

func (d Dress) check() error {
	if d.Unit != "" && strings.Trim(d.Unit, "0123456789.,'+-−()eE ") == "" {
		return fmt.Errorf("unit %s could be part of a number; give a sign or a word, such as $, %% or kg", diag.Quote(d.Unit))
	}
	return nil
}

// strip returns the number in text without its unit and its sign, which may stand in any order around it.
func (d Dress) strip(text []byte) (bare []byte, negative bool) {
	unit, signed := []byte(d.Unit), false
	for {
		text = bytes.TrimSpace(text)
		before := len(text)
		if len(unit) > 0 {
			text = withoutAffix(text, unit)
		}
		switch {
		case len(text) < before:
			unit = nil
		case signed:
			return text, negative
		case d.Accounting && isDash(text):
			return []byte("0"), false
		default:
			text, negative = d.withoutSign(text)
			signed = len(text) < before
			if !signed {
				return text, false
			}
		}
	}
}

func withoutAffix(text, affix []byte) []byte {
	if rest, found := bytes.CutPrefix(text, affix); found {
		return rest
	}
	return bytes.TrimSuffix(text, affix)
}

func isDash(text []byte) bool {
	return string(text) == "-" || string(text) == "–" || string(text) == "—"
}

func (d Dress) withoutSign(text []byte) (rest []byte, negative bool) {
	switch {
	case d.Accounting && len(text) > 1 && text[0] == '(' && text[len(text)-1] == ')':
		return text[1 : len(text)-1], true
	case d.Accounting && bytes.HasSuffix(text, []byte("-")):
		return text[:len(text)-1], true
	}
	in := scanner{text}
	negative = in.sign() < 0
	return in.rest, negative
}

// DressOf returns the least dress in which text is a number. It finds a unit that has no digit and stands on one side.
func DressOf(text []byte) (dress Dress, isNumber bool) {
	const longestUnit = 12
	first, last := bytes.IndexFunc(text, unicode.IsDigit), bytes.LastIndexFunc(text, unicode.IsDigit)
	around := [2][]byte{text}
	if first >= 0 {
		if first > 0 && text[first-1] == '.' && (first == 1 || !unicode.IsLetter(rune(text[first-2]))) {
			first--
		}
		around = [2][]byte{text[:first], text[last+1:]}
	}
	for _, side := range around {
		unit := bytes.TrimFunc(side, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("()+-−–—", r) })
		if len(unit) > 0 && len(unit) <= longestUnit {
			dress.Unit = string(unit)
		}
	}
	for _, accounting := range []bool{false, true} {
		syntax := anyNumber
		syntax.dress = Dress{dress.Unit, accounting}
		if syntax.dress.check() == nil && syntax.reads(text) {
			return syntax.dress, true
		}
	}
	return Dress{}, false
}

// Bare returns the number in a cell, without its unit and its sign.
func (d Dress) Bare(text []byte) []byte {
	bare, _ := d.strip(text)
	return bare
}
