package input

import (
	"path"
	"strings"

	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// givenFile stands for the content that a test gives. It has the input's first path if that is one file of
// a known format. Otherwise it is named after the input, and is CSV unless the job tells another format.
func givenFile(in *plan.Input) storage.File {
	name := firstPath(in)
	_, unknown := formatOf(in, name)
	if unknown != nil || name == "" || strings.HasSuffix(name, "/") || strings.ContainsAny(name, "*?[{") {
		extension := path.Ext(plainName(name))
		if in.Format == "" && unknown != nil {
			extension = ".csv"
		} else if strings.ContainsAny(extension, "*?[]{}") {
			extension = ""
		}
		name = in.Name + extension
	}
	return storage.File{Path: name, Name: path.Base(name), Size: int64(len(in.Content))}
}
