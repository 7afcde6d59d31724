package total

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// words say "total" in the languages that put spaces between words. They are in lower case.
var words = setOf(`total totals grandtotal subtotal subtotals sum totale totali totaal totalt totalen totaux totales totais
	suma soma somme somma summa summe gesamt gesamtsumme gesamtergebnis gesamtbetrag insgesamt zwischensumme endsumme
	eindtotaal ialt yhteensä kokku razem ogółem łącznie celkem součet spolu összesen ukupno skupaj toplam jumlah tổng
	итого итог всего всього разом общо σύνολο المجموع الإجمالي مجموع إجمالي סה״כ कुल योग รวม 합계 총계 소계`)

// unspaced say it in Chinese and Japanese, where it may be part of a longer run of letters.
var unspaced = strings.Fields("合计 总计 小计 共计 总和 合計 總計 総計 小計 共計 總和")

// statistics label the rows that stand beside a total, and are no data either.
var statistics = setOf(`average avg mean median min minimum max maximum count mittelwert durchschnitt anzahl
	moyenne promedio media média gemiddelde średnia среднее 平均 平均值`)

func setOf(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

const (
	maxLabelBytes = 80
	maxLabelWords = 5
)

func betweenWords(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsMark(r)
}

// isLabel reports whether a cell is a short text with a word for a total, such as "Grand total:".
func isLabel(cell []byte) bool {
	return len(cell) <= maxLabelBytes && Mentions(cell) && len(bytes.Fields(cell)) <= maxLabelWords
}

// isBareLabel reports whether a cell says "total" or "grand total" and no more, so that it is hardly a name.
func isBareLabel(cell string) bool {
	text := strings.TrimPrefix(strings.ToLower(strings.TrimFunc(cell, betweenWords)), "grand ")
	return words[text] || slices.Contains(unspaced, strings.Join(strings.Fields(text), ""))
}

// isStatistic reports whether a row's first text is a word such as "Average" and no more.
func isStatistic(cells []Cell) bool {
	const longest = 16
	first := slices.IndexFunc(cells, func(c Cell) bool { return len(c.Text) > 0 })
	if first < 0 || len(cells[first].Text) > longest {
		return false
	}
	return statistics[strings.ToLower(string(bytes.Trim(cells[first].Text, " :.")))]
}

// Mentions reports whether text has a word for a total.
func Mentions(text []byte) bool {
	var storage [32]byte
	word, ascii := storage[:0], true
	for _, r := range string(text) {
		switch {
		case 'a' <= r && r <= 'z':
			word = append(word, byte(r))
		case r >= utf8.RuneSelf && (!betweenWords(r) || r == '״'):
			word, ascii = utf8.AppendRune(word, unicode.ToLower(r)), false
		case 'A' <= r && r <= 'Z':
			word = append(word, byte(r-'A'+'a'))
		case len(word) > 2 && words[string(word)]:
			return true
		default:
			word = word[:0]
		}
	}
	return len(word) > 2 && words[string(word)] || !ascii && mentionsUnspaced(text)
}

// mentionsUnspaced ignores spaces, as labels are often spread out to fill their cell.
func mentionsUnspaced(text []byte) bool {
	joined := string(bytes.Join(bytes.Fields(text), nil))
	return slices.ContainsFunc(unspaced, func(word string) bool { return strings.Contains(joined, word) })
}
