package commit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/storage"
	"mrspec/internal/io/storage/disk"
)

// A refusal is a reason not to write somewhere that the user can settle, unlike a failure to look.
type refusal struct{ error }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

func isRefusal(err error) bool { return errors.As(err, new(refusal)) }

func (t *Target) report(mistakes *diag.List, reason error) {
	mistakes.Addf(t.Path.Pos, "will not write %s: %v", diag.Escape(t.name()), reason)
}

var errFolder = refusal{errors.New("it is a folder; to replace a folder, end the path with /")}

// refusals returns the first reason against each target, all in one diag.List.
func refusals(targets, beside []*Target, inputs []*storage.Listing) error {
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
		if isRefusal(err) || errors.Is(err, storage.ErrForeign) {
			t.report(&mistakes, err)
		} else if err != nil {
			return t.failure(err)
		}
	}
	return mistakes.Err()
}

func (t *Target) checkOthers(others []*Target) error {
	for _, other := range others {
		_, inside := storage.Within(other.location, t.location)
		_, around := storage.Within(t.location, other.location)
		// Hard links to one file are replaced one by one, but a stream is shared.
		shared := (t.Streams() || other.Streams()) && disk.SameFile(t.existing, other.existing)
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

func (t *Target) checkInputs(inputs []*storage.Listing) error {
	if t.Streams() && (t.existing == nil || t.existing.Mode()&fs.ModeCharDevice != 0 || t.existing.Mode()&fs.ModeSocket != 0) {
		return nil // a terminal or a socket is read and written without harm
	}
	resolved := resolver{}
	for _, files := range inputs {
		for input := range files.All() {
			if err := t.checkInput(input, resolved); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *Target) checkInput(input storage.File, resolved resolver) error {
	if t.store.replaces(input, resolved) {
		return refuse("that would replace the input %s; write somewhere else", diag.Escape(input.Path))
	}
	if input.Folder == "" || t.Streams() {
		return nil
	}
	if names, inside := storage.Within(resolved.folder(input.Folder), t.location); inside && !slices.ContainsFunc(names, storage.Hidden) {
		return refuse("it lies in the input folder of %s, so the next run would read it; write somewhere else, or start its name with _", diag.Escape(input.Path))
	}
	return nil
}

// checkExisting looks at what the target would replace.
func (t *Target) checkExisting() error {
	switch {
	case t.Streams() && t.Kind != File:
		return refuse("a stream cannot hold a folder of files")
	case t.Streams():
		return nil
	}
	old, err := t.store.oldFiles()
	if err != nil {
		return err
	}
	return t.checkBeforeWriting(old)
}

// A resolver follows links, and remembers the folders that many inputs share.
type resolver map[string]string

func (r resolver) folder(location string) string {
	if _, known := r[location]; !known {
		r[location] = storage.Resolve(location)
	}
	return r[location]
}

func (r resolver) file(location string) string {
	if info, err := os.Lstat(location); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return r.folder(location)
	}
	dir, name := filepath.Split(location)
	return filepath.Join(r.folder(dir), name)
}
