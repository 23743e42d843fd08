// Package registry moves plugins to and from OCI registries, in the CNCF's layout for Wasm
// artifacts: a manifest, a Wasm config and one layer. It knows nothing of trust, because a
// plugin's signature travels inside the module.
package registry

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"
	"oras.land/oras-go/v2/registry/remote/retry"
)

const (
	scheme     = "oci://"
	configType = "application/vnd.wasm.config.v0+json"
	layerType  = "application/wasm"
	// timeout ends a transfer that a registry has let stall.
	timeout = 5 * time.Minute
)

// Client reaches registries with the credentials that docker login stored.
type Client struct {
	// PlainHTTP chooses HTTP or HTTPS. If it is nil, only loopback addresses get HTTP.
	PlainHTTP *bool
}

// IsReference reports whether source names an artifact in a registry rather than a file.
func IsReference(source string) bool { return strings.HasPrefix(source, scheme) }

// open returns the repository that reference is in. The tag defaults to latest.
func (c Client) open(reference string) (*remote.Repository, error) {
	repository, err := remote.NewRepository(strings.TrimPrefix(reference, scheme))
	if err != nil || !IsReference(reference) {
		return nil, fmt.Errorf("%q is not a reference; write oci://HOST/REPOSITORY:TAG, with the repository in lower case", reference)
	}
	logins, err := credentials.NewStoreFromDocker(credentials.StoreOptions{})
	if err != nil {
		return nil, fmt.Errorf("reading Docker's credentials: %w", err)
	}
	repository.Client = &auth.Client{Client: retry.DefaultClient, Cache: auth.NewCache(), Credential: credentials.Credential(logins)}
	repository.Reference.Reference = cmp.Or(repository.Reference.Reference, "latest")
	repository.PlainHTTP = isLoopback(repository.Reference.Registry)
	if c.PlainHTTP != nil {
		repository.PlainHTTP = *c.PlainHTTP
	}
	return repository, nil
}

func isLoopback(hostAndPort string) bool {
	host := (&url.URL{Host: hostAndPort}).Hostname()
	address, err := netip.ParseAddr(host)
	return host == "localhost" || (err == nil && address.IsLoopback())
}

// explain adds the likely fix to the errors that users meet most.
func explain(err error, repository *remote.Repository) error {
	response, refused := errors.AsType[*errcode.ErrorResponse](err)
	refused = refused && (response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden)
	switch {
	case refused, errors.Is(err, auth.ErrBasicCredentialNotFound):
		return fmt.Errorf("%w; log in with: docker login %s", err, repository.Reference.Registry)
	case errors.Is(err, errdef.ErrNotFound):
		return fmt.Errorf("%w; check the repository and the tag", err)
	case errors.Is(err, http.ErrSchemeMismatch):
		return fmt.Errorf("%w; if the registry has no TLS, give --plain-http", err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the transfer was interrupted (%w); try again", err)
	case errors.Is(err, content.ErrMismatchedDigest):
		return fmt.Errorf("the registry sent other bytes than it announced: %w", err)
	}
	return err
}
