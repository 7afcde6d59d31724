// Package s3 lists, reads and writes objects named by s3:// URLs, with the user's AWS settings.
// Its errors name neither the object, which callers know better, nor credentials or endpoints.
package s3

import (
	"crypto/x509"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"mrspec/internal/base/diag"
)

const scheme = "s3://"

// services has one for each state of the environment, so that connections and credentials are reused.
var services sync.Map

// IsURL reports whether path names something on S3.
func IsURL(path string) bool { return strings.HasPrefix(path, scheme) }

// service is an endpoint, as one user reaches it.
type service struct {
	*settings
	transport http.RoundTripper
	answered  atomic.Bool // so a connection that fails now is no mistyped address

	mutex   sync.Mutex
	regions map[string]string // of the buckets that are not in the settings' own
	clients map[string]*minio.Core
}

// address is a key or a prefix, and the way to it.
type address struct {
	service     *service
	bucket, key string
}

func locate(location string) (address, error) {
	bucket, key, _ := strings.Cut(strings.TrimPrefix(location, scheme), "/")
	if s3utils.CheckValidBucketName(bucket) != nil {
		return address{}, fmt.Errorf("%s is not the name of a bucket; write s3://bucket/key", diag.Quote(bucket))
	}
	environment := strings.Join(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return !strings.HasPrefix(variable, "AWS_") && !strings.HasPrefix(variable, instanceVariable)
	}), "\x00")
	known, ok := services.Load(environment)
	if !ok {
		s, err := connect()
		if err != nil {
			return address{}, err
		}
		known, _ = services.LoadOrStore(environment, s)
	}
	return address{known.(*service), bucket, key}, nil
}

func connect() (*service, error) {
	settings, err := loadSettings()
	if err != nil {
		return nil, err
	}
	transport, err := minio.DefaultTransport(settings.endpoint.Scheme == "https")
	if err == nil && transport.TLSClientConfig != nil && settings.caBundle != "" {
		transport.TLSClientConfig.RootCAs, err = readCertificates(settings.caBundle)
	}
	return &service{settings: settings, transport: transport, regions: map[string]string{}, clients: map[string]*minio.Core{}}, err
}

// readCertificates takes a file that Amazon's library has found to be valid.
func readCertificates(path string) (*x509.CertPool, error) {
	text, err := os.ReadFile(path)
	pool := x509.NewCertPool()
	pool.AppendCertsFromPEM(text)
	return pool, err
}

// client returns the client for a bucket, and its region. Without a region, it asks the server for the bucket's.
func (s *service) client(bucket string) (*minio.Core, string, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	region, moved := s.regions[bucket]
	if !moved {
		region = s.region
	}
	if s.clients[region] == nil {
		core, err := minio.NewCore(s.endpoint.Host, &minio.Options{
			Creds: credentials.New(s.login), Secure: s.endpoint.Scheme == "https", Region: region, Transport: s.transport,
			MaxRetries: 1, // its own pauses end at a second, which is too soon
		})
		if err != nil {
			return nil, "", errEndpoint
		}
		s.clients[region] = core
	}
	return s.clients[region], region, nil
}

func (s *service) move(bucket, region string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.regions[bucket] = region
}
