package diff

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"

	"mrspec/internal/base/diag"
)

// AtRevision returns a function that reads files as a git revision has them. The repository is the one that holds the job file.
func AtRevision(ctx context.Context, jobPath, revision string) (func(path string) ([]byte, error), error) {
	if revision == "" || strings.HasPrefix(revision, "-") {
		return nil, diag.Errorf(diag.Pos{}, "--against %s is neither a file nor a git revision; try --against HEAD", diag.Quote(revision))
	}
	dir := filepath.Dir(resolve(jobPath))
	commit, err := git(ctx, dir, "rev-parse", "--verify", revision+"^{commit}")
	if err != nil {
		return nil, diag.Errorf(diag.Pos{}, "--against %s is neither a file nor a git revision (%s)", diag.Quote(revision), diag.Escape(err.Error()))
	}
	return func(path string) ([]byte, error) {
		relative, err := filepath.Rel(dir, resolve(path))
		if err != nil {
			return nil, err
		}
		return git(ctx, dir, "show", "--no-textconv", strings.TrimSpace(string(commit))+":./"+filepath.ToSlash(relative))
	}, nil
}

// resolve returns an absolute path without links, of which git holds only the target's name. The file need not exist any more.
func resolve(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

// git returns what a command prints, or else the first line of its complaint.
func git(ctx context.Context, dir string, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir = dir
	text, err := command.Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok && len(failure.Stderr) > 0 {
		line, _, _ := strings.Cut(string(failure.Stderr), "\n")
		return nil, errors.New("git: " + strings.TrimPrefix(line, "fatal: "))
	}
	return text, err
}
