package s3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/credentials/endpointcreds"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"mrspec/internal/base/diag"
)

// instanceVariable must be true before any metadata service is asked for credentials.
const instanceVariable = "MRSPEC_S3_INSTANCE_CREDENTIALS"

// settings are the user's, as Amazon's library reads them.
type settings struct {
	endpoint *url.URL
	region   string // where to look for a bucket first; may be empty
	attempts int
	caBundle string // a file of the certificates to trust, in place of the system's
	login    *login
}

func loadSettings() (*settings, error) {
	ctx := context.Background() // only files are read
	env, err := config.NewEnvConfig()
	if err != nil {
		return nil, fmt.Errorf("an AWS variable is wrong: %s", diag.Escape(err.Error()))
	}
	if (os.Getenv("AWS_ACCESS_KEY_ID") == "") != (os.Getenv("AWS_SECRET_ACCESS_KEY") == "") && !env.Credentials.HasKeys() {
		return nil, errors.New("only one of AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY is set; set both, or neither")
	}
	profile, err := loadProfile(ctx, env)
	if err != nil {
		return nil, err
	}
	s := &settings{region: cmp.Or(env.Region, profile.Region), attempts: cmp.Or(env.RetryMaxAttempts, profile.RetryMaxAttempts, defaultAttempts)}
	s.caBundle = cmp.Or(env.CustomCABundle, profile.CustomCABundle)
	s.endpoint, err = endpointOf(ctx, env, profile)
	if err != nil {
		return nil, err
	}
	s.login, err = newLogin(ctx, profile, cmp.Or(env.BaseEndpoint, profile.BaseEndpoint))
	return s, err
}

// loadProfile fails where the library would go on without a profile: only the default one may be missing.
func loadProfile(ctx context.Context, env config.EnvConfig) (config.SharedConfig, error) {
	name := cmp.Or(env.SharedConfigProfile, config.DefaultSharedConfigProfile)
	files := []string{cmp.Or(env.SharedConfigFile, config.DefaultSharedConfigFilename()), cmp.Or(env.SharedCredentialsFile, config.DefaultSharedCredentialsFilename())}
	for _, path := range files {
		if _, err := os.ReadFile(path); err != nil && !errors.Is(err, fs.ErrNotExist) && !env.Credentials.HasKeys() {
			return config.SharedConfig{}, fmt.Errorf("the AWS settings are not readable: %s", diag.Escape(err.Error()))
		}
	}
	profile, err := config.LoadSharedConfigProfile(ctx, name, func(o *config.LoadSharedConfigOptions) {
		o.ConfigFiles, o.CredentialsFiles = files[:1], files[1:]
	})
	missing, isMissing := errors.AsType[config.SharedConfigProfileNotExistError](err)
	switch {
	case err == nil, isMissing && missing.Profile == name && env.SharedConfigProfile == "":
		return profile, nil
	case isMissing:
		return profile, fmt.Errorf("there is no AWS profile %s in %s or %s; check AWS_PROFILE and any source_profile",
			diag.Quote(missing.Profile), diag.Escape(files[0]), diag.Escape(files[1]))
	}
	return profile, profileFailure(name, err)
}

func profileFailure(name string, err error) error {
	return fmt.Errorf("the AWS profile %s cannot be used: %s", diag.Quote(cmp.Or(name, config.DefaultSharedConfigProfile)), diag.Escape(err.Error()))
}

var errEndpoint = errors.New("the S3 endpoint must have the form https://host or http://host:port; check AWS_ENDPOINT_URL")

func endpointOf(ctx context.Context, env config.EnvConfig, profile config.SharedConfig) (*url.URL, error) {
	ofService, _, _ := profile.GetServiceBaseEndpoint(ctx, "S3") // never fails
	chosen := cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), env.BaseEndpoint, ofService)
	if chosen == "" && profile.ServicesSectionName != "" && len(profile.Services.ServiceValues) == 0 {
		// It was to name a private server, and the data must not go to another instead.
		return nil, fmt.Errorf("the AWS profile names the services section %s, which is not there", diag.Quote(profile.ServicesSectionName))
	}
	endpoint, err := url.Parse(cmp.Or(chosen, profile.BaseEndpoint, "https://s3.amazonaws.com"))
	if err != nil || endpoint.Scheme != "https" && endpoint.Scheme != "http" || strings.Trim(endpoint.Path, "/") != "" {
		return nil, errEndpoint
	}
	return endpoint, nil
}

// login gives minio-go the credentials that Amazon's library finds and renews.
type login struct {
	provider aws.CredentialsProvider
	profile  config.SharedConfig
}

