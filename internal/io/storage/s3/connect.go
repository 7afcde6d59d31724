// Package s3 lists, reads and writes objects named by s3:// URLs, with the user's AWS settings.
// Its errors name neither the object, which callers know better, nor credentials or endpoints.
package s3

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"
	"gopkg.in/ini.v1"

	"mrspec/internal/base/diag"
	"mrspec/internal/io/storage/disk"
)

const (
	scheme = "s3://"
	// instanceVariable must be true before any metadata service is asked for credentials.
	instanceVariable = "MRSPEC_S3_INSTANCE_CREDENTIALS"
	// attempts is how often a request is made before its failure counts.
	attempts = 6
)

// clients has a client for each state of the environment, so that connections are reused.
var clients sync.Map

// IsURL reports whether path names something on S3.
func IsURL(path string) bool { return strings.HasPrefix(path, scheme) }

// address is a key or a prefix, and the way to it.
type address struct {
	core        *minio.Core
	bucket, key string
}

func locate(location string) (address, error) {
	bucket, key, _ := strings.Cut(strings.TrimPrefix(location, scheme), "/")
	if s3utils.CheckValidBucketName(bucket) != nil {
		return address{}, fmt.Errorf("%s is not the name of a bucket; write s3://bucket/key", diag.Quote(bucket))
	}
	settings := strings.Join(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return !strings.HasPrefix(variable, "AWS_") && !strings.HasPrefix(variable, instanceVariable)
	}), "\x00")
	client, ok := clients.Load(settings)
	if !ok {
		core, err := connect()
		if err != nil {
			return address{}, err
		}
		client, _ = clients.LoadOrStore(settings, core)
	}
	return address{client.(*minio.Core), bucket, key}, nil
}

func connect() (*minio.Core, error) {
	profile, err := readProfile()
	if err != nil {
		return nil, err
	}
	if profile["services"] != "" && cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL")) == "" {
		// It may name a private server, and the data must not go to another instead.
		return nil, errors.New("the AWS profile takes its endpoints from a services section, which mrspec does not read; set AWS_ENDPOINT_URL_S3")
	}
	errEndpoint := errors.New("the S3 endpoint must have the form https://host or http://host:port; check AWS_ENDPOINT_URL")
	endpoint, err := url.Parse(cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), profile["endpoint_url"], "https://s3.amazonaws.com"))
	if err != nil || endpoint.Scheme != "https" && endpoint.Scheme != "http" || strings.Trim(endpoint.Path, "/") != "" {
		return nil, errEndpoint
	}
	providers := []credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}}
	if asked, _ := strconv.ParseBool(os.Getenv(instanceVariable)); asked {
		providers = append(providers, &credentials.IAM{Endpoint: os.Getenv("AWS_EC2_METADATA_SERVICE_ENDPOINT")})
	}
	core, err := minio.NewCore(endpoint.Host, &minio.Options{
		Creds:      credentials.NewChainCredentials(providers),
		Secure:     endpoint.Scheme == "https",
		Region:     cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), profile["region"]),
		MaxRetries: attempts,
	})
	if err != nil {
		return nil, errEndpoint
	}
	return core, nil
}

// readProfile returns the profile's settings from the AWS config file, of which minio-go reads only credentials.
func readProfile() (map[string]string, error) {
	home, _ := os.UserHomeDir()
	path := cmp.Or(os.Getenv("AWS_CONFIG_FILE"), filepath.Join(home, ".aws", "config"))
	config, err := ini.LoadSources(ini.LoadOptions{Loose: true, AllowNestedValues: true}, path)
	if err != nil { // which may quote a line with a secret
		return nil, fmt.Errorf("%s is not a readable AWS config file", diag.Escape(path))
	}
	name := cmp.Or(os.Getenv("AWS_PROFILE"), "default")
	if name != "default" || config.HasSection("profile default") {
		name = "profile " + name
	}
	return config.Section(name).KeysHash(), nil
}

// explain rewords an error of minio-go, whose own text may hold a URL or an access key.
func explain(err error) error {
	if err == nil {
		return nil
	}
	for _, cause := range []error{context.Canceled, context.DeadlineExceeded} {
		if errors.Is(err, cause) {
			return cause
		}
	}
	if local, ok := errors.AsType[*fs.PathError](err); ok {
		return local
	}
	response, ok := errors.AsType[minio.ErrorResponse](err)
	if !ok {
		return fmt.Errorf("no answer from S3 (%s); check the network and AWS_ENDPOINT_URL", networkCause(err))
	}
	switch response.Code {
	case minio.NoSuchKey:
		return fs.ErrNotExist
	case minio.PreconditionFailed:
		return disk.ErrChanged
	case minio.NoSuchBucket:
		return errors.New("there is no such bucket")
	case minio.AccessDenied, "InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken", "InvalidToken":
		return fmt.Errorf("S3 refuses access (%s); check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY or AWS_PROFILE, or set %s=true to use this machine's role",
			response.Code, instanceVariable)
	case minio.AuthorizationHeaderMalformed, minio.InvalidRegion, "PermanentRedirect":
		return errors.New("the bucket is in another region; correct AWS_REGION, or unset it")
	}
	return fmt.Errorf("S3 answers %s", diag.Quote(response.Code))
}

func networkCause(err error) string {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "unknown host"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its certificate is not trusted"
	}
	return "the connection failed"
}
