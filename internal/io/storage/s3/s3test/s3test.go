// Package s3test runs a real MinIO server on the loopback interface for a test.
package s3test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// The server's one bucket and its one user.
const (
	Bucket    = "bucket"
	AccessKey = "test-access-key"
	SecretKey = "test-secret-key"
)

// Server is a running MinIO.
type Server struct {
	URL string

	t    testing.TB
	core *minio.Core
}

// Start runs a server until the test ends, or skips the test if minio is not on the PATH. It replaces the
// AWS settings in the environment, so that this process and its children reach this server and no other.
// variables are for the server, as in MINIO_SITE_REGION=eu-north-1.
func Start(t testing.TB, variables ...string) *Server {
	t.Helper()
	program, err := exec.LookPath("minio")
	if err != nil {
		t.Skip("skipping an S3 test: minio is not on the PATH (conda-forge has it as minio-server)")
	}
	s := &Server{t: t}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	address := listener.Addr().String()
	listener.Close()
	s.URL = "http://" + address

	// A request for any host but this machine, as Amazon's library makes for a login, ends at the server as its proxy.
	// Go reads these once, so they come before the first request.
	for name, value := range map[string]string{"HTTP_PROXY": s.URL, "HTTPS_PROXY": s.URL, "NO_PROXY": "localhost"} {
		t.Setenv(name, value)
	}

	dir := t.TempDir()
	cmd := exec.Command(program, "server", "--quiet", "--address", address, "--certs-dir", filepath.Join(dir, "certs"), filepath.Join(dir, "data"))
	cmd.Env = []string{"HOME=" + dir, "MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_ROOT_USER=" + AccessKey, "MINIO_ROOT_PASSWORD=" + SecretKey}
	cmd.Env = append(cmd.Env, variables...)
	s.must(cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait() // reports the kill
	})

	s.core, err = minio.NewCore(address, &minio.Options{Creds: credentials.NewStaticV4(AccessKey, SecretKey, ""), MaxRetries: 1})
	s.must(err)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if err := s.core.MakeBucket(t.Context(), Bucket, minio.MakeBucketOptions{}); err == nil {
			break
		} else if time.Now().After(deadline) {
			t.Fatalf("minio did not start: %v", err)
		}
	}
	s.setEnvironment(dir)
	return s
}

func (s *Server) setEnvironment(dir string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") || strings.HasPrefix(name, "MRSPEC_S3_") {
			s.t.Setenv(name, "")
		}
	}
	s.t.Setenv("AWS_ENDPOINT_URL", s.URL)
	s.t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", s.URL)
	s.t.Setenv("AWS_MAX_ATTEMPTS", "4") // for the tests in which requests keep failing
	for _, service := range []string{"STS", "SSO", "SSO_OIDC", "SIGNIN"} {
		s.t.Setenv("AWS_ENDPOINT_URL_"+service, s.URL)
	}
	s.t.Setenv("AWS_ACCESS_KEY_ID", AccessKey)
	s.t.Setenv("AWS_SECRET_ACCESS_KEY", SecretKey)
	s.t.Setenv("AWS_CONFIG_FILE", filepath.Join(dir, "config"))
	s.t.Setenv("AWS_SHARED_CREDENTIALS_FILE", filepath.Join(dir, "credentials"))
}

// Intercept sends the requests of t through handle, which may pass them on to server.
func (s *Server) Intercept(t testing.TB, handle func(w http.ResponseWriter, r *http.Request, server http.Handler)) {
	target, err := url.Parse(s.URL)
	s.must(err)
	server := httputil.NewSingleHostReverseProxy(target)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, server) }))
	t.Cleanup(proxy.Close)
	t.Setenv("AWS_ENDPOINT_URL", proxy.URL)
}

// MakeLockedBucket adds a bucket that retains every version under Object Lock.
func (s *Server) MakeLockedBucket(name string) {
	s.t.Helper()
	s.must(s.core.MakeBucket(s.t.Context(), name, minio.MakeBucketOptions{ObjectLocking: true}))
	s.must(s.core.SetObjectLockConfig(s.t.Context(), name, new(minio.Governance), new(uint(1)), new(minio.Days)))
}

// Put writes an object.
func (s *Server) Put(key, content string) {
	s.t.Helper()
	_, err := s.core.PutObject(s.t.Context(), Bucket, key, strings.NewReader(content), int64(len(content)), "", "", minio.PutObjectOptions{})
	s.must(err)
}

// Objects returns the contents of the objects under prefix, by the rest of their keys.
func (s *Server) Objects(prefix string) map[string]string {
	s.t.Helper()
	objects := map[string]string{}
	for info := range s.core.ListObjectsIter(s.t.Context(), Bucket, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
		s.must(info.Err)
		body, _, _, err := s.core.GetObject(s.t.Context(), Bucket, info.Key, minio.GetObjectOptions{})
		s.must(err)
		content, err := io.ReadAll(body)
		body.Close()
		s.must(err)
		objects[strings.TrimPrefix(info.Key, prefix)] = string(content)
	}
	return objects
}

// Unfinished counts the multipart uploads that were neither completed nor aborted.
func (s *Server) Unfinished() int {
	s.t.Helper()
	result, err := s.core.ListMultipartUploads(s.t.Context(), Bucket, "", "", "", "", 1000)
	s.must(err)
	return len(result.Uploads)
}

func (s *Server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
