package adhoc

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"mrspec/internal/base/diag"
	"mrspec/internal/lang/compile"
	"mrspec/internal/tools/draft"
	"mrspec/internal/tools/runner"
	"mrspec/spec"
)

// Query is one step, as flags spell it. But for Where, an entry may be several with commas between them.
type Query struct {
	Where, Key, Aggregate, Select, Sort []string
	Limit                               *uint64
}

// Job is the job that answers a query.
type Job struct {
	Program *runner.Program

	input draft.Input
	text  strings.Builder
	lines map[int]flagLine // by number
}

// Query writes the job for a query, and compiles it. Its mistakes have their places in the flags.
// Only a query that could miss a column of later rows waits for a search through all of them.
func (f *Files) Query(ctx context.Context, q Query, options runner.CompileOptions) (*Job, error) {
	f.Known.Thorough = q.showsAll() || len(f.Known.Types) > 0
	j, err := f.query(ctx, q, options)
	if err != nil && !f.Known.Thorough && strings.Contains(err.Error(), "unknown column") {
		f.Known.Thorough = true
		j, err = f.query(ctx, q, options)
	}
	if j != nil {
		f.tellGuesses(j.input, q.used(j.input.Columns))
	}
	return j, err
}

// showsAll reports whether the result has every column, and is more than a glance at the first rows.
func (q Query) showsAll() bool {
	isGlance := q.Limit != nil && len(q.Where)+len(q.Key)+len(q.Sort) == 0
	return !isGlance && q.selectsAll()
}

func (q Query) selectsAll() bool {
	return len(q.Aggregate) == 0 && (len(q.Select) == 0 || slices.Contains(split(q.Select, nil), "*"))
}

// used returns the columns that the query shows, or whose words are in its flags.
func (q Query) used(columns []string) []string {
	if q.selectsAll() {
		return columns
	}
	plain := func(text string) string {
		return "_" + compile.PlainSpelling(text) + "_"
	}
	flags := plain(strings.Join(slices.Concat(q.Where, q.Key, q.Aggregate, q.Select, q.Sort), " "))
	return slices.DeleteFunc(slices.Clone(columns), func(name string) bool { return !strings.Contains(flags, plain(name)) })
}

// query also returns a job that does not compile.
func (f *Files) query(ctx context.Context, q Query, options runner.CompileOptions) (*Job, error) {
	inputs, err := f.draft(ctx)
	if err != nil {
		return nil, err
	}
	if len(inputs) > 1 {
		return nil, diag.Errorf(diag.Pos{}, "a query reads one table, but these files have different columns or layouts, and make %s; pick one with --from, or see mrspec init for a job that combines them",
			diag.Choices(namesOf(inputs)))
	}
	if err := q.check(inputs[0].Columns); err != nil {
		return nil, err
	}
	j := &Job{input: inputs[0], lines: map[int]flagLine{}}
	j.text.WriteString(jobStart(inputs[0]))
	j.step(inputs[0], q)
	parsed, err := spec.Parse(jobName, []byte(j.Text()))
	if parsed != nil {
		j.Program, err = f.compile(ctx, parsed, options)
	}
	return j, placed(err, j.lines)
}

// check finds the mistakes that the job would explain in terms of its YAML.
func (q Query) check(columns []string) error {
	for _, list := range []struct {
		flag    string
		entries []string
	}{
		{"--where", q.Where}, {"--key", split(q.Key, columns)}, {"--aggregate", split(q.Aggregate, nil)},
		{"--select", split(q.Select, columns)}, {"--sort", split(q.Sort, columns)},
	} {
		if slices.ContainsFunc(list.entries, func(text string) bool { return strings.TrimSpace(text) == "" }) {
			return diag.Errorf(diag.Pos{}, "%s has an empty entry; look for a stray comma, or a shell variable that is not set", list.flag)
		}
	}
	for _, ordering := range split(q.Sort, columns) {
		if name := strings.TrimSuffix(strings.TrimSuffix(ordering, " desc"), " asc"); isNumber(name) && !slices.Contains(columns, name) {
			return diag.Errorf(diag.Pos{}, "--sort takes a column's name or an expression, not a position such as %s", name)
		}
	}
	return nil
}

