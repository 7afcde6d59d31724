package lsp

import (
	"encoding/json"
	"slices"
	"sync"

	"mrspec/spec"
)

// schema is the part of the job file's JSON Schema that says what may be written where.
type schema struct {
	Description          string
	Type, Enum, Examples []string
	AnyOf                []*schema
	Items                *schema
	Properties           map[string]*schema
	AdditionalProperties *schema
}

// UnmarshalJSON reads the schema false, which allows nothing, as an empty one.
func (s *schema) UnmarshalJSON(text []byte) error {
	type members schema
	if string(text) == "false" {
		return nil
	}
	return json.Unmarshal(text, (*members)(s))
}

var jobSchema = sync.OnceValue(func() *schema {
	s := &schema{}
	if err := json.Unmarshal(spec.Schema(), s); err != nil {
		panic(err)
	}
	return s
})

// forms returns s and its alternatives.
func (s *schema) forms() []*schema {
	if s == nil {
		return nil
	}
	forms := []*schema{s}
	for _, other := range s.AnyOf {
		forms = append(forms, other.forms()...)
	}
	return forms
}

// formsOf returns the forms that a node's value may have.
func formsOf(n *node) (forms []*schema) {
	if n.parent == nil {
		return jobSchema().forms()
	}
	outer := formsOf(n.parent)
	if n.kind == word {
		return outer
	}
	for _, s := range outer {
		switch {
		case n.kind == item:
			forms = append(forms, s.Items.forms()...)
		case s.Properties[n.name] != nil:
			forms = append(forms, s.Properties[n.name].forms()...)
		default:
			forms = append(forms, s.AdditionalProperties.forms()...)
		}
	}
	return forms
}

// keyword returns an entry's name if that is one of the language's, and "" if it is the user's own.
func keyword(n *node) string {
	if slices.ContainsFunc(formsOf(n.parent), func(s *schema) bool { return s.Properties[n.name] != nil }) {
		return n.name
	}
	return ""
}
