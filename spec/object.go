package spec

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"mrspec/internal/base/diag"
	"mrspec/internal/lang/job"
)

// object is a mapping with fixed keys that fills a T. Its keys serve both the parser and the JSON Schema.
type object[T any] struct {
	what     string // such as "a step"
	keys     []key[T]
	required []string
	// nested lists, for some of the keys, those that go under it, to tell a user who put one a level too high.
	nested map[string][]string
	// sql says what to write in place of SQL's clauses, which are spelled without spaces.
	sql map[string]string
	// order, if set, is where to list the keys as they are written.
	order func(*T) *job.Keys
	// finish sets defaults, and checks the rules between keys.
	finish func(p *parser, t *T, has written)
}

// written holds the place of each key that a mapping has, and under "" the mapping's own.
type written map[string]diag.Pos

func (w written) key(name string) bool { return w[name].Source != nil }

type key[T any] struct {
	name   string
	schema schema
	read   func(*parser, *yaml.Node, *T)
}

// field gives a key whose value goes to one place in a T.
func field[T, V any](name string, value shape[V], place func(*T) *V, doc string) key[T] {
	return setter(name, value, func(t *T, v V) { *place(t) = v }, doc)
}

func setter[T, V any](name string, value shape[V], set func(*T, V), doc string) key[T] {
	value.schema.Description = doc
	return key[T]{name, value.schema, func(p *parser, n *yaml.Node, t *T) { set(t, value.read(p, n)) }}
}

func (o object[T]) names() []string {
	names := make([]string, len(o.keys))
	for i, k := range o.keys {
		names[i] = k.name
	}
	return names
}

func (o object[T]) shape() shape[T] {
	s := ofType("object")
	s.Properties, s.Required, s.AdditionalProperties = map[string]schema{}, o.required, false
	for _, k := range o.keys {
		s.Properties[k.name] = k.schema
	}
	return shape[T]{s, o.read}
}

func (o object[T]) read(p *parser, n *yaml.Node) (t T) {
	names := o.names()
	if !p.isMapping(n, "a mapping with keys among "+strings.Join(names, ", ")) {
		return t
	}
	has, misspelled := written{"": p.pos(n)}, false
	for key, value := range p.entries(n) {
		if i := slices.Index(names, key.Text); i >= 0 {
			has[key.Text] = key.Pos
			o.keys[i].read(p, value, &t)
			if o.order != nil {
				*o.order(&t) = append(*o.order(&t), key)
			}
		} else {
			misspelled = true
			p.fail(key.Pos, "unknown key %s in %s%s", diag.Quote(key.Text), o.what, o.advise(key.Text))
		}
	}
	if misspelled { // a key that seems to be missing is probably that one
		return t
	}
	for _, required := range o.required {
		if !has.key(required) {
			p.failAt(n, "%s needs %q", o.what, required)
		}
	}
	if o.finish != nil {
		o.finish(p, &t, has)
	}
	return t
}

func (o object[T]) advise(unknown string) string {
	advice := "; it belongs under "
	homes := ""
	for _, k := range o.keys {
		if slices.Contains(o.nested[k.name], unknown) {
			homes, advice = homes+advice+k.name, " or "
		}
	}
	if homes != "" {
		return homes
	}
	if instead := o.sql[strings.ToLower(strings.NewReplacer("_", "", " ", "").Replace(unknown))]; instead != "" {
		return "; " + instead
	}
	// A message cuts a list of the user's names short, but the key that is sought may be the last.
	return strings.Replace(diag.Suggest(unknown, o.names()), diag.Choices(o.names()), strings.Join(o.names(), ", "), 1)
}

// needs reports each of the keys that is written although what it depends on is not.
func (p *parser) needs(has written, met bool, what string, keys ...string) {
	for _, key := range keys {
		if has.key(key) && !met {
			p.fail(has[key], "%q needs %s", key, what)
		}
	}
}

// exclusive reports all but the first of the keys that are written.
func (p *parser) exclusive(has written, advice string, keys ...string) {
	keys = slices.DeleteFunc(keys, func(key string) bool { return !has.key(key) })
	for i := 1; i < len(keys); i++ {
		p.fail(has[keys[i]], "%q cannot go together with %q; %s", keys[i], keys[0], advice)
	}
}

// noted returns keys that also add their names to a list, unless they only turn an option off.
func noted[T any](keys []key[T], list func(*T) *[]string) []key[T] {
	keys = slices.Clone(keys)
	for i, k := range keys {
		keys[i].read = func(p *parser, n *yaml.Node, t *T) {
			k.read(p, n, t)
			if off := n.Value == "0" || strings.EqualFold(n.Value, "false"); !off {
				*list(t) = append(*list(t), k.name)
			}
		}
	}
	return keys
}
