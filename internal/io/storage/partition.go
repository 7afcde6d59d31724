package storage

import (
	"encoding/hex"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"
)

const nullPartition = "__HIVE_DEFAULT_PARTITION__"

// Partition is what a column=value folder says about the rows under it.
type Partition struct {
	Column, Value string
	Null          bool
}

// Folder returns the name of the partition's folder, which ParsePartition reads back.
func (p Partition) Folder() string {
	value := nullPartition
	if !p.Null {
		value = escape(p.Value, p.Value == nullPartition)
	}
	if last := len(value) - 1; runtime.GOOS == "windows" && last >= 0 && (value[last] == '.' || value[last] == ' ') {
		value = fmt.Sprintf("%s%%%02X", value[:last], value[last]) // Windows would drop it from the name
	}
	return escape(p.Column, Hidden(p.Column)) + "=" + value
}

// ParsePartition reads a folder's name, and reports whether it has the form column=value.
func ParsePartition(folder string) (Partition, bool) {
	column, value, ok := strings.Cut(folder, "=")
	switch {
	case !ok || column == "":
		return Partition{}, false
	case value == nullPartition || value == "":
		return Partition{Column: unescape(column), Null: true}, true
	}
	return Partition{Column: unescape(column), Value: unescape(value)}, true
}

// Hidden reports whether a folder input leaves out the file or subfolder of this name.
// Excel keeps a lock file that starts with ~$ beside each open workbook, and Hadoop an empty name_$folder$ beside each folder on S3.
// Windows and macOS keep how a folder looks in files that they do not show.
func Hidden(name string) bool {
	if strings.EqualFold(name, "Thumbs.db") || strings.EqualFold(name, "desktop.ini") || name == "Icon\r" {
		return true
	}
	return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || strings.HasSuffix(name, folderMarker)
}

// escape percent-encodes what Hive does, what Windows forbids, invalid UTF-8, and if asked the first character.
func escape(text string, first bool) string {
	var b strings.Builder
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		if r < ' ' || r == utf8.RuneError && size == 1 || first && i == 0 || strings.ContainsRune("\"#%'*/:=?\\\x7f{[]^<>|", r) {
			fmt.Fprintf(&b, "%%%02X", text[i])
		} else {
			b.WriteRune(r)
		}
		i += size
	}
	return b.String()
}

// unescape keeps a percent sign that starts no escape, as Hive does; url.PathUnescape would refuse it.
func unescape(text string) string {
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '%' && i+3 <= len(text) {
			if decoded, err := hex.DecodeString(text[i+1 : i+3]); err == nil {
				b.Write(decoded)
				i += 2
				continue
			}
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

// PartitionsOf returns the partitions on the way to a folder. Of two with one column, the inner counts.
func PartitionsOf(folder string) []Partition {
	var partitions []Partition
	for name := range strings.SplitSeq(path.Clean(folder), "/") {
		if p, ok := ParsePartition(name); ok {
			partitions = slices.DeleteFunc(partitions, func(outer Partition) bool { return outer.Column == p.Column })
			partitions = append(partitions, p)
		}
	}
	return partitions
}
