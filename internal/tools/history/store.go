package history

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/storage/state"
)

const (
	maxRuns        = 1000
	maxRecordBytes = 64 << 10
	extension      = ".json"
)

// Save stores the record and drops the oldest. Each run has a file of its own, so runs need no lock.
func (r *Run) Save() error {
	dir, names, err := list()
	if err != nil {
		return err
	}
	text := r.JSON()
	for entries := 256; len(text) > maxRecordBytes; entries /= 2 {
		text = r.abridged(entries).JSON()
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for _, name := range names[min(len(names), maxRuns-1):] {
		_ = os.Remove(filepath.Join(dir, name)) // another run may have been quicker
	}
	return os.WriteFile(filepath.Join(dir, r.ID+extension), text, 0o600)
}

// Latest returns up to n runs, newest first. It leaves out records that are damaged, or in a later format.
func Latest(n int) ([]*Run, error) {
	dir, names, err := list()
	var runs []*Run
	for _, name := range names {
		if len(runs) == n {
			break
		}
		if r, err := Read(filepath.Join(dir, name)); err == nil {
			runs = append(runs, r)
		}
	}
	return runs, err
}

// Find returns the newest run whose ID starts or ends with id. The id "last" stands for any.
func Find(id string) (*Run, error) {
	dir, names, err := list()
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if id == "last" || strings.HasPrefix(name, id) || strings.HasSuffix(name, id+extension) {
			return Read(filepath.Join(dir, name))
		}
	}
	return nil, fmt.Errorf(`there is no run %s; "mrspec history" lists them`, diag.Quote(id))
}

// Read reads a stored record or a report.
func Read(path string) (*Run, error) {
	const maxReportBytes = 64 << 20
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var r Run
	err = json.NewDecoder(io.LimitReader(file, maxReportBytes)).Decode(&r)
	switch {
	case r.Version > version:
		return nil, fmt.Errorf("%s has version %d of the format; a newer mrspec reads it", diag.Escape(path), r.Version)
	case err != nil || r.Version < 1 || r.Outcome == "":
		return nil, fmt.Errorf("%s is not a whole record of a run", diag.Escape(path))
	}
	return &r, nil
}

// list returns the folder of the records, and their names, newest first.
func list() (dir string, names []string, err error) {
	dir, err = state.Dir()
	if err != nil {
		return "", nil, err
	}
	dir = filepath.Join(dir, "history")
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", nil, err
	}
	for _, entry := range slices.Backward(entries) {
		if strings.HasSuffix(entry.Name(), extension) {
			names = append(names, entry.Name())
		}
	}
	return dir, names, nil
}
