package draft

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"mrspec/internal/base/column"
	"mrspec/internal/base/diag"
	"mrspec/internal/base/lazy"
	"mrspec/internal/plan"
)

// longestKey is well below the 1,024 characters that YAML allows a key without a question mark.
const longestKey = 500

// writer builds the job's text, which YAML libraries cannot comment and lay out as people do.
type writer struct{ strings.Builder }

func (w *writer) line(depth int, format string, args ...any) {
	w.WriteString(strings.Repeat("  ", depth))
	fmt.Fprintf(w, format+"\n", args...)
}

func (w *writer) option(key, value string) {
	if value != "" {
		w.line(2, "%s: %s", key, scalar(value))
	}
}

func jobText(inputs []*sample) string {
	taken := map[string]bool{"params": true}
	w := &writer{}
	w.line(0, "# Paths are relative to the job file: save it in the folder where mrspec init ran.")
	w.line(0, "version: 1\n\ninputs:")
	for _, s := range inputs {
		s.in.Name = claim(s.in.Name, taken)
		w.input(s)
	}
	w.line(0, "\nsteps:")
	shown := len(inputs) - 1
	for inputs[shown].isSideTable && shown > 0 {
		shown--
	}
	for i, s := range slices.Concat(inputs[:shown], inputs[shown+1:], inputs[shown:shown+1]) {
		w.step(claim(s.in.Name+"_rows", taken), s, i == len(inputs)-1)
	}
	w.line(0, "\n# Without outputs, the last step goes to standard output.")
	w.line(0, "# outputs:\n#   result: {path: out/result.csv}")
	if key := inputs[shown].exampleKey(); key != "" {
		w.line(0, "#   report: {path: out/report.html, chart: {type: bar, x: %s}} # or .xlsx", key)
	}
	return w.String()
}

func (w *writer) input(s *sample) {
	in := s.in
	w.line(1, "%s:", scalar(in.Name))
	if in.Database != nil {
		w.databaseInput(s)
		return
	}
	if len(in.Paths) == 1 {
		w.option("path", literalPath(in.Paths[0].Text))
	} else {
		w.line(2, "path:")
		for _, p := range in.Paths {
			w.line(3, "- %s", scalar(literalPath(p.Text)))
		}
	}
	w.option("format", in.Format)
	w.option("encoding", in.Encoding)
	w.option("delimiter", s.delimiter())
	if in.Quote != nil {
		w.line(2, "quote: %s", scalar(*in.Quote))
	}
	if in.Escape != "" {
		w.line(2, "escape: '%s'", in.Escape)
	}
	if in.Trim != nil {
		w.line(2, "trim: true # drops the spaces around cells")
	}
	if in.Pad {
		w.line(2, "pad: true # some rows are short, and get nulls for their last cells")
	}
	w.option("sheet", in.Sheet)
	if in.SheetNumber > 0 {
		w.line(2, "sheet: %d", in.SheetNumber)
	}
	w.option("at", in.At)
	w.skip(s.skip(), s.bottomReason())
	if !s.hasHeader() {
		w.line(2, "header: false # the fields go by their order, so rename them as you like")
	}
	w.option("decimal_mark", in.DecimalMark)
	w.nulls(in.Nulls)
	if s.bad > 0 {
		w.line(2, "# The sample has %s, the first at %s", english.Plural(s.bad, "bad row", ""), diag.Escape(s.firstBad.Error()))
		w.line(2, "# A run stops there. Mend the file, or see on_error in the manual to drop such rows.")
	}
	for _, note := range s.notes {
		w.line(2, "# %s", diag.Escape(note))
	}
	if s.format == "lines" {
		w.line(2, "# Each row has one column, line. To cut it into more, see the formats regex and fixed.")
		return
	}
	w.fields(s)
}

func (w *writer) nulls(texts []string) {
	var quoted []string
	for _, text := range texts {
		quoted = append(quoted, strconv.Quote(text))
	}
	if len(quoted) > 0 {
		w.line(2, "nulls: [%s]", strings.Join(quoted, ", "))
	}
}

// fields leaves a column with two readings undeclared where it can, since declaring a string would let it be ordered as text.
func (w *writer) fields(s *sample) {
	isDoubted := func(f *field) bool { return f.doubted }
	sure := slices.DeleteFunc(slices.Clone(s.fields), isDoubted)
	// Without a header, or beside a greedy field, fields go by their order.
	byName := s.hasHeader() && !s.hasPaths() && s.format != "whitespace"
	leavesOut := byName && len(sure) > 0 && len(sure) < len(s.fields)
	if leavesOut {
		w.line(2, "rest: true # keeps the columns that have no type yet")
	}
	w.line(2, "fields: # %s", s.extent())
	for _, f := range s.fields {
		if leavesOut && f.doubted {
			w.line(3, "# %s: %s", scalar(f.Column.Name), f.note)
		} else {
			w.field(f)
		}
	}
}

func (s *sample) extent() string {
	rows := humanize.Comma(int64(s.rows)) + " " + english.PluralWord(s.rows, "row", "")
	if s.whole {
		return "as seen in the input's " + rows
	}
	return "as seen in a sample of " + rows + "; a later row that does not fit is a bad row"
}

