package compile

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"mrspec/internal/base/diag"
	"mrspec/internal/lang/job"
	"mrspec/internal/lang/typecheck"
)

// PlainSpelling returns the name that a header also answers to: cost_eur for "Cost (EUR)".
func PlainSpelling(name string) string {
	words := strings.FieldsFunc(norm.NFC.String(strings.ToLower(name)), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) })
	return strings.Join(words, "_")
}

// answersTo reports whether a name that no column has may mean f.
func (f field) answersTo(ref reference) bool {
	if f.name != ref.name && (f.hidden && !f.spare || PlainSpelling(f.name) != ref.name) {
		return false
	}
	if ref.qualifier != "" {
		return ref.qualifier == f.tag
	}
	return f.spare || !f.qualified && !f.shadowed
}

// findLoosely returns what a name may mean that no column has as it stands: a lookup's column, or a header in its plain spelling.
// Of one table, the column that is spelled just so wins.
func (r *rows) findLoosely(ref reference) []field {
	found := slices.DeleteFunc(slices.Clone(r.fields), func(f field) bool { return !f.answersTo(ref) })
	return slices.DeleteFunc(slices.Clone(found), func(f field) bool {
		return f.name != ref.name && slices.ContainsFunc(found, func(other field) bool { return other.tag == f.tag && other.name == ref.name })
	})
}

// replacedName returns the name of the column that an entry replaces. That is its own,
// unless it uses that name for a header, as {cost_eur: float(cost_eur)} does.
func replacedName(entry job.Column, row *rows) string {
	name := entry.Name.Text
	if found := row.find(reference{name: name}); len(found) == 1 && !found[0].qualified && entry.Expr != nil && typecheck.Mentions(entry.Expr.Text, name) {
		return found[0].name
	}
	return name
}

// respellLets gives each let the name of the column that it replaces.
func respellLets(m *job.Map, row *rows) *job.Map {
	respelled := *m
	respelled.Let = collect(m.Let, func(let job.Column) job.Column {
		if name := replacedName(let, row); !slices.ContainsFunc(m.Let, func(other job.Column) bool { return other.Name.Text == name }) {
			let.Name.Text = name
		}
		return let
	})
	return &respelled
}

// spelled returns f as an expression names it.
func (f field) spelled(withTag bool) string {
	switch {
	case isIdentifier(f.name) && withTag:
		return f.fullName()
	case isIdentifier(f.name):
		return f.name
	case withTag && f.tag != "":
		return f.tag + "[" + diag.Quote(f.name) + "]"
	default:
		return "$env[" + diag.Quote(f.name) + "]"
	}
}

// whyAmbiguous says how to choose among the fields that a name may mean.
func whyAmbiguous(ref reference, found []field) string {
	tagsDiffer := found[0].tag != found[1].tag
	choices := diag.Escape(strings.Join(collect(found, func(f field) string { return f.spelled(tagsDiffer) }), " or "))
	switch {
	case found[0].name != found[1].name:
		return fmt.Sprintf("%s could mean more than one column; write %s", diag.Quote(ref.String()), choices)
	case !tagsDiffer:
		return fmt.Sprintf("more than one column is called %s; give them different names", diag.Quote(ref.String()))
	case found[0].spare:
		return fmt.Sprintf("more than one lookup or side has a column %s; write %s", diag.Quote(ref.name), choices)
	default:
		return fmt.Sprintf("more than one side has a column %s; write %s", diag.Quote(ref.name), choices)
	}
}

func (c *compiler) whyUnknown(in namespace, ref reference) string {
	r, written := in.current(), ref.String()
	if why := r.gone[written]; why != "" {
		return fmt.Sprintf("column %s %s", diag.Quote(written), why)
	}
	for _, name := range slices.Sorted(maps.Keys(r.gone)) {
		if PlainSpelling(name) == written || strings.HasSuffix(name, "."+written) {
			return fmt.Sprintf("column %s %s", diag.Quote(name), r.gone[name])
		}
	}
	return "unknown column " + diag.Quote(written) + c.suggestColumn(in, ref)
}

func (c *compiler) suggestColumn(in namespace, ref reference) string {
	var sameTag, sameName []string
	for _, f := range in.current().fields {
		if f.tag == ref.qualifier && f.tag != "" && (!isMeta(f.name) && f.name != tagColumn || strings.HasPrefix(ref.name, "_")) {
			sameTag = append(sameTag, f.name)
		}
		if f.name == ref.name && f.qualified {
			sameName = append(sameName, f.fullName())
		} else if f.name == ref.name {
			sameName = append(sameName, f.name)
		}
	}
	names := slices.DeleteFunc(in.names(), func(name string) bool {
		name = unqualified(name)
		return (isMeta(name) || name == tagColumn) && !strings.HasPrefix(ref.name, "_")
	})
	flattened := strings.ReplaceAll(ref.String(), ".", "_") // as init names a nested value
	hyphenated := slices.IndexFunc(names, func(name string) bool { return slices.Contains(strings.Split(name, "-"), ref.name) && name != ref.name })
	switch {
	case len(in.find(reference{name: ref.String()})) > 0:
		return fmt.Sprintf("; for a column with a point in its name, write $env[%s]", diag.Quote(ref.String()))
	case ref.qualifier != "" && slices.Contains(names, flattened):
		return fmt.Sprintf("; did you mean %s?", diag.Quote(flattened))
	case len(sameName) > 0:
		return fmt.Sprintf("; did you mean %s?", diag.Quote(sameName[0]))
	case len(sameTag) > 0:
		return suggestName(ref.name, sameTag)
	case c.params[ref.name] != nil:
		return fmt.Sprintf("; did you mean %s?", diag.Quote("params."+ref.name))
	case strings.EqualFold(ref.String(), "null") || ref.String() == "None":
		return "; null is written nil"
	case strings.EqualFold(ref.String(), "true") || strings.EqualFold(ref.String(), "false"):
		return "; write " + strings.ToLower(ref.name) + " in lower case"
	case hyphenated >= 0:
		return fmt.Sprintf("; for a column with a hyphen in its name, write $env[%s]", diag.Quote(names[hyphenated]))
	case ref.String() == levelColumn:
		return "; only a reduce with rollup: true has it"
	}
	return suggestName(ref.name, names)
}

func unqualified(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// suggestName ends a message about an unknown column. It offers a near name only if that cannot be a sibling,
// as c_key is of s_key and q2 of q1: taking such advice would give another answer without a word.
func suggestName(name string, choices []string) string {
	for _, choice := range choices {
		if _, isSlip := diag.Mistyped(name, []string{choice, PlainSpelling(choice), unqualified(choice)}, len("day")); isSlip {
			return fmt.Sprintf("; did you mean %s?", diag.Quote(choice))
		}
	}
	if len(choices) == 0 {
		return ""
	}
	return "; the choices are " + diag.Choices(choices)
}
