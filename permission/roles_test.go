package permission_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/elfhost/elfhost/audit"
	"github.com/elfhost/elfhost/internal/testkit/gatetest"
	"github.com/elfhost/elfhost/permission"
)

func TestRolesAreStoredAndAudited(t *testing.T) {
	path, log := filepath.Join(t.TempDir(), "users.json"), &gatetest.Events{}
	roles, err := permission.OpenRoles(path, log)
	gatetest.Must(t, err)
	gatetest.Must(t, roles.Add(permission.User{ID: "telegram:12345", Role: permission.Guest, Name: "On call"}, "op"))
	gatetest.Must(t, roles.Add(permission.User{ID: "slack:U0123", Role: permission.Member}, "op"))
	gatetest.Must(t, roles.Add(permission.User{ID: "discord:7", Role: permission.Admin}, "op"))
	gatetest.Must(t, roles.SetRole("telegram:12345", permission.Admin, "op"))
	gatetest.Must(t, roles.Remove("discord:7", "op"))

	for _, file := range []string{path, "testdata/users-v1.json"} {
		stored, err := permission.OpenRoles(file, nil)
		gatetest.Must(t, err)
		if diff := cmp.Diff(roles.List(), stored.List()); diff != "" {
			t.Errorf("%s: %s", file, diff)
		}
	}
	var got []string
	for _, event := range log.Of(audit.UserCreated, audit.RoleChanged, audit.UserDeleted)[2:] {
		got = append(got, fmt.Sprint(event.Type, " ", event.Actor, " ", event.Message))
	}
	want := []string{
		"user_created op discord:7 was added as admin",
		"role_changed op telegram:12345 went from guest to admin",
		"user_deleted op discord:7 was removed",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestBadChangesChangeNothing(t *testing.T) {
	var roles permission.Roles
	longest := permission.User{ID: "a:b:" + strings.Repeat("c", 252), Role: permission.Admin}
	gatetest.Must(t, roles.Add(longest, ""))
	add := func(id string, role permission.Role) error { return roles.Add(permission.User{ID: id, Role: role}, "") }
	for i, test := range []struct{ got, want error }{
		{add(longest.ID, permission.Guest), permission.ErrUserExists},
		{add(longest.ID+"c", permission.Guest), permission.ErrInvalidUser},
		{add("alice", permission.Guest), permission.ErrInvalidUser},
		{add("chat:", permission.Admin), permission.ErrInvalidUser},
		{add("chat:a\u200b", permission.Admin), permission.ErrInvalidUser},
		{add("chat:a", "root"), permission.ErrInvalidUser},
		{roles.SetRole(longest.ID, "", ""), permission.ErrInvalidUser},
		{roles.SetRole("chat:a", permission.Admin, ""), permission.ErrNoUser},
		{roles.Remove("chat:a", ""), permission.ErrNoUser},
	} {
		if !errors.Is(test.got, test.want) {
			t.Errorf("change %d: got %v, want %v", i, test.got, test.want)
		}
	}
	if diff := cmp.Diff([]permission.User{longest}, roles.List()); diff != "" {
		t.Error(diff)
	}
	if role := roles.Of(permission.Channel{ID: "a:b", Sender: strings.Repeat("c", 252)}); role != permission.Guest {
		t.Errorf("another channel's sender is %s", role)
	}
}

func TestAChangeThatCannotBeSavedHasNoEffect(t *testing.T) {
	log := &gatetest.Events{}
	roles, err := permission.OpenRoles(filepath.Join(t.TempDir(), "missing", "users.json"), log)
	gatetest.Must(t, err)
	err = roles.Add(permission.User{ID: admin.User(), Role: permission.Admin}, "")
	if err == nil || roles.Of(admin) != permission.Guest || len(log.Of(audit.UserCreated)) > 0 {
		t.Errorf("got error %v, role %s and events %v", err, roles.Of(admin), log.Of(audit.UserCreated))
	}
}

func TestUsersFilesAsPeopleSaveThem(t *testing.T) {
	const user = `{"id":"chat:admin","role":"admin"}`
	for content, wantError := range map[string]string{
		"\ufeff{\"version\":1,\r\n\"users\":[" + user + "]}\r\n": "",
		``:                            "users.json",
		`{"version":1,"users":[`:      "users.json",
		`{"version":2}`:               "version 2",
		strings.Repeat(" ", 16<<20+1): "larger than",
		`{"version":1,"users":[` + user + `,` + user + `]}`:    "twice",
		`{"version":1,"users":[{"id":"a:b","role":"Admin "}]}`: "unknown role",
	} {
		path := filepath.Join(t.TempDir(), "users.json")
		gatetest.Must(t, os.WriteFile(path, []byte(content), 0o600))
		roles, err := permission.OpenRoles(path, nil)
		if wantError != "" {
			wantText(t, fmt.Sprint(err), wantError)
		} else if err != nil || roles.Of(admin) != permission.Admin {
			t.Errorf("%q: %v", content, err)
		}
	}
}
