package compile

import (
	"slices"
	"strings"

	"mrspec/internal/base/diag"
	"mrspec/internal/lang/job"
	"mrspec/internal/lang/typecheck"
)

// columnList resolves key, value or select. An entry after "*" takes the place of the defaults of its name.
func (c *compiler) columnList(entries []job.Column, in namespace, defaults []field) []field {
	var fields []field
	var starred bool
	for _, entry := range entries {
		if entry.Star {
			earlier := namesOf(fields)
			for _, f := range defaults {
				if !slices.Contains(earlier, f.name) {
					f.listed = false
					fields = append(fields, f)
				}
			}
			starred = true
			continue
		}
		f := c.listedColumn(entry, in)
		if name := replacedName(entry, in.current()); starred && name != entry.Name.Text && !slices.ContainsFunc(in.find(reference{name: f.name}), named(f.name)) {
			f.name = name
		}
		if starred && !slices.ContainsFunc(fields, func(other field) bool { return other.name == f.name && other.listed }) {
			fields = replaceOrAppend(fields, f)
		} else {
			fields = append(fields, f)
		}
	}
	return fields
}

// replaceOrAppend puts f in the place of the first field of its name and drops the others, or else at the end.
func replaceOrAppend(fields []field, f field) []field {
	at := slices.IndexFunc(fields, named(f.name))
	if at < 0 {
		return append(slices.Clip(fields), f)
	}
	return slices.Insert(slices.DeleteFunc(slices.Clone(fields), named(f.name)), at, f)
}

func (c *compiler) listedColumn(entry job.Column, in namespace) field {
	if entry.Expr != nil {
		return c.defined(entry, c.rowScope(in))
	}
	f := c.bareColumn(entry.Name, in)
	return field{name: f.name, tag: f.tag, expr: c.valueOf(f), pos: entry.Name.Pos, listed: true}
}

// defined returns the field of a named expression.
func (c *compiler) defined(entry job.Column, scope *typecheck.Scope) field {
	return field{name: entry.Name.Text, expr: c.expression(entry.Expr, scope), pos: entry.Name.Pos, listed: true}
}

// bareColumn resolves a name that is no expression: it may hold spaces or points, or start with a tag.
func (c *compiler) bareColumn(name job.Name, in namespace) field {
	ref := reference{name: name.Text, pos: name.Pos}
	if len(in.find(ref)) > 0 {
		return c.resolve(in, ref)
	}
	if tag, rest, ok := strings.Cut(name.Text, "."); ok {
		ref.qualifier, ref.name = tag, rest
	}
	if advice := notAName(name.Text); advice != "" && len(in.find(ref)) == 0 && !in.current().open && in.current().gone[name.Text] == "" {
		c.mistakes.Addf(name.Pos, "unknown column %s; %s", diag.Quote(name.Text), advice)
		return field{name: name.Text, expr: invalid()}
	}
	return c.resolve(in, ref)
}

// notAName says what to write for text that looks like something other than a column's name.
func notAName(text string) string {
	switch shown := diag.Escape(diag.Shorten(text)); {
	case strings.HasSuffix(text, ".*"):
		return `"*" takes no tag; name the columns to keep, or list the others under drop`
	case strings.ContainsAny(text, "()[]+*/<>=?"):
		return "an expression needs a name, as in {name: '" + shown + "'}"
	case strings.Contains(text, ","):
		return "for several columns, write a list: [" + shown + "]"
	}
	return ""
}

// withoutRepeats reports and leaves out each visible field whose name an earlier one has.
func (c *compiler) withoutRepeats(fields []field, pos diag.Pos, fix string) []field {
	var kept []field
	first := map[string]int{}
	for _, f := range fields {
		earlier, repeated := first[f.name]
		switch {
		case f.hidden:
			kept = append(kept, f)
		case !repeated:
			first[f.name] = len(kept)
			kept = append(kept, f)
		default:
			at := pos
			if f.listed {
				at = f.pos
			}
			c.mistakes.Addf(at, "two columns are called %s; %s", diag.Quote(f.name), fix)
			kept[earlier].expr = invalid()
		}
	}
	return kept
}
