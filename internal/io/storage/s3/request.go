package s3

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"syscall"
	"time"

	"github.com/minio/minio-go/v7"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/storage/disk"
)

// With these pauses, the default attempts take about 70 seconds.
const (
	defaultAttempts = 24
	firstPause      = 100 * time.Millisecond
	longestPause    = 5 * time.Second
	// firstAttempts are enough for a server that has never answered.
	firstAttempts = 4
	// patience ends attempts that each take long to fail.
	patience = 5 * time.Minute
)

// call makes a request until it succeeds or there is no hope, follows a bucket to its region, and words the failure.
func (a address) call(ctx context.Context, request func(*minio.Core) error) error {
	s, start, pause, moves := a.service, time.Now(), firstPause, 0
	for attempt := 1; ; attempt++ {
		core, region, err := s.client(a.bucket)
		if err != nil {
			return err
		}
		err = request(core)
		response, answered := errors.AsType[minio.ErrorResponse](err)
		if answered || err == nil {
			s.answered.Store(true)
		}
		if isElsewhere(response, region) && moves < 2 { // first to a client that asks, if the answer does not say where
			s.move(a.bucket, response.Region)
			attempt, moves = attempt-1, moves+1
			continue
		}
		err = explain(err)
		if !errors.As(err, new(passing)) || attempt >= s.attempts || attempt >= firstAttempts && !s.answered.Load() || time.Since(start) > patience {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause/2 + rand.N(pause/2)): // so that workers do not all come back at once
		}
		pause = min(2*pause, longestPause)
	}
}

// isElsewhere reports whether an answer may mean that the bucket is in another region. That to a HEAD has no code.
func isElsewhere(response minio.ErrorResponse, region string) bool {
	switch response.StatusCode {
	case http.StatusMovedPermanently, http.StatusTemporaryRedirect, http.StatusBadRequest:
		return response.Region != region
	case http.StatusForbidden:
		return response.Region != region && response.Region != ""
	}
	return false
}

// passing is a failure that another try may not meet.
type passing struct{ error }

// Passing tells an engine that can run a task again.
func (passing) Passing() bool { return true }

// explain rewords an error of minio-go, whose own text may hold a URL or an access key.
func explain(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, context.Canceled) {
		return context.Canceled
	}
	if local, ok := errors.AsType[*fs.PathError](err); ok {
		return local
	}
	if login, ok := errors.AsType[loginError](err); ok {
		return login
	}
	response, ok := errors.AsType[minio.ErrorResponse](err)
	if !ok {
		failure := fmt.Errorf("no answer from S3 (%s); check the network and AWS_ENDPOINT_URL", networkCause(err))
		if errors.As(err, new(*tls.CertificateVerificationError)) {
			return failure
		}
		return passing{failure}
	}
	switch response.Code {
	case minio.NoSuchKey:
		return fs.ErrNotExist
	case minio.PreconditionFailed:
		return disk.ErrChanged
	case minio.NoSuchBucket:
		return errors.New("there is no such bucket")
	case "ExpiredToken":
		return errors.New("S3 refuses access, as the AWS session has expired; log in again, or renew AWS_SESSION_TOKEN")
	case minio.AccessDenied, "InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken":
		return fmt.Errorf("S3 refuses access (%s); check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY or AWS_PROFILE, or set %s=true to use this machine's role",
			response.Code, instanceVariable)
	case minio.AuthorizationHeaderMalformed, minio.InvalidRegion, "PermanentRedirect":
		return errors.New("the bucket is in another region, and S3 does not say in which; set AWS_REGION to it")
	}
	failure := fmt.Errorf("S3 answers %s", diag.Quote(response.Code))
	// A completed upload can fail under the status 200, and one that was damaged on its way has a wrong checksum.
	if slices.Contains([]int{408, 429, 500, 502, 503, 504}, response.StatusCode) ||
		slices.Contains([]string{"InternalError", "SlowDown", "RequestTimeout", "BadDigest"}, response.Code) {
		return passing{failure}
	}
	return failure
}

func networkCause(err error) string {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "unknown host"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its certificate is not trusted, which AWS_CA_BUNDLE can change"
	}
	return "the connection failed"
}
