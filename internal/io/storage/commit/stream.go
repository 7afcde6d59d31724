package commit

import (
	"context"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync/atomic"
	"syscall"

	"mrspec/internal/io/storage"
)

// A stream is a destination that is written to, and never replaced.
type stream struct {
	stdout io.Writer // if not nil, there is nothing to open
	path   string
	pipe   bool
	opened atomic.Bool
}

// findStream returns the stream at location, or nil. The info may be nil too.
func findStream(location string, stdout io.Writer) (*stream, fs.FileInfo) {
	if location == storage.Standard || location == "/dev/stdout" {
		var info fs.FileInfo
		if file, ok := stdout.(fs.File); ok {
			info, _ = file.Stat()
		}
		return &stream{stdout: stdout}, info
	}
	info, err := os.Stat(strings.TrimSuffix(location, "/"))
	if err != nil || info.IsDir() {
		return nil, nil
	}
	// These are links to what the shell has opened, and replacing a file there would cut the shell off.
	inherited := location == "/dev/stderr" || strings.HasPrefix(location, "/dev/fd/") || strings.HasPrefix(location, "/proc/self/fd/")
	if info.Mode().IsRegular() && !inherited {
		return nil, nil
	}
	return &stream{path: location, pipe: info.Mode()&fs.ModeNamedPipe != 0}, info
}

func (s *stream) open(ctx context.Context) (io.WriteCloser, error) {
	s.opened.Store(true)
	if s.path == "" {
		return keptOpen{s.stdout}, nil
	}
	// Opening a pipe waits for a reader, and nothing interrupts that.
	var file *os.File
	done := make(chan error)
	go func() {
		var err error
		file, err = os.OpenFile(s.path, os.O_WRONLY|os.O_APPEND, 0)
		select {
		case done <- err:
		case <-ctx.Done():
			file.Close()
		}
	}()
	select {
	case err := <-done:
		if err != nil {
			return nil, err
		}
		return interruptible{file, context.AfterFunc(ctx, func() { file.Close() })}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// release lets go of a reader that waits at a pipe which the job never came to open.
func (s *stream) release() {
	if !s.pipe || s.opened.Load() {
		return
	}
	if file, err := os.OpenFile(s.path, os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
		file.Close()
	}
}

type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }

// An interruptible file is closed when the job is cancelled, which ends a write to a full pipe.
type interruptible struct {
	*os.File
	stop func() bool
}

func (f interruptible) Close() error {
	f.stop()
	return f.File.Close()
}
