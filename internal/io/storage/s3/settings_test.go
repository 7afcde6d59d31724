package s3

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"mrspec/internal/io/storage/disk/disktest"
	"mrspec/internal/io/storage/s3/s3test"
)

// useProfiles leaves the credentials to a config file.
func useProfiles(t *testing.T, config string) {
	path := filepath.Join(t.TempDir(), "config")
	disktest.Must(t, os.WriteFile(path, []byte(config), 0o600))
	t.Setenv("AWS_CONFIG_FILE", path)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
}

func TestCredentialsThatFailAreNotLeftOut(t *testing.T) {
	server := s3test.Start(t)
	const sso = "sso_start_url = https://sso.invalid/start\nsso_region = eu-north-1\n"
	for _, c := range []struct{ name, config, variable, value, want string }{
		{"mistyped profile", "[profile work]\n", "AWS_PROFILE", "walk", `no AWS profile "walk"`},
		{"mistyped default profile", "[profile work]\n", "AWS_DEFAULT_PROFILE", "walk", `no AWS profile "walk"`},
		{"mistyped source", "[default]\nrole_arn = arn:aws:iam::1:role/r\nsource_profile = gone\n", "", "", `"gone"`},
		{"half of the keys", "", "AWS_ACCESS_KEY_ID", "key", "only one of"},
		{"process that fails", "[default]\ncredential_process = sh -c 'exit 3'\n", "", "", `credential_process of the AWS profile "default" failed (exit status 3)`},
		{"process that prints no JSON", "[default]\ncredential_process = echo hush-hush\n", "", "", "printed no valid credentials"},
		{"no SSO login", "[default]\n" + sso + "sso_account_id = 1\nsso_role_name = r\n", "", "", "aws sso login --profile default"},
		{"no SSO session", "[default]\nsso_session = s\nsso_account_id = 1\nsso_role_name = r\n[sso-session s]\n" + sso, "", "", "aws sso login"},
		{"role from the machine's", "[default]\nrole_arn = arn:aws:iam::1:role/r\ncredential_source = Ec2InstanceMetadata\n", "", "", instanceVariable},
	} {
		t.Run(c.name, func(t *testing.T) {
			server.Intercept(t, func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
				t.Errorf("a request was made: %s", r.URL)
				w.WriteHeader(http.StatusForbidden)
			})
			useProfiles(t, c.config)
			if c.variable != "" {
				t.Setenv(c.variable, c.value)
			}
			_, err := Stat(t.Context(), "s3://bucket/key")
			if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hush") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestSourcesOfCredentials(t *testing.T) {
	server := s3test.Start(t)
	server.Put("key", "content")
	keys := fmt.Sprintf(`"AccessKeyId": %q, "SecretAccessKey": %q`, s3test.AccessKey, s3test.SecretKey)
	stat := func() error {
		_, err := Stat(t.Context(), "s3://bucket/key")
		return err
	}

	t.Run("a process, and a services section", func(t *testing.T) {
		printed := filepath.Join(t.TempDir(), "keys")
		disktest.Must(t, os.WriteFile(printed, []byte(`{"Version": 1, `+keys+`}`), 0o600))
		useProfiles(t, "[default]\ncredential_process = cat "+printed+"\nservices = own\n[services own]\ns3 =\n  endpoint_url = "+server.URL+"\n")
		t.Setenv("AWS_ENDPOINT_URL", "")
		// Checked before any request, which would otherwise go to Amazon.
		if s, err := connect(); err != nil || s.endpoint.String() != server.URL {
			t.Fatalf("the section's endpoint was not taken: %v", err)
		}
		disktest.Must(t, stat())
	})

	t.Run("an assumed role", func(t *testing.T) {
		useProfiles(t, "[default]\nrole_arn = arn:aws:iam::1:role/reader\nsource_profile = own\n[profile own]\naws_access_key_id = a\naws_secret_access_key = b\n")
		tokens := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, "<%[1]sResponse><%[1]sResult><Credentials><AccessKeyId>%s</AccessKeyId><SecretAccessKey>%s</SecretAccessKey><SessionToken></SessionToken>"+
				"<Expiration>2100-01-01T00:00:00Z</Expiration></Credentials></%[1]sResult></%[1]sResponse>", r.FormValue("Action"), s3test.AccessKey, s3test.SecretKey)
		}))
		defer tokens.Close()
		t.Setenv("AWS_ENDPOINT_URL_STS", tokens.URL)
		disktest.Must(t, stat())

		token := filepath.Join(t.TempDir(), "token")
		disktest.Must(t, os.WriteFile(token, []byte("token"), 0o600))
		useProfiles(t, "[default]\nrole_arn = arn:aws:iam::1:role/reader\nweb_identity_token_file = "+token+"\n")
		disktest.Must(t, stat())
	})

	t.Run("a container's role, if asked", func(t *testing.T) {
		var asked atomic.Bool
		metadata := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			asked.Store(true)
			fmt.Fprint(w, "{"+keys+"}")
		}))
		defer metadata.Close()
		useProfiles(t, "[default]\ndefaults_mode = auto\n")
		t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", metadata.URL)
		t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", metadata.URL)
		if err := stat(); asked.Load() || err == nil || !strings.Contains(err.Error(), "refuses access") {
			t.Errorf("got %v; metadata asked: %v", err, asked.Load())
		}
		t.Setenv(instanceVariable, "true")
		disktest.Must(t, stat())
	})
}

func TestBucketInAnotherRegion(t *testing.T) {
	server := s3test.Start(t, "MINIO_SITE_REGION=eu-north-1")
	server.Put("key", "content")
	t.Setenv("AWS_REGION", "us-west-2")
	if got, err := Stat(t.Context(), "s3://bucket/key"); err != nil || got.Size != 7 {
		t.Errorf("got %v, %v", got, err)
	}
	t.Setenv("AWS_REGION", "us-west-1")
	disktest.Must(t, Touch(t.Context(), "s3://bucket/other"))

	t.Setenv("AWS_REGION", "us-east-2")
	server.Intercept(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/") {
			server.ServeHTTP(w, r)
			return
		}
		w.Header().Set("X-Amz-Bucket-Region", "eu-north-1") // as Amazon redirects
		w.WriteHeader(http.StatusMovedPermanently)
	})
	if got, err := Children(t.Context(), "s3://bucket/", ""); err != nil || len(got) != 2 {
		t.Errorf("got %v, %v", got, err)
	}
}

// This makes no request, which after a regression would go to Amazon.
func TestRolesAreAssumedAtTheEndpoint(t *testing.T) {
	role := stscreds.AssumeRoleOptions{Client: sts.New(sts.Options{})}
	pointAt(&role.Client, "first")
	pointAt(&role.Client, "second")
	if got := aws.ToString(role.Client.(*sts.Client).Options().BaseEndpoint); got != "first" {
		t.Errorf("got %q", got)
	}
}
