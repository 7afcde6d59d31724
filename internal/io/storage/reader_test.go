package storage

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"mrspec/internal/io/storage/disk"
	"mrspec/internal/io/storage/disk/disktest"
	"mrspec/internal/io/storage/s3/s3test"
	"mrspec/internal/plan"
)

func openOne(ctx context.Context, t *testing.T, text string, open func(context.Context, File) (*Reader, error)) *Reader {
	t.Helper()
	files, err := List(ctx, []plan.Path{{Text: text}})
	must(t, err)
	r, err := open(ctx, files[0])
	must(t, err)
	return r
}

func TestReadFile(t *testing.T) {
	r := openOne(t.Context(), t, disktest.New(t, disktest.Tree{"f": "content"}), Open)
	must(t, iotest.TestReader(r, []byte("content")))
	must(t, r.Close())
}

func TestChangedFile(t *testing.T) {
	dir := disktest.New(t, disktest.Tree{"f.csv": "content"})
	r := openOne(t.Context(), t, dir, Open)
	disktest.Write(t, dir, disktest.Tree{"f.csv": "cut"})
	_, readErr := r.ReadAt(make([]byte, 7), 0)
	for _, err := range []error{readErr, r.Close()} {
		if !errors.Is(err, disk.ErrChanged) || !strings.Contains(err.Error(), "f.csv") {
			t.Errorf("got %v", err)
		}
	}
}

func TestPeekedStreamIsReadFromItsStart(t *testing.T) {
	content := strings.Repeat("0123456789", streamChunk/4)
	ctx := WithStreams(t.Context(), NewStreams(iotest.HalfReader(strings.NewReader(content))))
	for _, n := range []int{5, streamChunk + 1, 3} {
		r := openOne(ctx, t, Standard, Peek)
		got, err := io.ReadAll(io.LimitReader(r, int64(n)))
		if err != nil || string(got) != content[:n] {
			t.Fatalf("peeking at %d bytes gave %d, %v", n, len(got), err)
		}
		must(t, r.Close())
	}
	got, err := io.ReadAll(openOne(ctx, t, Standard, Open))
	if err != nil || string(got) != content {
		t.Errorf("got %d of %d bytes, %v", len(got), len(content), err)
	}
	if _, err := Open(ctx, File{Location: Standard, Stream: true}); !errors.Is(err, errReadOnce) {
		t.Errorf("opening again gave %v", err)
	}
}

func TestSilentStreamCanBeCancelled(t *testing.T) {
	silent, other := io.Pipe()
	defer other.Close()
	ctx, cancel := context.WithCancel(WithStreams(t.Context(), NewStreams(silent)))
	r := openOne(ctx, t, Standard, Open)
	go cancel()
	if _, err := r.Read(make([]byte, 1)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	must(t, r.Close())
}

func TestReadS3(t *testing.T) {
	server := s3test.Start(t)
	const url = "s3://" + s3test.Bucket + "/a b+c%20"
	const content = "0123456789"
	server.Put("a b+c%20", content)

	t.Run("in order and in ranges", func(t *testing.T) {
		must(t, iotest.TestReader(openOne(t.Context(), t, url, Open), []byte(content)))
	})
	t.Run("through failures", func(t *testing.T) {
		var requests atomic.Int64
		server.Intercept(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			switch {
			case r.Header.Get("Range") == "":
				server.ServeHTTP(w, r)
			case requests.Add(1) == 1:
				w.WriteHeader(http.StatusServiceUnavailable)
			default: // breaks off after two bytes
				whole := httptest.NewRecorder()
				server.ServeHTTP(whole, r)
				for name, values := range whole.Header() {
					w.Header()[name] = values
				}
				w.WriteHeader(whole.Code)
				_, _ = w.Write(whole.Body.Next(2))
			}
		})
		got, err := io.ReadAll(openOne(t.Context(), t, url, Open))
		if err != nil || string(got) != content {
			t.Errorf("got %q, %v", got, err)
		}
	})
	t.Run("one version", func(t *testing.T) {
		r := openOne(t.Context(), t, url, Open)
		server.Put("a b+c%20", "9876543210")
		if _, err := r.ReadAt(make([]byte, 2), 4); !errors.Is(err, disk.ErrChanged) {
			t.Errorf("got %v", err)
		}
	})
}
