// Package storage finds and reads a job's input files, on local disks and on S3.
// Writing is in the package commit, below this one.
package storage

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"mrspec/internal/base/diag"
	"mrspec/internal/plan"
)

// Standard is the path of standard input and standard output.
const Standard = "-"

// ErrNoMatch is wrapped by the error for a path that leads to no file.
var ErrNoMatch = errors.New("no file matches")

// File is an input file as List found it. It is plain data, so another process can open it too.
type File struct {
	Path       string // as the job spells it
	Name       string // the base name
	Size       int64  // 0 for a stream
	Stream     bool   // standard input, a pipe or a device: read once, in order
	Partitions []Partition
	Member     Member
	Implied    string // the extension that a name without one stands for, if the first bytes have shown that

	Location string // an absolute path, an s3:// URL or Standard
	Folder   string // the location of the folder that was asked for whole, if the file came with one
	ID       string // the same for every path that leads to the file; empty for a stream
	Version  string // changes whenever the file does: its size and time, or its ETag
}

// TypedName returns the name that tells the file's format.
func (f File) TypedName() string {
	if f.Implied == "" || path.Ext(f.Name) != "" {
		return f.Name
	}
	return f.Name + f.Implied
}

// Locate returns the absolute path or s3:// URL that p stands for, or Standard.
func Locate(p plan.Path) (string, error) {
	if p.Text == Standard || !IsLocal(p.Text) {
		return p.Text, nil
	}
	var mistakes diag.List
	CheckPlace(p, &mistakes)
	if len(mistakes) > 0 {
		return "", mistakes
	}
	if p.Text == "/dev/null" || strings.EqualFold(p.Text, os.DevNull) && runtime.GOOS == "windows" { // so that one job serves on every system
		return os.DevNull, nil
	}
	// The parts are not cleaned, because only the system knows where ".." leads from a link.
	location := p.Text
	if !isRooted(location) && p.Dir != "" {
		location = join(p.Dir, location)
	}
	if !isRooted(location) {
		dir, err := os.Getwd()
		if err != nil {
			return "", Failure("find", p.Text, err)
		}
		location = join(dir, location)
	}
	return location, nil
}

// isRooted is filepath.IsAbs, but on Windows also holds for \data and D:data, which no folder's name may be put before.
func isRooted(location string) bool {
	return filepath.VolumeName(location) != "" || location != "" && os.IsPathSeparator(location[0])
}

// CheckPlace reports a path that is neither local nor on S3.
func CheckPlace(p plan.Path, mistakes *diag.List) {
	scheme, _, ok := strings.Cut(p.Text, "://")
	switch {
	case !ok || len(scheme) < 2 || strings.Contains(scheme, "/") || !IsLocal(p.Text):
	case strings.HasSuffix(strings.ToLower(scheme), "hdfs"):
		mistakes.Addf(p.Pos, "cannot use %s: mrspec does not speak HDFS; copy the files with hadoop fs -get, or to s3:// with hadoop distcp", diag.Quote(p.Text))
	default:
		mistakes.Addf(p.Pos, "cannot use %s: a path is either local or starts with s3://", diag.Quote(p.Text))
	}
}

func join(dir, name string) string {
	if dir == "" || name == "" || strings.HasSuffix(dir, "/") {
		return dir + name
	}
	return dir + "/" + name
}