func isNumber(text string) bool {
	return regexp.MustCompile(`^-?\d+(\.\d+)?([eE][-+]?\d+)?$`).MatchString(text)
}

// Text returns the job as a file would hold it.
func (j *Job) Text() string { return j.text.String() }

func (j *Job) line(depth int, text string) {
	j.text.WriteString(strings.Repeat("  ", depth) + text + "\n")
}

// flagLine ends a line with an expression, which YAML must leave as it is.
func (j *Job) flagLine(depth int, start, flag, value string) {
	spelled, before := value, 2*depth+utf8.RuneCountInString(start)
	switch {
	case strings.ContainsFunc(value, func(c rune) bool { return !strconv.IsGraphic(c) }): // YAML's escapes include Go's
		spelled, before = strconv.QuoteToGraphic(value), before+1
	case !isPlain(value) && (!isNumber(value) || start == "- "): // in a list, digits are a column's name
		spelled, before = "'"+strings.ReplaceAll(value, "'", "''")+"'", before+1
	}
	j.lines[strings.Count(j.Text(), "\n")+1] = flagLine{flag, value, before}
	j.line(depth, start+spelled)
}

func isPlain(value string) bool {
	first, _ := utf8.DecodeRuneInString(value)
	return unicode.IsLetter(first) && !strings.ContainsAny(value, ":#'\t") && value == strings.TrimSpace(value) && !strings.EqualFold(value, "null")
}

func (j *Job) step(in draft.Input, q Query) {
	key, aggregates, selected := entries(q.Key, in.Columns), entries(q.Aggregate, nil), entries(q.Select, in.Columns)
	available := in.Columns
	if len(aggregates) > 0 {
		available = nil
	}
	for _, e := range slices.Concat(key, aggregates) {
		available = append(slices.Clip(available), e.nameAmong(in.Columns))
	}
	orderings := orderings(q.Sort, available, selected)
	hidden := sortedOnly(orderings, available, selected)
	for _, name := range hidden {
		selected = append(selected, entry{name: name})
	}

	j.line(1, stepName(in)+":")
	j.line(2, "map:")
	j.line(3, "from: "+draft.Scalar(in.Name))
	if len(q.Where) == 1 {
		j.flagLine(3, "where: ", "--where", q.Where[0])
	} else if len(q.Where) > 1 {
		j.flagLine(3, "where: ", "--where", "("+strings.Join(q.Where, ") && (")+")")
	}
	j.columns("key", "--key", key)
	if len(key)+len(aggregates) == 0 {
		j.columns("value", "--select", selected)
	} else if len(aggregates)+len(selected) > 0 {
		j.line(2, "reduce:")
		j.aggregates(aggregates)
		j.columns("select", "--select", selected)
	}
	if len(orderings) > 0 {
		j.line(2, "sort:")
	}
	for _, ordering := range orderings {
		j.flagLine(3, "- ", "--sort", ordering)
	}
	if q.Limit != nil {
		j.line(2, fmt.Sprint("limit: ", *q.Limit))
	}
	if len(hidden) > 0 {
		j.line(2, "drop:")
	}
	for _, name := range hidden {
		j.line(3, "- "+draft.Scalar(name))
	}
}

func (j *Job) columns(key, flag string, columns []entry) {
	if len(columns) > 0 {
		j.line(3, key+":")
	}
	for _, e := range columns {
		if e.expr == "" {
			j.flagLine(4, "- ", flag, e.name)
		} else {
			j.flagLine(4, "- "+draft.Scalar(e.name)+": ", flag, e.expr)
		}
	}
}

func (j *Job) aggregates(aggregates []entry) {
	if len(aggregates) > 0 {
		j.line(3, "aggregate:")
	}
	for _, e := range aggregates {
		if e.expr == "" {
			e.expr = e.name
		}
		j.flagLine(4, draft.Scalar(e.name)+": ", "--aggregate", e.expr)
	}
}

// entry is a column's name, with an expression unless the rows have it already.
type entry struct{ name, expr string }

