package spec

import "encoding/json"

// schema is the part of JSON Schema (draft 7) that job files need.
type schema struct {
	Dialect              string            `json:"$schema,omitempty"`
	Title                string            `json:"title,omitempty"`
	Description          string            `json:"description,omitempty"`
	Type                 []string          `json:"type,omitempty"`
	Enum                 []string          `json:"enum,omitempty"`
	Const                int               `json:"const,omitempty"`
	Minimum              *int              `json:"minimum,omitempty"`
	Examples             []string          `json:"examples,omitempty"`
	AnyOf                []schema          `json:"anyOf,omitempty"`
	Items                *schema           `json:"items,omitempty"`
	Required             []string          `json:"required,omitempty"`
	Properties           map[string]schema `json:"properties,omitempty"`
	AdditionalProperties any               `json:"additionalProperties,omitempty"` // false, or a schema
}

func ofType(types ...string) schema  { return schema{Type: types} }
func anyOf(choices ...schema) schema { return schema{AnyOf: choices} }
func arrayOf(item schema) schema     { return schema{Type: []string{"array"}, Items: &item} }
func mappingOf(element schema) schema {
	return schema{Type: []string{"object"}, AdditionalProperties: element}
}

// Schema returns the JSON Schema of a job file, with which editors complete and check it.
func Schema() []byte {
	s := documentShape.schema
	s.Dialect, s.Title = "http://json-schema.org/draft-07/schema#", "mrspec job"
	text, _ := json.MarshalIndent(s, "", "  ") // a schema holds nothing that JSON cannot
	return append(text, '\n')
}
