package compile

import (
	"unicode/utf8"

	"mrspec/internal/base/diag"
	"mrspec/internal/base/lazy"
	"mrspec/internal/lang/job"
	"mrspec/internal/lang/typecheck"
)

const (
	yearDigits = `(?:19|20)\d\d`
	dayDigits  = `(?:3[01]|[12]\d|0?[1-9])` // which fit a month too
)

var (
	// quotedOrRun matches a string, or else a run of names, numbers and signs without a space in it.
	quotedOrRun = lazy.Pattern(`(?s)"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|` + "`[^`]*`" + `|[\pL\d_.][\pL\d_./*-]*`)
	bareDate    = lazy.Pattern(`^(?:` + yearDigits + `-` + dayDigits + `-` + dayDigits + `|` + yearDigits + `/` + dayDigits + `/` + dayDigits + `|` +
		dayDigits + `-` + dayDigits + `-` + yearDigits + `|` + dayDigits + `/` + dayDigits + `/` + yearDigits + `|` + yearDigits + `-(?:0[1-9]|1[0-2]))$`)
	yearFirst   = lazy.Pattern(`^(\d{4})[-/](\d+)[-/](\d+)$`)
	placeholder = lazy.Pattern(`\$\{([^{}:]+)[^{}]*\}`)
)

// checkSpelling refuses what is valid in an expression and never meant: a date without quotes,
// and a param written as in a path. It reports whether the text is free of those.
func (c *compiler) checkSpelling(text typecheck.Text) bool {
	before := len(c.mistakes)
	for _, span := range quotedOrRun().FindAllStringIndex(text.Source, -1) {
		word := text.Source[span[0]:span[1]]
		pos := func() diag.Pos {
			return text.Pos(utf8.RuneCountInString(text.Source[:span[0]]), utf8.RuneCountInString(word))
		}
		if bareDate().MatchString(word) {
			c.mistakes.Addf(pos(), "%s is arithmetic here; write a date in quotes, as in date(%q), or to calculate put spaces around the signs", word, isoDate(word))
		} else if name, pasted := c.pastedParam(word); pasted {
			c.mistakes.Addf(pos(), `${%[1]s} is filled in only in paths; write params.%[1]s, outside the quotes, or for these very characters "$" + "{%[1]s}"`, diag.Escape(name))
		}
	}
	return len(c.mistakes) == before
}

// isoDate spells a date as date() reads it. Where the order of day and month is unknown, it gives an example.
func isoDate(written string) string {
	parts := yearFirst().FindStringSubmatch(written)
	if parts == nil {
		return "2024-03-05"
	}
	twoDigits := func(digits string) string { return ("0" + digits)[len(digits)-1:] }
	return parts[1] + "-" + twoDigits(parts[2]) + "-" + twoDigits(parts[3])
}

// pastedParam returns the first of the job's params that stands in text as ${name}.
func (c *compiler) pastedParam(text string) (string, bool) {
	for _, match := range placeholder().FindAllStringSubmatch(text, -1) {
		for _, p := range c.job.Params {
			if p.Name.Text == match[1] {
				return match[1], true
			}
		}
	}
	return "", false
}

// checkDefault refuses a default that is built from another param, since it would keep its ${name}.
func (c *compiler) checkDefault(value job.Value) {
	if name, pasted := c.pastedParam(value.Text); pasted {
		c.mistakes.Addf(value.Pos, "${%s} is filled in only in paths, and not in a default; write it in the path itself", diag.Escape(name))
	}
}