// nameAmong returns the name that the entry has in the result. A column that is picked by its plain spelling keeps its own.
func (e entry) nameAmong(columns []string) string {
	i := slices.IndexFunc(columns, func(name string) bool { return compile.PlainSpelling(name) == e.name })
	if i < 0 || e.expr != "" || slices.Contains(columns, e.name) {
		return e.name
	}
	return columns[i]
}

// entries reads NAME, NAME=EXPRESSION, and an expression that is named for its words, as sum(n) is sum_n.
func entries(flags, columns []string) []entry {
	assignment := regexp.MustCompile(`(?s)^([^=!<>"'()]*[^=!<>"'()\s])\s*=\s*([^=\s].*)$`)
	var all []entry
	for _, text := range split(flags, columns) {
		named, isName := assignment.FindStringSubmatch(text), !strings.ContainsFunc(text, func(c rune) bool { return !inWord(c) && c != ' ' })
		quoted := slices.IndexFunc(columns, func(name string) bool { return text == fmt.Sprintf("$env[%q]", name) })
		switch {
		case quoted >= 0 && !strings.ContainsFunc(columns[quoted], func(c rune) bool { return !inWord(c) }): // its words are its own name
			all = append(all, entry{name: columns[quoted]})
		case slices.Contains(columns, text) || isName || text == "*":
			all = append(all, entry{name: text})
		case named != nil:
			all = append(all, entry{named[1], named[2]})
		default:
			all = append(all, entry{freeName(strings.Join(words(strings.ReplaceAll(text, "$env", "")), "_"), all, columns), text})
		}
	}
	return all
}

// freeName numbers a name that an earlier entry has, as a*b and a/b have the same words, or that would hide a column, as -a would.
func freeName(name string, earlier []entry, columns []string) string {
	free := name
	for n := 2; slices.Contains(columns, free) || slices.ContainsFunc(earlier, func(e entry) bool { return e.name == free }); n++ {
		free = fmt.Sprintf("%s_%d", name, n)
	}
	return free
}

func inWord(c rune) bool { return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) }

func words(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return !inWord(c) })
}

// split cuts flags at the commas outside brackets and quotes, unless a flag is the name of a column.
func split(flags, columns []string) []string {
	var parts []string
	for _, flag := range flags {
		start, depth, quote, escaped := 0, 0, rune(0), false
		for i, c := range flag {
			switch {
			case escaped:
				escaped = false
			case quote != 0:
				escaped = c == '\\' && quote != '`'
				if c == quote {
					quote = 0
				}
			case strings.ContainsRune("\"'`", c):
				quote = c
			case strings.ContainsRune("([{", c):
				depth++
			case strings.ContainsRune(")]}", c):
				depth--
			case c == ',' && depth == 0 && !slices.Contains(columns, flag):
				parts, start = append(parts, strings.TrimSpace(flag[start:i])), i+1
			}
		}
		parts = append(parts, strings.TrimSpace(flag[start:]))
	}
	return parts
}

// orderings spells the names that are no identifiers as an expression must.
func orderings(flags, available []string, selected []entry) []string {
	for _, e := range selected {
		available = append(slices.Clip(available), e.name)
	}
	all := split(flags, available)
	for i, text := range all {
		for _, direction := range []string{"", " desc", " asc"} {
			name, cut := strings.CutSuffix(text, direction)
			first, _ := utf8.DecodeRuneInString(name)
			if cut && slices.Contains(available, name) && (unicode.IsDigit(first) || !slices.Equal(words(name), []string{name})) {
				all[i] = fmt.Sprintf("$env[%q]%s", name, direction)
			}
		}
	}
	return all
}

// sortedOnly returns the columns that a sort may need, although they are not selected.
func sortedOnly(orderings, available []string, selected []entry) (hidden []string) {
	shown := map[string]bool{}
	for _, e := range selected {
		shown[e.nameAmong(available)] = true
	}
	if len(selected) == 0 || shown["*"] {
		return nil
	}
	text := strings.Join(orderings, " ")
	for _, name := range available {
		used := slices.Contains(words(text), name) || slices.Contains(words(text), compile.PlainSpelling(name)) ||
			strings.Contains(text, fmt.Sprintf("$env[%q]", name))
		if used && !shown[name] && !slices.Contains(hidden, name) {
			hidden = append(hidden, name)
		}
	}
	return hidden
}
