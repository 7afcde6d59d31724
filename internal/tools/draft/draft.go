// Package draft writes a first job for some files, from a sample of their rows.
//
// This is the one place where types are guessed, and each guess is written out for the user to read.
package draft

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/input"
	"mrspec/internal/io/read/header"
	"mrspec/internal/io/read/total"
	"mrspec/internal/io/storage"
	"mrspec/internal/plan"
)

// The size of the sample, which the paths share.
const (
	sampleBytes      = 4 << 20
	leastSampleBytes = 64 << 10
)

// Job returns the text of a job that reads the paths: files, folders or globs, relative to the working directory.
// Paths whose rows look alike become one input. The options that known has are taken as they are.
func Job(ctx context.Context, paths []string, known plan.Input) (string, error) {
	samples, err := sampler{ctx: ctx}.paths(paths, known)
	if err != nil {
		return "", err
	}
	for _, s := range samples {
		s.declare()
	}
	return jobText(samples), nil
}

// paths returns a sample for each input.
func (r sampler) paths(paths []string, known plan.Input) ([]*sample, error) {
	r.budget = max(sampleBytes/len(paths), leastSampleBytes)
	var samples []*sample
	for _, path := range paths {
		tables, err := r.path(path, known)
		if err != nil {
			return nil, err
		}
		for _, s := range tables {
			if i := slices.IndexFunc(samples, s.looksLike); i >= 0 {
				samples[i].merge(s)
			} else {
				samples = append(samples, s)
			}
		}
	}
	return samples, nil
}

func (r sampler) path(path string, in plan.Input) ([]*sample, error) {
	ctx := r.ctx
	if isDatabase(path) {
		return sampleDatabase(ctx, path, in)
	}
	if path == "" || !utf8.ValidString(path) {
		return nil, diag.Errorf(diag.Pos{}, "a job file cannot hold the path %s; give one that is valid UTF-8 and not empty", diag.Quote(path))
	}
	in.Name, in.Paths = baseName(path), []plan.Path{{Text: path}}
	listing, err := storage.ListWhere(ctx, in.Paths, func([]storage.Partition) bool { return true })
	switch {
	case err != nil:
		return nil, err
	case listing.HasStream():
		return nil, diag.Errorf(diag.Pos{}, "init reads its files more than once, and %s is a stream; save its first lines in a file, and name that", diag.Quote(path))
	}
	input.SniffParts(ctx, &in, listing)
	files := slices.Collect(listing.All())
	samples, err := r.tables(in, files)
	if err != nil || samples[0].format == "lines" && in.Format == "" {
		if members := r.eachMember(in, files); members != nil {
			return members, nil
		}
	}
	if err != nil {
		return nil, err
	}
	if len(samples[0].fields) == 0 {
		return nil, fmt.Errorf("%s has no rows, so it shows no columns", diag.Escape(path))
	}
	// Only an input that states its format is told of options that do not fit it.
	in.Format, in.Declared, in.GuessesHeader = samples[0].format, true, samples[0].format == "xml"
	_, err = input.Describe(ctx, &in)
	return samples, err
}

// settled samples files, with the skip that a total or a header of two rows calls for.
func (r sampler) settled(in plan.Input, files []storage.File) (*sample, error) {
	in.GuessesHeader = true
	s, err := r.files(in, files)
	var hasTotal total.Error
	if errors.As(err, &hasTotal) {
		// Other files or sheets may end in data. Without a bottom, the job's run says what to do.
		in.Skip.HasBottom = true
		if len(files) == 1 && in.Sheet != "*" {
			in.Skip.Bottom = hasTotal.Bottom
		}
		s, err = r.files(in, files)
	}
	if err != nil {
		return nil, err
	}
	s.endsInNotes = s.endsInNotes || hasTotal.IsNotes
	strict := s.in
	strict.GuessesHeader = false
	var doubt header.Doubt
	if _, err := input.Describe(r.ctx, &strict); errors.As(err, &doubt) && doubt.TwoRows {
		in.Skip.UnderHeader = 1
		return r.files(in, files)
	}
	return s, nil
}
