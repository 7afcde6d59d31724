package commit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/disk"
	"mrspec/internal/io/storage/s3"
)

// A refusal is a reason not to write somewhere that the user can settle, unlike a failure to look.
type refusal struct{ error }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

var errFolder = refusal{errors.New("it is a folder; to replace a folder, end the path with /")}

// refusals returns the first reason against each target, all in one diag.List.
func refusals(targets, beside []*Target, inputs []storage.File) error {
	var mistakes diag.List
	for i, t := range targets {
		err := t.checkOthers(targets[:i])
		if err == nil && !t.Streams() {
			err = t.checkOthers(beside)
		}
		if err == nil {
			err = t.checkInputs(inputs)
		}
		if err == nil {
			err = t.checkExisting()
		}
		_, refused := errors.AsType[refusal](err)
		if refused || errors.Is(err, storage.ErrForeign) {
			mistakes.Addf(t.Path.Pos, "will not write %s: %v", diag.Escape(t.name()), err)
		} else if err != nil {
			return t.failure(err)
		}
	}
	return mistakes.Err()
}

func (t *Target) checkOthers(others []*Target) error {
	for _, other := range others {
		_, inside := relative(other.location, t.location)
		_, around := relative(t.location, other.location)
		// Hard links to one file are replaced one by one, but a stream is shared.
		shared := (t.Streams() || other.Streams()) && os.SameFile(t.existing, other.existing)
		switch {
		case t.location == os.DevNull || other.location == os.DevNull:
		case inside && around || shared:
			return refuse("another output goes there too; give each a path of its own")
		case inside || around:
			return refuse("it overlaps the output %s; neither may lie inside the other", diag.Escape(other.name()))
		}
	}
	return nil
}

func (t *Target) checkInputs(inputs []storage.File) error {
	if t.Streams() && (t.existing == nil || t.existing.Mode()&fs.ModeCharDevice != 0 || t.existing.Mode()&fs.ModeSocket != 0) {
		return nil // a terminal or a socket is read and written without harm
	}
	resolved := resolver{}
	for _, input := range inputs {
		if t.onS3() != s3.IsURL(input.Location) {
			continue
		}
		if t.replaces(input, resolved) {
			return refuse("that would replace the input %s; write somewhere else", diag.Escape(input.Path))
		}
		if input.Folder == "" || t.Streams() {
			continue
		}
		if names, inside := relative(resolved.folder(input.Folder), t.location); inside && !slices.ContainsFunc(names, storage.Hidden) {
			return refuse("it lies in the input folder of %s, so the next run would read it; write somewhere else, or start its name with _", diag.Escape(input.Path))
		}
	}
	return nil
}

func (t *Target) replaces(input storage.File, resolved resolver) bool {
	switch {
	case t.onS3():
		names, inside := relative(t.location, input.Location)
		return inside && (len(names) == 0 || t.Kind != File)
	case t.existing == nil:
		return false
	case input.Location == storage.Standard:
		info, _ := os.Stdin.Stat()
		return os.SameFile(info, t.existing)
	case t.existing.IsDir():
		_, inside := relative(t.location, resolved.file(input.Location))
		return inside
	}
	info, _ := os.Stat(input.Location)
	return os.SameFile(info, t.existing)
}

// checkExisting looks at what the target would replace.
func (t *Target) checkExisting() error {
	switch {
	case t.Streams() && t.Kind != File:
		return refuse("a stream cannot hold a folder of files")
	case t.Streams():
		return nil
	case t.onS3():
		_, err := t.remoteFiles()
		return err
	}
	_, err := t.localFiles(t.existing)
	return err
}

// checkReplaceable says why a rename cannot or should not replace old.
func (t *Target) checkReplaceable(old fs.FileInfo) error {
	switch {
	case t.Kind == File && old.IsDir():
		return errFolder
	case t.Kind == File && !old.Mode().IsRegular():
		return refuse("it is no longer a regular file")
	case t.Kind == File:
		return nil
	case !old.IsDir():
		return refuse("it is a file, and the final / asks for a folder")
	}
	if here, _ := os.Stat("."); os.SameFile(here, old) {
		return refuse("it is the working directory; write to a folder inside it")
	}
	if parent, err := os.Stat(filepath.Dir(t.location)); err == nil && (!disk.SameDevice(parent, old) || os.SameFile(parent, old)) {
		return refuse("it is a mount point, which cannot be replaced; write to a folder inside it")
	}
	return nil
}

// relative returns the names that lead from dir to location, if that is dir or lies under it.
func relative(dir, location string) (names []string, inside bool) {
	if !s3.IsURL(dir) {
		dir, location = fold(filepath.ToSlash(dir)), fold(filepath.ToSlash(location))
	}
	rest, inside := strings.CutPrefix(location+"/", strings.TrimSuffix(dir, "/")+"/")
	if !inside {
		return nil, false
	}
	return strings.FieldsFunc(rest, func(r rune) bool { return r == '/' }), true
}

// fold gives one spelling to the paths that the system's usual file systems take for one.
func fold(path string) string {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return strings.ToLower(path)
	}
	return path
}

// A resolver follows links, and remembers the folders that many inputs share.
type resolver map[string]string

func (r resolver) folder(location string) string {
	if _, known := r[location]; !known && !s3.IsURL(location) {
		if resolved, err := filepath.EvalSymlinks(location); err == nil {
			r[location] = resolved
		}
	}
	if resolved, known := r[location]; known {
		return resolved
	}
	return location
}

func (r resolver) file(location string) string {
	if info, err := os.Lstat(location); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return r.folder(location)
	}
	dir, name := filepath.Split(location)
	return filepath.Join(r.folder(dir), name)
}
