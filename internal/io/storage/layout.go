package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mrspec/internal/base/diag"
	"mrspec/internal/base/lazy"
	"mrspec/internal/io/storage/workspace"
)

// SuccessFile is the empty file that marks an output folder as complete. A commit adds it.
const SuccessFile = "_SUCCESS"

// UnfinishedFile marks a folder whose files are being replaced one by one, as on S3. No job reads such a folder.
const UnfinishedFile = "_UNFINISHED"

var errUnfinished = errors.New("it holds " + UnfinishedFile + ", so a run is replacing its files or failed halfway; wait for that run, or repeat it")

const folderMarker = "_$folder$"

// partName matches part-r-00000.csv, Spark's part-00000-….parquet and Hive's 000000_0, but not a user's part-list.xlsx or 202401_1.pdf.
var partName = lazy.Pattern(`^(part-([mr]-)?\d{5,}([.-]|$)|00\d{4}_\d+(_copy_\d+)?(\.(gz|deflate|snappy|lz4|bz2|zst))?$)`)

// IsHivePart reports whether a file is named as only Hive names its output.
func IsHivePart(name string) bool {
	return strings.HasPrefix(name, "00") && partName().MatchString(name)
}

// IsMarker reports whether a file in an output folder holds no rows, but tells of the folder's state or is a checksum of Hadoop's.
func IsMarker(name string) bool {
	base := path.Base(name)
	if checked, found := strings.CutSuffix(base, ".crc"); found && strings.HasPrefix(checked, ".") {
		return checked[1:] == SuccessFile || partName().MatchString(checked[1:])
	}
	return base == SuccessFile || base == UnfinishedFile || strings.HasSuffix(base, folderMarker)
}

// ErrForeign is wrapped by the error for an output folder that holds something of the user's.
var ErrForeign = errors.New("not job output")

// CheckOutputName fails unless a job could have written the file or folder of this name,
// which is relative to an output folder.
func CheckOutputName(name string, mode fs.FileMode) error {
	folders := strings.Split(name, "/")
	ourFile := mode.IsRegular() && (IsMarker(name) || partName().MatchString(path.Base(name)))
	if ourFile {
		folders = folders[:len(folders)-1]
	}
	if !ourFile && !mode.IsDir() || slices.ContainsFunc(folders, func(folder string) bool { _, ok := ParsePartition(folder); return !ok }) {
		return fmt.Errorf("it holds %s, which is %w; move that away, or give the output a folder of its own", diag.Quote(name), ErrForeign)
	}
	return nil
}

// OutputFiles returns the relative names of the files in a local output folder.
// It fails at anything that is not job output.
func OutputFiles(dir string) (names []string, err error) {
	err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == dir {
			return err
		}
		if entry.IsDir() && workspace.IsHome(entry.Name()) { // from a job that wrote one of the partitions
			return fs.SkipDir
		}
		name, err := filepath.Rel(dir, path)
		if err != nil {
			return err
		}
		name = filepath.ToSlash(name)
		if !entry.IsDir() {
			names = append(names, name)
		}
		return CheckOutputName(name, entry.Type())
	})
	return names, err
}