func newLogin(ctx context.Context, profile config.SharedConfig, endpoint string) (*login, error) {
	options := []func(*config.LoadOptions) error{
		config.WithDefaultRegion("us-east-1"),           // of the service that a role is assumed at
		config.WithDefaultsMode(aws.DefaultsModeLegacy), // "auto" would ask the metadata service
		config.WithCredentialsCacheOptions(func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = time.Minute }),
	}
	if endpoint != "" { // the library reads this too late for its own login, and would take a private server's keys to Amazon
		options = append(options,
			config.WithAssumeRoleCredentialOptions(func(o *stscreds.AssumeRoleOptions) { pointAt(&o.Client, endpoint) }),
			config.WithWebIdentityRoleCredentialOptions(func(o *stscreds.WebIdentityRoleOptions) { pointAt(&o.Client, endpoint) }))
	}
	if asked, _ := strconv.ParseBool(os.Getenv(instanceVariable)); !asked {
		options = append(options,
			config.WithEC2RoleCredentialOptions(func(o *ec2rolecreds.Options) { o.Client = unasked{} }),
			config.WithEndpointCredentialOptions(func(o *endpointcreds.Options) { o.HTTPClient, o.Retryer = unasked{}, aws.NopRetryer{} }))
	}
	loaded, err := config.LoadDefaultConfig(ctx, options...)
	if err != nil {
		return nil, profileFailure(profile.Profile, err)
	}
	return &login{loaded.Credentials, profile}, nil
}

// pointAt gives a client of STS an endpoint, unless it has one of its own. The library also tries options without a client.
func pointAt[Client any](client *Client, endpoint string) {
	if given, ok := any(*client).(*sts.Client); ok {
		*client = any(sts.New(given.Options(), func(o *sts.Options) { o.BaseEndpoint = cmp.Or(o.BaseEndpoint, &endpoint) })).(Client)
	}
}

// unasked stands in for the metadata services of EC2, ECS and EKS.
type unasked struct{}

var errUnasked = errors.New("it takes this machine's role; set " + instanceVariable + "=true to allow that")

func (unasked) GetMetadata(context.Context, *imds.GetMetadataInput, ...func(*imds.Options)) (*imds.GetMetadataOutput, error) {
	return nil, errUnasked
}

func (unasked) Do(*http.Request) (*http.Response, error) { return nil, errUnasked }

// IsExpired leaves that question to the library's own cache.
func (l *login) IsExpired() bool { return true }

// RetrieveWithCredContext implements credentials.Provider.
func (l *login) RetrieveWithCredContext(*credentials.CredContext) (credentials.Value, error) {
	return l.Retrieve()
}

// Retrieve goes without credentials only if nothing names a source of them.
func (l *login) Retrieve() (credentials.Value, error) {
	found, err := l.provider.Retrieve(context.Background())
	switch {
	case errors.Is(err, errUnasked) && l.profile.RoleARN == "":
		return credentials.Value{SignerType: credentials.SignatureAnonymous}, nil
	case err != nil:
		return credentials.Value{}, loginError(l.explain(err))
	}
	return credentials.Value{
		AccessKeyID: found.AccessKeyID, SecretAccessKey: found.SecretAccessKey, SessionToken: found.SessionToken, SignerType: credentials.SignatureV4,
	}, nil
}

// loginError says why there are no credentials.
type loginError string

func (e loginError) Error() string { return string(e) }

// explain never repeats the library's text, which may hold all that a credential_process printed.
func (l *login) explain(err error) string {
	name, source := diag.Quote(cmp.Or(l.profile.Profile, config.DefaultSharedConfigProfile)), &l.profile
	for source.Source != nil {
		source = source.Source
	}
	cause := networkCause(err)
	reply, answered := errors.AsType[smithy.APIError](err)
	if answered {
		cause = diag.Escape(diag.Shorten(reply.ErrorCode()))
	}
	operation, _ := errors.AsType[*smithy.OperationError](err)
	switch {
	case errors.Is(err, errUnasked):
		return fmt.Sprintf("the AWS profile %s gives no credentials: %v", name, errUnasked)
	case errors.As(err, new(*processcreds.ProviderError)):
		cause = "it printed no valid credentials"
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			cause = exit.String()
		}
		return fmt.Sprintf("the credential_process of the AWS profile %s failed (%s); run it by itself to see why", name, cause)
	case operation != nil && operation.ServiceID == "STS" && (answered || source.SSOAccountID == ""):
		return fmt.Sprintf("the AWS role cannot be assumed (%s); check the role_arn of the profile %s, or AWS_ROLE_ARN", cause, name)
	case source.SSOAccountID != "":
		return fmt.Sprintf("the SSO login of the AWS profile %s has expired, or cannot be used; run: aws sso login --profile %s", name, diag.Escape(source.Profile))
	case source.LoginSession != "":
		return fmt.Sprintf("the login of the AWS profile %s has expired, or cannot be used; run: aws login --profile %s", name, diag.Escape(source.Profile))
	}
	if file, ok := errors.AsType[*fs.PathError](err); ok {
		cause = diag.Escape(file.Error())
	}
	return fmt.Sprintf("this machine's role gives no AWS credentials (%s); check that it has one, or unset %s", cause, instanceVariable)
}
