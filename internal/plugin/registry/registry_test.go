package registry

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
)

// module is larger than the 4 MiB at which the library stops by default.
func module() []byte { return bytes.Repeat([]byte("wasm!"), 1<<20) }

func start(t *testing.T, wrap func(http.Handler) http.Handler) (fake *fakeRegistry, host string) {
	t.Helper()
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	fake = &fakeRegistry{}
	return fake, fake.Start(t.Cleanup, wrap)
}

func mustPush(t *testing.T, reference string, wasm []byte) string {
	t.Helper()
	pinned, err := Client{}.Push(t.Context(), reference, wasm, "acme", "1.2.0")
	if err != nil {
		t.Fatal(err)
	}
	return pinned
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

func TestRoundTrip(t *testing.T) {
	fake, host := start(t, nil)
	repository, wasm := "oci://"+host+"/rules/acme", module()
	pinned := mustPush(t, repository+":1.2.0", wasm)
	if again := mustPush(t, repository, wasm); again != pinned {
		t.Errorf("the same plugin was pinned as %s, then as %s", pinned, again)
	}
	for _, reference := range []string{repository + ":1.2.0", repository + ":latest", repository, pinned} {
		if got, err := (Client{}).Pull(t.Context(), reference, len(wasm)); err != nil || !bytes.Equal(got, wasm) {
			t.Errorf("%s: got %d bytes, %v", reference, len(got), err)
		}
	}
	_, err := Client{}.Pull(t.Context(), pinned, len(wasm)-1)
	wantError(t, err, "too large")

	var manifest ocispec.Manifest
	if err := json.Unmarshal(fake.Get("1.2.0"), &manifest); err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprintf("%s %s %s", manifest.Config.MediaType, manifest.Layers[0].MediaType, fake.Get(manifest.Config.Digest.String()))
	want := `application/vnd.wasm.config.v0+json application/wasm {"architecture":"wasm","os":"wasip1","layerDigests":["` + digest.FromBytes(wasm).String() + `"]}`
	if got != want {
		t.Errorf("got the layout %s, want %s", got, want)
	}
}

func TestPullRefuses(t *testing.T) {
	fake, host := start(t, nil)
	repository, wasm := "oci://"+host+"/acme", []byte("a module")
	mustPush(t, repository+":good", wasm)
	good := string(fake.Get("good"))
	pull := func(manifest string) error {
		fake.Put("changed", []byte(manifest))
		_, err := Client{}.Pull(t.Context(), repository+":changed", 100)
		return err
	}
	if err := pull(good + strings.Repeat(" ", maxManifest-len(good))); err != nil {
		t.Errorf("a manifest at the limit: %v", err)
	}
	for manifest, want := range map[string]string{
		good + strings.Repeat(" ", maxManifest-len(good)+1): "manifest is too large",
		"<html>": "manifest is not valid",
		strings.Replace(good, configType, ocispec.MediaTypeImageConfig, 1):                    "not a Wasm artifact",
		strings.Replace(good, layerType, ocispec.MediaTypeImageLayer, 1):                      "exactly one layer",
		strings.Replace(good, `"layers":[`, `"layers":[{"mediaType":"application/wasm"},`, 1): "exactly one layer",
		strings.Replace(good, digest.FromBytes(wasm).String(), "../../x", 1):                  "digest",
	} {
		wantError(t, pull(manifest), want)
	}
	fake.Put(digest.FromBytes(wasm).String(), []byte("b module"))
	wantError(t, pull(good), "other bytes than it announced")
	_, err := Client{}.Pull(t.Context(), repository+":absent", 100)
	wantError(t, err, "check the repository and the tag")
}

func TestInterruptedDownload(t *testing.T) {
	wasm := module()
	_, host := start(t, func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodGet || !strings.Contains(r.URL.Path, "/blobs/") {
				next.ServeHTTP(w, r)
				return
			}
			w.Header().Set("Content-Length", strconv.Itoa(len(wasm)))
			_, _ = w.Write(wasm[:len(wasm)/2])
		})
	})
	_, err := Client{}.Pull(t.Context(), mustPush(t, "oci://"+host+"/acme", wasm), len(wasm))
	wantError(t, err, "interrupted")
}

func TestDockerCredentials(t *testing.T) {
	_, host := start(t, func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if user, password, _ := r.BasicAuth(); user != "vendor" || password != "right" {
				w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			next.ServeHTTP(w, r)
		})
	})
	for _, password := range []string{"", "wrong", "right"} {
		if password != "" {
			logins := fmt.Sprintf(`{"auths":{%q:{"username":"vendor","password":%q}}}`, host, password)
			if err := os.WriteFile(filepath.Join(os.Getenv("DOCKER_CONFIG"), "config.json"), []byte(logins), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		_, err := Client{}.Push(t.Context(), "oci://"+host+"/acme", []byte("a module"), "acme", "1.0.0")
		if password != "right" {
			wantError(t, err, "docker login "+host)
		} else if err != nil {
			t.Error(err)
		}
	}
}

func TestReferences(t *testing.T) {
	_, host := start(t, nil)
	for host, want := range map[string]bool{
		"localhost:5000": true, "127.0.0.1": true, "[::1]:5000": true,
		"registry.example": false, "localhost.example": false, "127.0.0.1.example": false, "192.0.2.1:5000": false,
	} {
		if repository, err := (Client{}).open("oci://" + host + "/acme"); err != nil || repository.PlainHTTP != want {
			t.Errorf("%s: want plain HTTP to be %v; error %v", host, want, err)
		}
	}
	for _, reference := range []string{"oci://", "oci://acme", "oci://localhost/Acme", "oci://localhost/../acme", "localhost/acme"} {
		_, err := Client{}.open(reference)
		wantError(t, err, "is not a reference")
	}
	_, err := Client{PlainHTTP: new(false)}.Pull(t.Context(), "oci://"+host+"/acme", 100)
	wantError(t, err, "--plain-http")
}
