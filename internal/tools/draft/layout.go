package draft

import (
	"cmp"
	"slices"
	"strings"

	"mrspec/internal/io/read/textfile"
	"mrspec/internal/plan"
)

const (
	probeBytes = 32 << 10 // the sample by which one way to read a file is judged against another
	titleRows  = 30       // how far down a header is looked for, if the title above it has several cells
)

const hiveDelimiter = "\x01"

// The input finds the first of these delimiters by itself, if there is a header.
var (
	usualDelimiters = []string{",", ";", "\t", "|"}
	rareDelimiters  = []string{hiveDelimiter, "^", "~", ":"}
)

func (s *sample) hasHeader() bool {
	if s.in.Header == nil {
		return s.format != "text"
	}
	return *s.in.Header
}

// skip returns the rows that the job must skip. Declared columns find their header under any title.
func (s *sample) skip() plan.Skip {
	skip := s.in.Skip
	if s.hasHeader() {
		skip.Top = 0
	}
	return skip
}

// delimiter returns the delimiter, if the job must state it.
func (s *sample) delimiter() string {
	own := map[string]string{"csv": ",", "tsv": "\t", "text": "\t"}[s.format]
	if found := s.hasHeader() && len(s.fields) > 1 && slices.Contains(usualDelimiters, s.in.Delimiter); found || s.in.Delimiter == own {
		return ""
	}
	return s.in.Delimiter
}

// isTable reports whether cutting the lines has worked: at most one row in tolerance is bad,
// and there are more rows than lines above them.
func (s *sample) isTable(tolerance int) bool {
	return len(s.fields) > 1 && s.bad*tolerance <= s.rows+s.bad && (s.rows == 0 || s.rows+1 >= int(s.lines[0])-1 || s.hasTypes())
}

func (s *sample) hasTypes() bool {
	return slices.ContainsFunc(s.fields, func(f *field) bool { return holdsValues(f.cells) })
}

func (r sampler) probe() sampler {
	r.budget = probeBytes
	return r
}

func (r sampler) delimited(in plan.Input, format string) (*sample, error) {
	if in.Delimiter == "" {
		if s := r.probe().bestDelimiter(in, format); s != nil && s.isTable(2) {
			in.Delimiter = s.in.Delimiter
		}
	}
	s, err := r.table(in)
	if err != nil && in.Escape == "" && strings.Contains(err.Error(), textfile.QuoteAdvice) {
		in.Escape, in.Quote = `\`, new(`"`)
		if escaped, failure := r.delimited(in, format); failure == nil && escaped.bad == 0 {
			return escaped, nil
		}
	}
	return s, err
}

// bestDelimiter returns the sample with the most cells in good rows, or nil if no delimiter cuts the file.
func (r sampler) bestDelimiter(in plan.Input, format string) (best *sample) {
	delimiters := slices.Concat(usualDelimiters, rareDelimiters)
	if format == "tsv" {
		delimiters = append([]string{"\t"}, delimiters...)
	}
	in.Skip.HasBottom = true // or a total would fail the very delimiter that shows it
	for _, in.Delimiter = range delimiters {
		s, err := r.table(in)
		if err != nil || len(s.fields) < 2 {
			continue // what is wrong with the file itself shows when it is sampled
		}
		// A rare delimiter is as likely to be text, as the colons of a time are.
		if slices.Contains(rareDelimiters, in.Delimiter) && (best != nil && best.isTable(2) || s.bad > 0 || in.Delimiter == ":" && !s.hasHeader()) {
			continue
		}
		if best == nil || s.beats(best) {
			best = s
		}
	}
	return best
}

// beats prefers fewer bad rows; then a header, and a higher one, since decimal commas cut only the rows under it; and then more columns.
func (s *sample) beats(other *sample) bool {
	good := func(s *sample) int { return 10 * (s.rows + 1) / (s.rows + s.bad + 1) }
	rank := func(s *sample) int {
		if s.hasHeader() {
			return 2
		} else if s.in.Delimiter != "," {
			return 1
		}
		return 0
	}
	higher := 0
	if s.rows > 0 && other.rows > 0 && s.bad+other.bad == 0 {
		higher = cmp.Compare(other.lines[0], s.lines[0])
	}
	return cmp.Or(good(s)-good(other), rank(s)-rank(other), higher, len(s.fields)-len(other.fields)) > 0
}

// unknownText samples a file whose name does not tell its format. What is no table is read as lines.
func (r sampler) unknownText(in plan.Input) (*sample, error) {
	as := func(format string) (*sample, error) {
		in.Format = format
		return r.files(in, nil)
	}
	if in.Delimiter != "" {
		return as("csv")
	}
	in.Format = "jsonl"
	if r.probe().holdsJSON(in) {
		return as("jsonl")
	}
	in.Format = "xml"
	if s, err := r.probe().xml(in, nil); err == nil && s.rows > 0 {
		return as("xml")
	}
	const tolerance = 20
	in.Format = "csv"
	if s := r.probe().bestDelimiter(in, "tsv"); s != nil && s.rows > 0 && s.isTable(tolerance) {
		in.Delimiter = s.in.Delimiter
		switch {
		case in.Delimiter == "\t":
			return as("tsv")
		case in.Delimiter == hiveDelimiter && !s.hasHeader():
			return as("text") // in which a quote is text
		default:
			return as("csv")
		}
	}
	in.Format = "text" // MySQL's, where escaped tabs and line ends have kept it from passing for a table
	if s, err := r.probe().files(in, nil); err == nil && s.in.Escape != "" && len(s.fields) > 1 {
		return as("text")
	}
	in.Format, in.Delimiter = "csv", " " // as R writes a table, with its texts in quotes
	if s, err := r.probe().table(in); err == nil && s.bad == 0 && s.rows > 0 && r.probe().startsWithQuote(in) {
		return as("csv")
	}
	in.Format, in.Delimiter = "whitespace", ""
	if s, err := r.probe().table(in); err == nil && (s.bad == 0 && s.hasTypes() || s.rows > 2 && s.isTable(tolerance)) {
		return as("whitespace")
	}
	in.Header = nil
	return as("lines")
}

func (r sampler) startsWithQuote(in plan.Input) bool {
	in.Format, in.Delimiter, in.Header = "lines", "", nil
	s, err := r.read(in)
	return err == nil && s.rows > 0 && strings.HasPrefix(s.fields[0].cells[0], `"`) && strings.Contains(s.fields[0].cells[0], `" "`)
}
