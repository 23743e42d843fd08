package signing_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/internal/plugin/signing"
)

func noPassword() (string, error) { return "", errors.New("asked for a password") }

func TestKeyFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	public, err := signing.CreateKeys("a.key", "a.pub", "")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"a.key", "a.pub"} {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile("notepad-"+name, []byte("\uFEFF"+strings.ReplaceAll(string(text), "\n", "\r\n")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, path := range []string{"a.key", "notepad-a.key"} {
		if secret, err := signing.ReadSecretKey(path, noPassword); err != nil || !public.Equal(secret.Public()) {
			t.Errorf("%s: not the key that was written: %v", path, err)
		}
	}
	for _, source := range []string{"a.pub", "notepad-a.pub", public.String()} {
		if got, err := signing.ReadPublicKey(source); err != nil || !got.Equal(public) {
			t.Errorf("%s: got %v, %v", source, got, err)
		}
	}
	if _, err := signing.ReadSecretKey("a.pub", noPassword); err == nil || !strings.Contains(err.Error(), "not a secret key") {
		t.Errorf("a public key as the secret one: %v", err)
	}
	if _, err := signing.ReadPublicKey("a.key"); err == nil || !strings.Contains(err.Error(), "not a public key") {
		t.Errorf("a secret key as the public one: %v", err)
	}
}

func TestKeysAreNeverOverwritten(t *testing.T) {
	for _, existing := range []string{"a.key", "a.pub"} {
		t.Chdir(t.TempDir())
		if err := os.WriteFile(existing, []byte("precious"), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := signing.CreateKeys("a.key", "a.pub", "")
		text, _ := os.ReadFile(existing)
		files, _ := filepath.Glob("*")
		if err == nil || string(text) != "precious" || len(files) != 1 {
			t.Errorf("with %s there: error %v, text %q, files %q", existing, err, text, files)
		}
	}
}
