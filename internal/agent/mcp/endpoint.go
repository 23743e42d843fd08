package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/elfhost/elfhost/internal/text/headerfile"
)

// endpoint is where a remote server is, and the files that hold the headers for it.
type endpoint struct {
	url         *url.URL
	headerFiles []string
	transport   http.RoundTripper
}

// newEndpoint's errors never repeat the URL, whose path or query may hold a key.
func newEndpoint(address string, headerFiles []string) (*endpoint, error) {
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		return nil, errors.New("--url takes an address that starts with https:// or http://")
	case u.User != nil:
		return nil, errors.New("--url takes no user or password; put an Authorization header in a --header-file")
	case len(headerFiles) > 0 && u.Scheme == "http" && u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback():
		return nil, errors.New("--header-file needs an https:// address, unless the server is on this machine")
	}
	// The probes notice within half a minute that the other machine has gone without closing the connection.
	probes := net.KeepAliveConfig{Enable: true, Idle: 10 * time.Second, Interval: 5 * time.Second, Count: 3}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.DialContext = (&net.Dialer{Timeout: 10 * time.Second, KeepAliveConfig: probes}).DialContext
	e := &endpoint{u, headerFiles, transport}
	_, err = e.headers()
	return e, err
}

// name is the last word of the host that says something: "example" for mcp.example.org.
func (e *endpoint) name() string {
	labels := strings.Split(e.url.Hostname(), ".")
	if net.ParseIP(e.url.Hostname()) != nil {
		labels = nil
	} else if len(labels) > 1 {
		labels = labels[:len(labels)-1]
	}
	labels = slices.DeleteFunc(labels, func(label string) bool { return slices.Contains(strings.Fields("localhost co com org"), label) })
	return defaultName([]string{strings.Join(labels, "/")})
}

// headers reads the files anew, so that a token can be replaced while the proxy runs. Its errors quote nothing from them.
func (e *endpoint) headers() (http.Header, error) {
	headers := http.Header{}
	for _, file := range e.headerFiles {
		err := headerfile.AddTo(headers, file)
		if err != nil && strings.Contains(strings.TrimPrefix(file, filepath.VolumeName(file)), ":") {
			return nil, errors.New("--header-file takes the name of a file, and not the header itself")
		} else if err != nil {
			return nil, fmt.Errorf("--header-file: %w", err)
		}
	}
	return headers, nil
}

// send adds the files' headers to a request, which may follow a redirect, and makes it.
func (e *endpoint) send(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != e.url.Scheme || !strings.EqualFold(request.URL.Host, e.url.Host) {
		return nil, errors.New("a redirect to another host is not followed")
	}
	headers, err := e.headers()
	if err != nil {
		return nil, err
	}
	addMissing(request.Header, headers)
	request.Host = cmp.Or(headers.Get("Host"), request.Host)
	return e.transport.RoundTrip(request)
}

func addMissing(to, from http.Header) {
	for name, values := range from {
		if to[name] == nil {
			to[name] = values
		}
	}
}
