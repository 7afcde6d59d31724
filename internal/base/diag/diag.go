// Package diag reports mistakes in a job file as a compiler does, and makes users' text safe to show.
package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
)

// Source is a job file's name and text.
type Source struct {
	Name string
	Text string
}

// Pos is a stretch of one line of a job file. Line and Column count characters from 1.
// The zero Pos stands for the command line.
type Pos struct {
	Source       *Source
	Line, Column int
	Width        int
}

func (p Pos) String() string {
	if p.Source == nil {
		return ""
	}
	return fmt.Sprintf("%s:%d:%d", Escape(p.Source.Name), p.Line, p.Column)
}

// Mistake is one thing wrong with a job or its command line.
type Mistake struct {
	Pos     Pos
	Message string
}

// Error gives the place, the message, and the line with carets under the place.
func (m Mistake) Error() string {
	if m.Pos.Source == nil {
		return HidePasswords(m.Message)
	}
	return m.Pos.String() + ": " + HidePasswords(m.Message) + m.Pos.excerpt()
}

func (p Pos) excerpt() string {
	const margin = 80 // characters shown on either side of the place
	lines := strings.SplitN(p.Source.Text, "\n", p.Line+1)
	if p.Line < 1 || p.Line > len(lines) {
		return ""
	}
	line := []rune(strings.ReplaceAll(HidePasswords(strings.TrimSuffix(lines[p.Line-1], "\r")), "\t", " "))
	start := min(max(p.Column-1, 0), len(line))
	end := min(start+min(p.Width, margin), len(line))
	before := Escape(string(line[max(start-margin, 0):start]))
	marked := Escape(string(line[start:end]))
	after := Escape(string(line[end:min(end+margin, len(line))]))
	number := fmt.Sprintf("%4d", p.Line)
	return fmt.Sprintf("\n%s | %s%s%s\n%*s | %*s%s", number, before, marked, after, len(number), "",
		runewidth.StringWidth(before), "", strings.Repeat("^", max(runewidth.StringWidth(marked), 1)))
}

// List collects mistakes, so that all are reported at once. As an error it means exit status 2.
type List []Mistake

// Addf records a mistake.
func (l *List) Addf(pos Pos, format string, args ...any) {
	*l = append(*l, Mistake{pos, fmt.Sprintf(format, args...)})
}

// Errorf returns a List of one mistake.
func Errorf(pos Pos, format string, args ...any) error {
	return List{{pos, fmt.Sprintf(format, args...)}}
}

// Err returns the mistakes in file order and each once, or nil if there are none.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	sorted := slices.Clone(l)
	slices.SortStableFunc(sorted, func(a, b Mistake) int {
		return cmp.Or(cmp.Compare(a.Pos.file(), b.Pos.file()), a.Pos.Line-b.Pos.Line, a.Pos.Column-b.Pos.Column)
	})
	seen := map[Mistake]bool{} // a YAML anchor repeats its mistakes at every use
	return slices.DeleteFunc(sorted, func(m Mistake) bool {
		repeated := seen[m]
		seen[m] = true
		return repeated
	})
}

func (p Pos) file() string {
	if p.Source == nil {
		return ""
	}
	return p.Source.Name
}

func (l List) Error() string {
	const most = 100
	var messages []string
	for _, m := range l[:min(len(l), most)] {
		messages = append(messages, m.Error())
	}
	if len(l) > most {
		messages = append(messages, fmt.Sprintf("and %d more mistakes", len(l)-most))
	}
	return strings.Join(messages, "\n")
}
