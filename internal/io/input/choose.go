package input

import (
	"fmt"
	"path"
	"strings"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/database"
	"mrspec/internal/io/format"
	"mrspec/internal/io/format/csv"
	"mrspec/internal/io/formats"
	"mrspec/internal/io/read/codec"
	"mrspec/internal/io/read/textfile"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// formatOf returns the format that a file of this name is read in.
func formatOf(in *plan.Input, name string) (*format.Format, error) {
	f, err := storedFormat(in, name)
	if err == nil && f.Reader.Binary && in.Content != nil {
		return csv.CSV, nil
	}
	return f, err
}

// plainName returns a name in lower case, without the extension of its compression.
func plainName(name string) string {
	return strings.TrimSuffix(strings.ToLower(name), string(codec.Of(name)))
}

// storedFormat returns the format of the job's own file of this name, whatever a test gives in its place.
func storedFormat(in *plan.Input, name string) (*format.Format, error) {
	plain := plainName(name)
	for _, f := range formats.Readable {
		if f.Name == in.Format || in.Format == "" && f.Reads(plain) {
			return f, nil
		}
	}
	names := formats.Names(formats.Readable)
	if in.Format == "orc" || in.Format == "" && path.Ext(plain) == ".orc" {
		return nil, fmt.Errorf("%s is %s", diag.Quote(name), textfile.ORC)
	}
	if in.Format != "" {
		return nil, fmt.Errorf("unknown format %s%s", diag.Quote(in.Format), diag.Suggest(in.Format, names))
	}
	if database.IsAddress(name) {
		return nil, fmt.Errorf("%s is named like a database, but input %s reads files; in the job, give it database and table in place of path",
			diag.Quote(name), diag.Quote(in.Name))
	}
	return nil, fmt.Errorf("the name %s does not tell its format; give input %s a format: one of %s",
		diag.Quote(name), diag.Quote(in.Name), diag.Choices(names))
}

// FormatName returns the format in which an input reads a file, or "" if nothing tells.
func FormatName(in *plan.Input, file storage.File) string {
	f, err := formatOf(in, file.TypedName())
	if err != nil {
		return in.Format
	}
	return f.Name
}

// EmptyIsNull reports whether an empty cell is null, and so never "", in the format of an input's first path.
func EmptyIsNull(in *plan.Input) bool {
	f, err := storedFormat(in, firstPath(in))
	return in.Database == nil && (err != nil || !f.Reader.KeepsEmpty)
}

// HasLines reports whether the rows of a file start on lines of their own, which can be read again.
func HasLines(in *plan.Input, file storage.File) bool {
	f, err := storedFormat(in, file.TypedName())
	return err == nil && !file.Stream && !file.IsMember() && in.Starts == "" && !f.Reader.Binary && !f.Reader.FreeForm
}

func firstPath(in *plan.Input) string {
	if len(in.Paths) == 0 {
		return ""
	}
	return in.Paths[0].Text
}
