package jsonrows

import (
	"io"

	"mrspec/internal/io/format"
)

// Lines is the entry of JSON with a record on each line.
var Lines = &format.Format{
	Name: "jsonl", Extensions: []string{".jsonl", ".ndjson"},
	Reader: &format.Reader{
		Options: []string{"at", "skip", "encoding", "comment", "optional"}, KeepsEmpty: true, StoresNumbers: true, Remembers: true,
		Check: checkJSON, Survey: surveyJSON, Open: watchingStreams(openJSONLines),
	},
	Writer: &format.Writer{
		Encoder: func(l *format.Layout) format.Encoding { return format.Encoding{Append: NewLineEncoder(l.Names).Append} },
		Open:    func(w io.Writer, _ *format.Layout) (io.WriteCloser, error) { return format.StartWith(w, nil) },
	},
}

// Array is the entry of JSON with its records in an array.
var Array = &format.Format{
	Name: "json", Extensions: []string{".json"},
	Reader: &format.Reader{
		Options: []string{"at", "skip", "encoding", "optional"}, KeepsEmpty: true, StoresNumbers: true, FreeForm: true, Remembers: true,
		Check: checkJSON, Survey: surveyJSON, Open: watchingStreams(openJSON),
	},
	Writer: &format.Writer{
		Encoder: func(l *format.Layout) format.Encoding {
			return format.Encoding{Append: NewElementEncoder(l.Names).Append}
		},
		Open: func(w io.Writer, _ *format.Layout) (io.WriteCloser, error) { return NewArrayWriter(w), nil },
	},
}
