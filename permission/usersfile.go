package permission

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/natefinch/atomic"

	"github.com/elfhost/elfhost/internal/text/strictjson"
	"github.com/elfhost/elfhost/internal/text/textfile"
)

const (
	usersVersion = 1
	// maxUsersBytes leaves room for about 100,000 users.
	maxUsersBytes = 16 << 20
)

// usersFile is how [Roles] are stored.
type usersFile struct {
	Version int    `json:"version"`
	Users   []User `json:"users"`
}

func readUsers(path string) (map[string]User, error) {
	data, err := textfile.Read(path, maxUsersBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var file usersFile
	if err := strictjson.Decode(data, &file); err != nil {
		return nil, err
	}
	if file.Version != usersVersion {
		return nil, fmt.Errorf("its format is version %d, and this elfhost reads version %d", file.Version, usersVersion)
	}
	users := make(map[string]User, len(file.Users))
	for _, user := range file.Users {
		if err := user.validate(); err != nil {
			return nil, err
		}
		if _, twice := users[user.ID]; twice {
			return nil, fmt.Errorf("%s is listed twice", user.ID)
		}
		users[user.ID] = user
	}
	return users, nil
}

func writeUsers(path string, users map[string]User) error {
	data, err := json.Marshal(usersFile{usersVersion, sortedUsers(users)}, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	if len(data) >= maxUsersBytes {
		return fmt.Errorf("%s would exceed %d bytes: remove some users", path, maxUsersBytes)
	}
	return atomic.WriteFile(path, bytes.NewReader(append(data, '\n')))
}

func sortedUsers(users map[string]User) []User {
	sorted := slices.AppendSeq([]User{}, maps.Values(users))
	slices.SortFunc(sorted, func(a, b User) int { return cmp.Compare(a.ID, b.ID) })
	return sorted
}
