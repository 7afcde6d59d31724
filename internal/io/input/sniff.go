package input

import (
	"bytes"
	"context"
	"path"

	"mrspec/internal/io/format/sheet"
	"mrspec/internal/io/formats"
	"mrspec/internal/io/read/source"
	"mrspec/internal/io/read/textfile"
	"mrspec/internal/io/read/unpack"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// SniffParts finds the format of the files that Hadoop and Hive leave without an extension, from the first that has any bytes.
// Any other that differs says so when it is read, and so does one that cannot be read here.
func SniffParts(ctx context.Context, in *plan.Input, files *storage.Listing) {
	for i := 0; in.Format == "" && i < files.Len(); i++ {
		if file := files.Brief(i); path.Ext(file.Name) != "" || file.Stream || file.Size == 0 || FormatName(in, file) == "" {
			continue
		}
		head := headOf(ctx, in, files.At(i), 8)
		for _, f := range formats.Readable {
			if f.InHadoop && bytes.HasPrefix(head, []byte(f.Signature.Magic)) {
				files.Imply(f.Extensions[0])
			}
		}
		return
	}
}

// IsMarkupWorkbook reports whether a file starts as a web page or Excel 2003's XML does.
func IsMarkupWorkbook(ctx context.Context, in *plan.Input, file storage.File) bool {
	return sheet.IsMarkup(headOf(ctx, in, file, textfile.HeadSize))
}

// headOf returns as much of a file's start as can be read.
func headOf(ctx context.Context, in *plan.Input, file storage.File, size int) []byte {
	content, err := unpack.Open(&source.File{Ctx: ctx, Input: in, Info: file, Peek: true})
	if err != nil {
		return nil
	}
	head := make([]byte, size)
	n, _ := textfile.ReadFull(content, head)
	_ = content.Close()
	return head[:n]
}
