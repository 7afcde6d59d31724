package input

// jsonLinesFormat is the entry of JSON with a record on each line.
var jsonLinesFormat = &format{
	name: "jsonl", extensions: []string{".jsonl", ".ndjson"},
	reader: &formatReader{
		options: []string{"at", "skip", "encoding", "comment"}, keepsEmpty: true,
		check: checkJSON, survey: surveyJSON, open: openJSONLines,
	},
}

// jsonFormat is the entry of JSON with its records in an array.
var jsonFormat = &format{
	name: "json", extensions: []string{".json"},
	reader: &formatReader{
		options: []string{"at", "skip", "encoding"}, keepsEmpty: true, freeForm: true,
		check: checkJSON, survey: surveyJSON, open: openJSON,
	},
}
