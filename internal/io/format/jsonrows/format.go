package jsonrows

import "mrspec/internal/io/format"

// Lines is the entry of JSON with a record on each line.
var Lines = &format.Format{
	Name: "jsonl", Extensions: []string{".jsonl", ".ndjson"},
	Reader: &format.Reader{
		Options: []string{"at", "skip", "encoding", "comment"}, KeepsEmpty: true,
		Check: checkJSON, Survey: surveyJSON, Open: openJSONLines,
	},
}

// Array is the entry of JSON with its records in an array.
var Array = &format.Format{
	Name: "json", Extensions: []string{".json"},
	Reader: &format.Reader{
		Options: []string{"at", "skip", "encoding"}, KeepsEmpty: true, FreeForm: true,
		Check: checkJSON, Survey: surveyJSON, Open: openJSON,
	},
}