func (w *writer) field(f *field) {
	text := declarable(f.Column.Type).String()
	keys := []string{"type: " + text}
	for _, option := range [][2]string{{"at", f.At}, {"unit", f.Unit}, {"format", f.Format}} {
		if option[1] != "" {
			keys = append(keys, option[0]+": "+scalar(option[1]))
		}
	}
	if f.Round {
		keys = append(keys, "round: true")
	}
	if f.Optional {
		keys = append(keys, "optional: true")
	}
	if f.Greedy {
		keys = append(keys, "greedy: true")
	}
	if len(keys) > 1 {
		text = "{" + strings.Join(keys, ", ") + "}"
	}
	if f.note != "" {
		text += " # " + f.note
	}
	if name := scalar(f.Column.Name); len(name) > longestKey {
		w.line(3, "? %s", name)
		w.line(3, ": %s", text)
	} else {
		w.line(3, "%s: %s", name, text)
	}
}

// declarable makes strings of values that the sample has none of.
func declarable(t column.Type) column.Type {
	switch t.Kind {
	case column.Null:
		return column.StringType
	case column.List:
		return column.ListOf(declarable(t.Elem()))
	default:
		return t
	}
}

// step passes an input on. The last one shows, in comments, how to go on from there.
func (w *writer) step(name string, s *sample, last bool) {
	w.line(1, "%s:", scalar(name))
	w.line(2, "map:")
	w.line(3, "from: %s", scalar(s.in.Name))
	if !last {
		return
	}
	if key := s.exampleKey(); key != "" {
		w.line(3, "# key: %s", key)
	}
	w.line(2, "# reduce:\n    #   aggregate:\n    #     row_count: count()")
	w.line(2, "# sort: row_count desc")
}

// exampleKey spells a column to group by, of text if there is one, or returns "".
func (s *sample) exampleKey() string {
	usable := slices.DeleteFunc(slices.Clone(s.fields), func(f *field) bool {
		return f.Column.Type.Kind == column.List || !plainScalar().MatchString(f.Column.Name)
	})
	if len(usable) == 0 {
		return ""
	}
	return scalar(usable[max(slices.IndexFunc(usable, (*field).isText), 0)].Column.Name)
}

var (
	plainScalar = lazy.Pattern(`^(\.{0,2}/|[\pL_])([\pL\pN_./ -]*[\pL\pN_./])?$`)
	notWord     = lazy.Pattern(`[^\pL\pN_]+`)
)

// scalar spells text for YAML, whose escapes include Go's.
func scalar(text string) string {
	if !plainScalar().MatchString(text) || slices.Contains([]string{"true", "false", "null", "yes", "no", "on", "off"}, strings.ToLower(text)) {
		return strconv.Quote(text)
	}
	return text
}

// literalPath keeps ${ in a path from naming a param, by a glob that matches just that path.
func literalPath(text string) string {
	text = filepath.ToSlash(text)
	if !strings.Contains(text, "${") {
		return text
	}
	return strings.NewReplacer("{", "[{]", "}", "[}]", "[", "[[]", "*", "[*]", "?", "[?]", `\`, `\\`).Replace(text)
}

// baseName makes a name for an input of the last part of its path that has a letter before any extension.
func baseName(text string) string {
	var name string
	for text = filepath.ToSlash(text); name == "" && text != path.Dir(text); text = path.Dir(text) {
		stem, _, _ := strings.Cut(path.Base(text), ".")
		name = wordIn(stem)
	}
	return cmp.Or(name, "data")
}

// wordIn makes a name of a text, from its first letter on.
func wordIn(text string) string {
	const longest = 40
	runes := []rune(strings.Trim(strings.TrimLeft(notWord().ReplaceAllString(text, "_"), "_0123456789"), "_"))
	return string(runes[:min(len(runes), longest)])
}

// claim takes a name, with a number if it is taken already.
func claim(name string, taken map[string]bool) string {
	free := name
	for n := 2; taken[free]; n++ {
		free = name + "_" + strconv.Itoa(n)
	}
	taken[free] = true
	return free
}

// bottomReason ends a sentence about the rows that are dropped at the bottom.
func (s *sample) bottomReason() string {
	if s.endsInNotes {
		return "taken for notes"
	}
	return "from the row that adds up the others"
}

func (w *writer) skip(s plan.Skip, bottomReason string) {
	const title = "taken for a title; check that no data is among these lines"
	if s.UnderHeader == 0 && s.Bottom == 0 {
		if s.Top > 0 {
			w.line(2, "skip: %d # %s", s.Top, title)
		}
		return
	}
	w.line(2, "skip:")
	if s.Top > 0 {
		w.line(3, "top: %d # %s", s.Top, title)
	}
	if s.UnderHeader > 0 {
		w.line(3, "under_header: %d # a part of the header", s.UnderHeader)
	}
	if s.Bottom > 0 {
		w.line(3, "bottom: %d # %s", s.Bottom, bottomReason)
	}
}
