package registry

import (
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"sync"

	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
)

// fakeRegistry is an OCI registry in memory. It holds one repository, whatever name it is asked for.
type fakeRegistry struct {
	mu      sync.Mutex
	objects map[string][]byte // by digest, and manifests by tag too
}

// Start serves the registry on loopback and returns its host and port. If wrap is not nil, it
// stands in front of the registry. The server's Close is passed to cleanup.
func (r *fakeRegistry) Start(cleanup func(func()), wrap func(http.Handler) http.Handler) string {
	var handler http.Handler = r
	if wrap != nil {
		handler = wrap(r)
	}
	server := httptest.NewServer(handler)
	cleanup(server.Close)
	return server.Listener.Addr().String()
}

// Get returns what is stored under a tag or digest.
func (r *fakeRegistry) Get(key string) []byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.objects[key]
}

// Put stores data under a tag or digest, right or wrong.
func (r *fakeRegistry) Put(key string, data []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.objects == nil {
		r.objects = map[string][]byte{}
	}
	r.objects[key] = data
}

func (r *fakeRegistry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	folder, key := path.Split(request.URL.Path)
	switch request.Method {
	case http.MethodPost:
		w.Header().Set("Location", folder+"upload")
		w.WriteHeader(http.StatusAccepted)
	case http.MethodPut:
		data, _ := io.ReadAll(request.Body)
		r.Put(key, data)
		r.Put(digest.FromBytes(data).String(), data)
		w.WriteHeader(http.StatusCreated)
	default:
		data := r.Get(key)
		if data == nil {
			http.NotFound(w, request)
			return
		}
		if path.Base(folder) == "manifests" {
			w.Header().Set("Content-Type", ocispec.MediaTypeImageManifest)
		}
		w.Header().Set("Content-Length", strconv.Itoa(len(data)))
		_, _ = w.Write(data)
	}
}
