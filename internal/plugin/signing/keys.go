package signing

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"aead.dev/minisign"

	"github.com/elfhost/elfhost/internal/text/textfile"
)

// maxKeyFile is far more than minisign's two lines.
const maxKeyFile = 4 << 10

// KeyID names a key. It prints as minisign prints it.
type KeyID uint64

func (id KeyID) String() string { return fmt.Sprintf("%016X", uint64(id)) }

// MarshalText returns the ID as it prints.
func (id KeyID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// CreateKeys writes a new pair of minisign key files, and neither if one of them exists.
// An empty password leaves the secret key unencrypted.
func CreateKeys(secretPath, publicPath, password string) (minisign.PublicKey, error) {
	public, secret, err := minisign.GenerateKey(rand.Reader)
	if err != nil {
		return public, err
	}
	if err := createFile(publicPath, 0o644, public.MarshalText); err != nil {
		return public, err
	}
	encode := secret.MarshalText
	if password != "" {
		encode = func() ([]byte, error) { return minisign.EncryptKey(password, secret) }
	}
	if err := createFile(secretPath, 0o600, encode); err != nil {
		return public, errors.Join(err, os.Remove(publicPath))
	}
	return public, nil
}

func createFile(path string, mode fs.FileMode, encode func() ([]byte, error)) error {
	text, err := encode()
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists, and a key is never overwritten; choose another name", path)
	}
	if err != nil {
		return err
	}
	_, err = file.Write(append(text, '\n'))
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// ReadSecretKey reads a minisign secret key file. It calls password only if the key is encrypted.
func ReadSecretKey(path string, password func() (string, error)) (minisign.PrivateKey, error) {
	var key minisign.PrivateKey
	text, err := textfile.Read(path, maxKeyFile)
	if err != nil {
		return key, err
	}
	if text = bytes.TrimSpace(text); !minisign.IsEncrypted(text) {
		if err := key.UnmarshalText(text); err != nil {
			return key, fmt.Errorf("%s is not a secret key (%w); give the .key file that keygen wrote", path, err)
		}
		return key, nil
	}
	word, err := password()
	if err != nil {
		return key, err
	}
	if key, err = minisign.DecryptKey(word, text); err != nil {
		return key, fmt.Errorf("cannot decrypt %s: the password is wrong or the file is damaged", path)
	}
	return key, nil
}

// ReadPublicKey takes a minisign public key, or the path of a file that holds one.
func ReadPublicKey(keyOrPath string) (minisign.PublicKey, error) {
	var key minisign.PublicKey
	if key.UnmarshalText([]byte(keyOrPath)) == nil {
		return key, nil
	}
	text, err := textfile.Read(keyOrPath, maxKeyFile)
	if err != nil {
		return key, fmt.Errorf("neither a public key nor a readable file: %w", err)
	}
	if err := key.UnmarshalText(bytes.TrimSpace(text)); err != nil {
		return key, fmt.Errorf("%s is not a public key (%w); give the .pub file that keygen wrote", keyOrPath, err)
	}
	return key, nil
}
