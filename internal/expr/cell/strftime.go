package cell

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ncruces/go-strftime"

	"mrspec/internal/base/diag"
)

// AppendTime appends t in a format that CheckFormat accepts.
func AppendTime(dst []byte, t time.Time, format string) []byte {
	return strftime.AppendFormat(dst, format, t)
}

// CheckFormat reports a directive that AppendTime does not know, a format that has none, and one that nobody means.
func CheckFormat(format string) error {
	_, err := splitFormat(format)
	return err
}

// piece is a directive of a format, or the text between two.
type piece struct {
	letter   byte // 0 for text
	unpadded bool // as in %-d
	text     string
}

type pieces []piece

var shorthands = strings.NewReplacer("%%", "%%", "%n", "\n", "%t", "\t", "%h", "%b", "%P", "%p", "%:z", "%z",
	"%F", "%Y-%m-%d", "%D", "%m/%d/%y", "%x", "%m/%d/%y", "%v", "%e-%b-%Y", "%T", "%H:%M:%S", "%X", "%H:%M:%S", "%R", "%H:%M",
	"%r", "%I:%M:%S %p", "%c", "%a %b %e %H:%M:%S %Y", "%+", "%a %b %e %H:%M:%S %Z %Y")

// splitFormat checks a format, and returns its pieces with shorthands such as %F spelled out.
func splitFormat(format string) (pieces, error) {
	const known = "aAbBCdefgGHIjklLmMNpQsSuUVwWyYzZ"
	if !strings.Contains(format, "%") {
		return nil, fmt.Errorf(`format %s is not in strftime notation, such as "%%d/%%m/%%Y %%H:%%M"`, diag.Quote(format))
	}
	var all pieces
	for rest := shorthands.Replace(format); rest != ""; {
		text, directive, found := strings.Cut(rest, "%")
		all = all.withText(text)
		if !found {
			break
		}
		if strings.HasPrefix(directive, "%") {
			all, rest = all.withText("%"), directive[1:]
			continue
		}
		directive, unpadded := strings.CutPrefix(directive, "-")
		if directive == "" || strings.IndexByte(known, directive[0]) < 0 {
			return nil, fmt.Errorf("format %s has a %% that starts no strftime directive; the usual ones are %%Y %%m %%d %%H %%M %%S %%b %%z, and %%%% is a percent sign", diag.Quote(format))
		}
		all, rest = append(all, piece{letter: directive[0], unpadded: unpadded}), directive[1:]
	}
	if slip := all.slip(); slip != "" {
		return nil, fmt.Errorf("format %s has %s", diag.Quote(format), slip)
	}
	return all, nil
}

func (p pieces) withText(text string) pieces {
	switch {
	case text == "":
		return p
	case len(p) > 0 && p[len(p)-1].letter == 0:
		p[len(p)-1].text += text
		return p
	default:
		return append(p, piece{text: text})
	}
}

// The directives that give one part of a time.
const (
	yearLetters     = "Yy"
	weekYearLetters = "Gg"
	monthLetters    = "mbB"
	dayLetters      = "de"
	hourLetters     = "HkIl"
	fractionLetters = "fLN"
)

func (p piece) is(letters string) bool { return strings.IndexByte(letters, p.letter) >= 0 }

// has reports whether the format has one of the directives.
func (p pieces) has(letters string) bool {
	return slices.ContainsFunc(p, func(one piece) bool { return one.is(letters) })
}

// joins reports whether one of the first directives and one of the second have only one of the marks between them.
func (p pieces) joins(first, marks, second string) bool {
	for i := 2; i < len(p); i++ {
		if mark := p[i-1].text; p[i-2].is(first) && len(mark) == 1 && strings.Contains(marks, mark) && p[i].is(second) {
			return true
		}
	}
	return false
}

// namesDay reports whether the format gives the day within a calendar year.
func (p pieces) namesDay() bool { return p.has(monthLetters) && p.has(dayLetters) || p.has("j") }

// slip describes directives that go together only by mistake, and says what to write. Most formats have none.
func (p pieces) slip() string {
	switch {
	case p.has("V") && p.has(yearLetters) && !p.has(weekYearLetters) && !p.namesDay():
		return "the ISO week %V with the calendar's year, which is not that week's year around New Year; write %G for the year"
	case p.has(weekYearLetters) && !p.has("V") && !p.has(yearLetters) && p.has(monthLetters+dayLetters+"jUW"):
		return "the year of the ISO week, which is not the calendar's around New Year; write %Y for the year, or %V for the week"
	case p.has("Il") && !p.has("p"):
		return "a 12-hour %I or %l without %p for AM or PM; add it, or use %H"
	case p.has("M") && !p.has(hourLetters+monthLetters+"S") && p.has(yearLetters+dayLetters):
		return "the minute %M without an hour; the month is %m"
	case p.joins(yearLetters, "-/.", "M") || p.joins("M", "-/.", yearLetters) && !p.has(monthLetters):
		return "the minute %M beside the year; the month is %m"
	case p.joins(hourLetters, ":", "m") && !p.has("M"):
		return "the month %m after the hour; the minute is %M"
	case p.joins("M", ":", "s"):
		return "%s, the seconds since 1970, after the minute; the second is %S"
	default:
		return ""
	}
}
