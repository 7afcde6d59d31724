package spec

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"sort"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"mrspec/internal/base/diag"
)

const (
	maxExpandedSize = 2 * maxFileBytes // of a job and its includes: a byte for each node, and the bytes of its text
	maxNesting      = 100
)

// root returns the file's one YAML document, or nil after reporting why there is none.
func (p *parser) root() *yaml.Node {
	if p.tooLong {
		p.fail(p.span(0, 1), "a job file may hold at most %d MiB; keep data in a file of its own, and give its path", maxFileBytes>>20)
		return nil
	}
	documents, err := decode(p.source.Text)
	switch {
	case err != nil:
		p.explainSyntax()
	case len(documents) == 0:
		p.fail(p.span(0, 1), "the job file is empty; mrspec init FILE writes a first job for your data")
	case len(documents) > 1:
		p.failAt(documents[1], "a job file holds one YAML document; remove the --- above this, or move the rest to another file")
	case p.measure(documents[0], documents[0], 0):
		return documents[0]
	}
	return nil
}

func decode(text string) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		if root := document.Content[0]; !isNull(root) {
			documents = append(documents, root)
		}
	}
}

// measure holds a tree to the limits, following aliases, so that no later walk has to.
// A mistake is shown at blamed: the outermost alias that led to the node, or without one the node itself.
func (p *parser) measure(n, blamed *yaml.Node, depth int) bool {
	if blamed.Kind != yaml.AliasNode {
		blamed = n
	}
	n = resolve(n)
	p.size += 1 + len(n.Value)
	if p.size > maxExpandedSize {
		p.failAt(blamed, "the job grows past %d MiB once its aliases and includes are expanded; use fewer of them", maxExpandedSize>>20)
		return false
	}
	if depth > maxNesting {
		p.failAt(blamed, "this is nested more than %d deep, or is an alias inside its own anchor", maxNesting)
		return false
	}
	for _, child := range n.Content {
		if !p.measure(child, blamed, depth+1) {
			return false
		}
	}
	return true
}

// syntaxError returns what yaml.v3 says of some lines, if anything.
func syntaxError(lines []string) string {
	// Without a line above it, a construct on the first line is reported by where its error is, not by where it starts.
	if _, err := decode("\n" + strings.Join(lines, "")); err != nil {
		return err.Error()
	}
	return ""
}

// explainSyntax reports the file's syntax error. yaml.v3 names no line, or the one near which the enclosing
// mapping starts, so the place is found by a search for the shortest start of the file that fails in the same way.
func (p *parser) explainSyntax() {
	lines := strings.SplitAfter(p.source.Text, "\n")
	failure := syntaxError(lines)
	index := sort.Search(len(lines)-1, func(i int) bool { return syntaxError(lines[:i+1]) == failure })
	line := strings.TrimRight(lines[index], " \t\n")
	parts := regexp.MustCompile(`^(\s*)((?:- +)*(?:[^\s"'{\[#][^:]*:[ \t]+)?)(.*)`).FindStringSubmatch(line)
	indent, lead, value := parts[1], parts[2], withoutComment(parts[3])
	problem := regexp.MustCompile(`^yaml: (line \d+: )?`).ReplaceAllString(failure, "")
	lines[index] = indent + lead + singleQuoted(value) + "\n"

	pos := diag.Pos{Source: p.source, Line: index + 1, Column: utf8.RuneCountInString(indent+lead) + 1, Width: utf8.RuneCountInString(value)}
	var hint string
	switch {
	case strings.Contains(problem, "UTF-8") || strings.Contains(problem, "control characters"):
		hint = "save the job file as UTF-8 text"
	case strings.Contains(indent, "\t") && !strings.Contains(problem, "','"):
		hint, pos.Column, pos.Width = "indent with spaces, not tabs", 1, len(indent)
	case strings.HasPrefix(value, "```"):
		hint = "remove the lines of backticks, which belong to Markdown"
	case strings.HasPrefix(line[len(indent):], "\u00a0") || strings.Contains(line, ":\u00a0") || index > 0 && strings.Contains(lines[index-1], ":\u00a0"):
		hint = "a no-break space (U+00A0) on this line or the one above is no space to YAML; type the spaces again"
	case strings.Contains(problem, "escape") || strings.Contains(problem, "hexdecimal"):
		hint = `a backslash starts an escape inside "double quotes", so use 'single quotes'`
	case strings.Contains(problem, "unknown anchor"):
		hint = "*name repeats what &name marks further up; if this is text, quote it"
	case strings.Contains(problem, "end of stream"):
		hint = "close the quote that opens on this line"
	case strings.Contains(problem, "','") || strings.HasPrefix(value, "{") || strings.HasPrefix(value, "["):
		hint = `check the commas and brackets, and inside { } or [ ] quote any text that holds one of , : ? * ! # [ ] { }, as in {size: 'n > 3 ? "big" : "small"'}`
	case lead != "" && syntaxError(lines[:index+1]) == "":
		hint = "quote the whole value: " + diag.Escape(lead) + showQuoted(value)
	default:
		hint = `check that the line is indented like its neighbours, and that a key is followed by ": "`
		pos.Column, pos.Width = len(indent)+1, utf8.RuneCountInString(lead+value)
	}
	p.fail(pos, "YAML cannot read this (%s); %s", diag.Escape(diag.Shorten(problem)), hint)
}

// withoutComment cuts an expression at the first " #" that is outside its brackets and strings.
func withoutComment(text string) string {
	var state nesting
	for i, r := range text {
		if !state.open() && strings.HasPrefix(text[i:], " #") {
			return strings.TrimSpace(text[:i])
		}
		state.add(r)
	}
	return text
}

func singleQuoted(text string) string {
	return fmt.Sprintf("'%s'", strings.ReplaceAll(text, "'", "''"))
}

// showQuoted spells text for a message as a job would quote it.
func showQuoted(text string) string { return diag.Escape(singleQuoted(diag.Shorten(text))) }
