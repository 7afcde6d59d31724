package s3

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"mrspec/internal/io/storage/disk/disktest"
	"mrspec/internal/io/storage/s3/s3test"
)

func TestSettings(t *testing.T) {
	server := s3test.Start(t)
	server.Put("key", "content")
	const object = "s3://" + s3test.Bucket + "/key"

	t.Run("from a profile", func(t *testing.T) {
		config := "[profile work]\nregion = us-east-1\nendpoint_url = " + server.URL + "\ns3 =\n  max_concurrent_requests = 4\n"
		keys := "[work]\naws_access_key_id = " + s3test.AccessKey + "\naws_secret_access_key = " + s3test.SecretKey + "\n"
		disktest.Must(t, os.WriteFile(os.Getenv("AWS_CONFIG_FILE"), []byte(config), 0o600))
		disktest.Must(t, os.WriteFile(os.Getenv("AWS_SHARED_CREDENTIALS_FILE"), []byte(keys), 0o600))
		t.Setenv("AWS_PROFILE", "work")
		t.Setenv("AWS_ENDPOINT_URL", "")
		t.Setenv("AWS_ACCESS_KEY_ID", "")
		t.Setenv("AWS_SECRET_ACCESS_KEY", "")
		// Checked before any request, which would otherwise go to Amazon.
		a, err := locate(object)
		if err != nil || a.service.endpoint.String() != server.URL {
			t.Fatalf("the profile's endpoint was not taken: %v", err)
		}
		if got, err := Stat(t.Context(), object); err != nil || got.Size != 7 {
			t.Errorf("got %v, %v", got, err)
		}
	})

	t.Run("a missing services section is not passed over", func(t *testing.T) {
		config := filepath.Join(t.TempDir(), "config")
		disktest.Must(t, os.WriteFile(config, []byte("[default]\nservices = private\n"), 0o600))
		t.Setenv("AWS_CONFIG_FILE", config)
		t.Setenv("AWS_ENDPOINT_URL", "")
		if _, err := connect(); err == nil || !strings.Contains(err.Error(), "services") { // which makes no request
			t.Errorf("got %v", err)
		}
	})

	t.Run("from the instance, if asked", func(t *testing.T) {
		var asked atomic.Bool
		metadata := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			asked.Store(true)
			if strings.HasSuffix(r.URL.Path, "/role") {
				fmt.Fprintf(w, `{"Code": "Success", "AccessKeyId": %q, "SecretAccessKey": %q, "Expiration": "2100-01-01T00:00:00Z"}`, s3test.AccessKey, s3test.SecretKey)
			} else {
				fmt.Fprint(w, "role")
			}
		}))
		defer metadata.Close()
		t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", metadata.URL)
		t.Setenv("AWS_ACCESS_KEY_ID", "")
		t.Setenv("AWS_SECRET_ACCESS_KEY", "")
		if _, err := Stat(t.Context(), object); asked.Load() || err == nil || !strings.Contains(err.Error(), instanceVariable) {
			t.Errorf("got %v; metadata asked: %v", err, asked.Load())
		}
		t.Setenv(instanceVariable, "true")
		_, err := Stat(t.Context(), object)
		disktest.Must(t, err)
	})

	t.Run("with a certificate of one's own", func(t *testing.T) {
		target, err := url.Parse(server.URL)
		disktest.Must(t, err)
		secure := httptest.NewTLSServer(httputil.NewSingleHostReverseProxy(target))
		defer secure.Close()
		t.Setenv("AWS_ENDPOINT_URL", secure.URL)
		if _, err := Stat(t.Context(), object); err == nil || !strings.Contains(err.Error(), "AWS_CA_BUNDLE") {
			t.Errorf("got %v", err)
		}
		bundle := filepath.Join(t.TempDir(), "bundle.pem")
		disktest.Must(t, os.WriteFile(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}), 0o600))
		t.Setenv("AWS_CA_BUNDLE", bundle)
		_, err = Stat(t.Context(), object)
		disktest.Must(t, err)
	})

	closed := httptest.NewServer(nil)
	closed.Close()
	for _, c := range []struct{ variable, value, location, want string }{
		{"AWS_SECRET_ACCESS_KEY", "wrong-secret", object, "refuses access"},
		{"AWS_ACCESS_KEY_ID", "wrong-access-key", object, "refuses access"},
		{"AWS_ENDPOINT_URL", closed.URL, object, "no answer"},
		{"AWS_ENDPOINT_URL", strings.TrimPrefix(closed.URL, "http://"), object, "must have the form"},
		{"AWS_REGION", "", "s3://missing/key", "no such bucket"},
		{"AWS_REGION", "", "s3:///key", "not the name of a bucket"},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Setenv(c.variable, c.value)
			_, err := Stat(t.Context(), c.location)
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Fatalf("got %v", err)
			}
			for _, private := range []string{"access-key", "-secret", "127.0.0.1"} {
				if strings.Contains(err.Error(), private) {
					t.Errorf("%q shows %q", err, private)
				}
			}
		})
	}
}
