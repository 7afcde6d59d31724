package s3

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minio/minio-go/v7"

	"mrspec/internal/io/storage/disk/disktest"
	"mrspec/internal/io/storage/s3/s3test"
)

func TestAttemptsOutlastABurst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // whose clock does not wait
		a := address{service: &service{settings: &settings{attempts: defaultAttempts}, clients: map[string]*minio.Core{"": {}}}}
		failingFor := func(burst time.Duration, failure error) error {
			start := time.Now()
			return a.call(t.Context(), func(*minio.Core) error {
				if time.Since(start) < burst {
					return failure
				}
				return nil
			})
		}
		refused, slowDown := errors.New("refused"), minio.ErrorResponse{StatusCode: http.StatusServiceUnavailable, Code: "SlowDown"}
		if failingFor(time.Second, refused) == nil {
			t.Error("it waited long for a server that has never answered")
		}
		disktest.Must(t, failingFor(45*time.Second, slowDown))
		disktest.Must(t, failingFor(45*time.Second, refused))
		if err := failingFor(2*time.Minute, slowDown); !errors.As(err, new(passing)) {
			t.Errorf("got %v", err)
		}
		if failingFor(time.Millisecond, minio.ErrorResponse{StatusCode: http.StatusForbidden, Code: minio.AccessDenied}) == nil {
			t.Error("a refusal was tried again")
		}
	})
}

func TestEveryRequestIsTriedAgainAndUploadsHaveChecksums(t *testing.T) {
	server := s3test.Start(t)
	var requests atomic.Int64
	server.Intercept(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodPut && r.Header.Get("Content-MD5") == "" {
			t.Errorf("%s has no checksum", r.URL)
		}
		if r.URL.Query().Has("location") || requests.Add(1)%2 == 0 {
			server.ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	server.MakeLockedBucket("locked")
	ctx := t.Context()
	upload, err := Send(ctx, "s3://locked/a/key", strings.NewReader("content"), 7)
	disktest.Must(t, err)
	disktest.Must(t, upload.Complete(ctx))
	disktest.Must(t, Touch(ctx, "s3://locked/a/empty"))
	disktest.Must(t, Remove(ctx, "s3://locked/a/empty"))
	objects, err := Children(ctx, "s3://locked/a", "")
	if err != nil || len(objects) != 1 {
		t.Fatalf("got %v, %v", objects, err)
	}
	r, err := Open(ctx, "s3://locked/a/key", objects[0].Size, objects[0].ETag)
	disktest.Must(t, err)
	got := make([]byte, 7)
	if _, err := r.ReadAt(got, 0); err != nil || string(got) != "content" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestListingGoesOnAfterAFailedPage(t *testing.T) {
	server := s3test.Start(t)
	const objects = 1010 // over a page
	for i := range objects {
		server.Put(fmt.Sprintf("in/%04d%s", i, []string{"", "/file"}[i%2]), "")
	}
	var failed atomic.Bool
	server.Intercept(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.URL.Query().Has("continuation-token") && !failed.Swap(true) {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		server.ServeHTTP(w, r)
	})
	if got, err := Children(t.Context(), "s3://bucket/in", ""); err != nil || len(got) != objects || !failed.Load() {
		t.Errorf("got %d objects, %v; a page failed: %v", len(got), err, failed.Load())
	}
}
