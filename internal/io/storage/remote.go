package storage

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"mrspec/internal/io/storage/s3"
	"mrspec/internal/plan"
)

type answersKey struct{}

// answers holds a func() (T, error) for each question that S3 was asked.
type answers struct{ sync.Map }

// WithOneLook returns a context in which S3 is asked only once what is at a path, however often a job looks.
// It is for one run. Nothing can be misread: an object that has changed since then fails its reader.
func WithOneLook(ctx context.Context) context.Context {
	if ctx.Value(answersKey{}) != nil {
		return ctx
	}
	return context.WithValue(ctx, answersKey{}, &answers{})
}

// askOnce returns the answer of the first ask with this question, unless that was a failure or is not worth keeping.
func askOnce[T any](ctx context.Context, question [3]string, ask func() (T, error), keeps func(T) bool) (T, error) {
	known, _ := ctx.Value(answersKey{}).(*answers)
	if known == nil {
		return ask()
	}
	once, _ := known.LoadOrStore(question, sync.OnceValues(ask))
	answer, err := once.(func() (T, error))()
	if err != nil && !errors.Is(err, fs.ErrNotExist) || !keeps(answer) {
		known.Delete(question)
	}
	return answer, err
}

// LookAhead asks for all of these objects on S3 at once, which would otherwise be looked at in turn.
// It does not wait for the answers.
func LookAhead(ctx context.Context, paths []plan.Path) {
	const atOnce = 16
	paths = slices.DeleteFunc(slices.Clone(paths), func(p plan.Path) bool { return IsLocal(p.Text) || strings.ContainsAny(p.Text, globCharacters) })
	if len(paths) < 2 || IsOffline(ctx) {
		return
	}
	go func() {
		var group errgroup.Group
		group.SetLimit(atOnce)
		for _, p := range paths {
			group.Go(func() error {
				_, _ = s3Backend{}.stat(ctx, p.Text) // whoever needs the object meets its failure
				return nil
			})
		}
	}()
}

// FetchEnds has the first and last bytes of a file on S3 fetched ahead of use, as a binary format is opened from those.
func FetchEnds(ctx context.Context, f File) {
	if !IsLocal(f.Location) && strings.HasSuffix(f.Location, "/"+f.Name) {
		s3.FetchEnds(ctx, f.Location, f.Size, f.Version)
	}
}
