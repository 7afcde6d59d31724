package spec

import (
	"fmt"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"mrspec/internal/base/diag"
	"mrspec/internal/base/lazy"
	"mrspec/internal/lang/job"
)

var (
	// yamlEscape matches each escape in double quotes, with the digits that other languages would add to \0.
	yamlEscape = lazy.Pattern(`(?s)\\(?:0[0-7]{1,2}|.)`)
	// spelledControl matches a control character as programs and terminals spell it.
	spelledControl = lazy.Pattern(`^(?:\\([0-7]{1,3})|\\(?:x|u00)([0-7][[:xdigit:]])|\^([A-Z]))$`)
)

// escapes returns the escapes with which a scalar is written.
func (p *parser) escapes(n *yaml.Node) []string {
	if styleOf(n) != job.DoubleQuoted {
		return nil
	}
	start := p.skip(p.start(n), func(r rune) bool { return r != '"' }) + 1
	end := start
	for end < len(p.text) && p.text[end] != '"' {
		if p.text[end] == '\\' {
			end++
		}
		end++
	}
	return yamlEscape().FindAllString(string(p.text[min(start, len(p.text)):min(end, len(p.text))]), -1)
}

// escapesAsMeant refuses an escape that YAML reads otherwise than Hive, SQL or a regular expression does.
func (p *parser) escapesAsMeant(n *yaml.Node) bool {
	const keep = "to keep the backslash, use 'single quotes'"
	for _, escape := range p.escapes(n) {
		switch {
		case len(escape) > len(`\0`) && escape[1] == '0':
			code, _ := strconv.ParseUint(escape[1:], 8, 8) // at most 077
			p.failAt(n, `YAML reads %s as a NUL character and then the digits %s; for the character with that octal code, write \x%02x; %s`, escape, escape[2:], code, keep)
		case escape == `\b`:
			p.failAt(n, `in double quotes, YAML reads \b as a backspace; %s; for a backspace, write \x08`, keep)
		case escape == `\N`:
			p.failAt(n, `in double quotes, YAML reads \N as the character U+0085; %s; for that character, write \x85`, keep)
		default:
			continue
		}
		return false
	}
	return true
}

// separator is a text that is looked for in data or put between cells, where nobody means a backslash and a code.
var separator = shape[string]{text.schema, func(p *parser, n *yaml.Node) string {
	written := text.read(p, n)
	if control, spelled := controlSpelledBy(written); spelled {
		p.failAt(n, `%s is the %d characters %s here; for the one character that they stand for, write "%s", in double quotes`,
			p.subject, len(written), diag.Escape(written), control)
	}
	return written
}}

// controlSpelledBy returns YAML's escape for the character that a text names.
func controlSpelledBy(written string) (escape string, found bool) {
	switch strings.ToLower(written) {
	case `\t`, "tab", "<tab>":
		return `\t`, true
	case "space":
		return " ", true
	}
	match := spelledControl().FindStringSubmatch(written)
	if match == nil {
		return "", false
	}
	var code uint64
	switch octal, hex, letter := match[1], match[2], match[3]; {
	case octal != "":
		code, _ = strconv.ParseUint(octal, 8, 16) // the pattern lets only digits through
	case hex != "":
		code, _ = strconv.ParseUint(hex, 16, 8)
	default:
		code = uint64(letter[0]-'A') + 1 // ^A is 1
	}
	return fmt.Sprintf(`\x%02x`, code), true
}

// checkBackslashes refuses a path whose backslashes YAML has turned into control characters, as in "data\new.csv".
func (p *parser) checkBackslashes(n *yaml.Node) {
	for _, escape := range p.escapes(n) {
		if strings.ContainsAny(escape[1:], "0abtnvfreLP_") {
			p.failAt(n, "in double quotes, YAML reads %s as one character; write the path with /, or in 'single quotes'", escape)
			return
		}
	}
}
