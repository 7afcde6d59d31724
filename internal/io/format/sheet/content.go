package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/richardlehane/mscfb"
)

// ErrEncrypted is the error for a workbook that has a password.
var ErrEncrypted = errors.New("the workbook is encrypted; open it in a spreadsheet program and save a copy without the password")

// The first bytes of the containers that xls and xlsx workbooks come in.
const (
	compoundMagic = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
	zipMagic      = "PK\x03\x04"
)

// CheckContent returns an error that says what a file is, if it is not in the container of its
// format, "xls" or "xlsx". Many programs export a web page or plain text under a workbook's name.
func CheckContent(file io.ReaderAt, format string) error {
	head := make([]byte, 1024)
	n, err := file.ReadAt(head, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	head = head[:n]
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	text := bytes.ToLower(bytes.ReplaceAll(head, []byte{0}, nil)) // enough to see markup in UTF-16 too
	text = bytes.TrimLeft(text, "\ufeff\xff \t\r\n")
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }

	const resave = "open it in a spreadsheet program and save it as xlsx"
	var content, fix string
	switch {
	case starts(compoundMagic) && isEncryptedPackage(file):
		return ErrEncrypted
	case starts(compoundMagic) && format == "xls", starts(zipMagic) && format == "xlsx" && !has("opendocument"):
		return nil
	case starts(compoundMagic):
		content, fix = "an xls workbook", "rename it or set format: xls"
	case starts(zipMagic) && has("opendocument"):
		content, fix = "an OpenDocument file", resave
	case starts(zipMagic):
		content, fix = "an xlsx workbook or another zip archive", "rename it or set format: xlsx"
	case starts("\x09\x00\x04\x00"), starts("\x09\x02\x06\x00"), starts("\x09\x04\x06\x00"), starts("\x09\x08"):
		content, fix = "a bare sheet as Excel 4 and older wrote them", resave
	case starts("PAR1"):
		content, fix = "a Parquet file", "rename it or set format: parquet"
	case has("mime-version:"):
		content, fix = "a web page in a MIME archive", resave
	case bytes.HasPrefix(text, []byte("<")):
		content, fix = "an XML document", "set format: xml, or "+resave
	case bytes.ContainsAny(head, "\x00\x01\x02") && !starts("\xff\xfe") && !starts("\xfe\xff"):
		content, fix = "binary data of another kind", "check that it was copied whole and is not locked by rights management"
	default:
		content, fix = "plain text, such as CSV", "rename it or set format: csv"
	}
	return fmt.Errorf("the file is not an %s workbook but %s; %s", format, content, fix)
}

// isEncryptedPackage reports whether a compound file is the wrapping of an xlsx workbook with a password.
func isEncryptedPackage(file io.ReaderAt) bool {
	compound, err := mscfb.New(file)
	if err != nil {
		return false
	}
	for _, entry := range compound.File {
		if entry.Name == "EncryptedPackage" {
			return true
		}
	}
	return false
}
