package sdk_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/elfhost/elfhost/plugins/sdk"
)

var place = &sdk.Effects{Home: "/home/ann", Workspace: "/home/ann/shop", Roots: []string{"/srv/shop"}}

func read(path string) sdk.Access { return sdk.Access{Op: sdk.Read, Path: path, Resolved: path} }

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		pattern     string
		match, miss []string
	}{
		{"vault", []string{"/vault", "/a/b/VAULT", "/a/vault/key"}, []string{"/a/vaults", "/a/my-vault"}},
		{"*.key", []string{"/a/b.key", "/srv/x:y.key", "C:/a/b.key:hidden", "/mnt/c/b.key:hidden"}, []string{"/a/b.keys"}},
		{"*.{pem,p{12,fx}}", []string{"/a.pem", "/a.p12", "/a.pfx"}, []string{"/a.p"}},
		{"infra/prod/", []string{"/home/ann/shop/infra/prod", "/x/infra/prod/db.tf"}, []string{"/home/ann/shop/infra", "/infra/production"}},
		{"./infra/prod", []string{"/home/ann/shop/infra/prod/a", "/srv/shop/infra/prod"}, []string{"/x/infra/prod", "/home/ann/shop/x/infra/prod"}},
		{"~/notes", []string{"/home/ann/Notes/a", "/proc/7/root/home/ann/notes"}, []string{"/home/anna/notes", "/home/ann/shop/notes"}},
		{"/etc", []string{"/private/etc/a", "/System/Volumes/Data/private/etc", "/proc/1/task/2/root/etc", "/proc/self/root/proc/1/root/etc"}, []string{"/a/etc", "/private/a/etc"}},
		{"/proc", []string{"/proc/self/root/home"}, []string{"/process"}},
		{"/private/tmp/a", []string{"/tmp/a", "/private/tmp/a"}, []string{"/private/a"}},
		{`?:\Windows`, []string{"d:/WINDOWS/a", "/mnt/e/Windows", "/c/Windows", "/cygdrive/c/windows", "C:/Windows. /a", "C:/Windows::$INDEX_ALLOCATION/a", "//?/C:/Windows", "//localhost/c$/Windows"}, []string{"/windows", "/mnt/cd/Windows", "C:/a/Windows"}},
		{"/srv/**/keys", []string{"/srv/keys", "/srv/a/b/keys/c"}, []string{"/srv/a", "/keys"}},
		{"secrets", []string{"/a/ſecrets", "/a/secrets::$DATA"}, []string{"/a/sécrets"}},
		{"key[0-9]", []string{"/key7"}, []string{"/keyx", "/key77"}},
	} {
		m := sdk.MustMatcher(c.pattern)
		for _, path := range slices.Concat(c.match, c.miss) {
			if got, want := m.Match(place, read(path)), slices.Contains(c.match, path); got != want {
				t.Errorf("%q on %q = %v, want %v", c.pattern, path, got, want)
			}
		}
	}
}

func TestRecursiveChangeToAParent(t *testing.T) {
	for _, c := range []struct {
		pattern, path string
		op            sdk.Op
		want          bool
	}{
		{"infra/prod/", "/home/ann/shop/infra", sdk.Delete, true},
		{"infra/prod/", "/home/ann/shop", sdk.Write, true},
		{"infra/prod/", "/home", "truncate", true},
		{"infra/prod/", "/home/ann/shop/infra", sdk.Read, false},
		{"infra/prod/", "/home/ann/shop/build", sdk.Delete, false},
		{"**/.kube/config", "/a/.kube", sdk.Delete, true},
		{"**/.kube/config", "/home/ann/shop", sdk.Delete, false},
		{".env", "/home/ann/shop", sdk.Delete, false},
		{"~/notes", "/", sdk.Delete, true},
		{"/srv/a/b", "/srv", sdk.Delete, true},
	} {
		m := sdk.MustMatcher(c.pattern)
		a := sdk.Access{Op: c.op, Path: c.path, Resolved: c.path}
		if m.Match(place, a) {
			t.Errorf("%q matches %s of %q, which is not recursive", c.pattern, c.op, c.path)
		}
		if a.Recursive = true; m.Match(place, a) != c.want {
			t.Errorf("%q on a recursive %s of %q: want %v", c.pattern, c.op, c.path, c.want)
		}
	}
}

func TestMatchHoldsForBothSpellings(t *testing.T) {
	m := sdk.MustMatcher("/vault")
	for _, a := range []sdk.Access{{Path: "/link", Resolved: "/vault"}, {Path: "/vault", Resolved: "/elsewhere"}} {
		if !m.Match(place, a) {
			t.Errorf("missed %+v", a)
		}
	}
}

func TestMalformedPatterns(t *testing.T) {
	for _, pattern := range []string{"", " ", "a[", "a{b", "../a", "/a/./b", strings.Repeat("{a,b}", 9)} {
		if _, err := sdk.NewMatcher("fine", pattern); err == nil || !strings.Contains(err.Error(), `"`+pattern+`"`) {
			t.Errorf("%q: error = %v", pattern, err)
		}
	}
	if _, err := sdk.NewMatcher(strings.Repeat("{a,b}", 8)); err != nil {
		t.Errorf("256 alternatives: %v", err)
	}
}

func TestWatchNames(t *testing.T) {
	got := sdk.WatchNames("*.{pem,key}", "~/tax/**", `C:\Keys`, "/a/b/c/", "**/b/c", "./", "a{")
	if want := []string{"*.pem", "*.key", "tax", "keys", "b/c"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWithin(t *testing.T) {
	for _, c := range []struct {
		path, folder string
		want         bool
	}{
		{"/a/b", "/a", true}, {"/a", "/a", true}, {"/a", "/", true}, {"c:/users/A", "C:/Users", true},
		{"/ab", "/a", false}, {"/A/b", "/a", false}, {"/a./b", "/a", false}, {"/a", "", false}, {"/", "/a", false},
	} {
		if got := sdk.Within(c.path, c.folder); got != c.want {
			t.Errorf("Within(%q, %q) = %v", c.path, c.folder, got)
		}
	}
	if !place.InWorkspace("/srv/shop/a") || place.InWorkspace("/home/ann") {
		t.Error("InWorkspace must hold for the further roots and nothing else")
	}
}

func FuzzMatcher(f *testing.F) {
	f.Add("infra/{a,b}/**/*.tf", "/proc/1/root/mnt/c/infra/a/x.tf")
	f.Fuzz(func(t *testing.T, pattern, path string) {
		m, err := sdk.NewMatcher(pattern)
		if err != nil || len(pattern)+len(path) > 80 {
			t.Skip()
		}
		if m.Match(place, read(path)) && !m.Match(place, sdk.Access{Op: sdk.Delete, Path: path, Recursive: true}) {
			t.Errorf("%q matches reading %q but not deleting it", pattern, path)
		}
	})
}

func ExampleMatcher() {
	prod := sdk.MustMatcher("infra/prod/")
	rule := sdk.Rule{ID: "infra.prod", Verdict: sdk.Deny, Reason: "production changes go through review"}

	e := &sdk.Effects{Workspace: "/shop", Accesses: []sdk.Access{ // cat infra/prod/db.tf; rm -rf infra
		{Op: sdk.Read, Path: "/shop/infra/prod/db.tf"},
		{Op: sdk.Delete, Path: "/shop/infra", Recursive: true},
	}}
	for _, a := range e.Accesses {
		if a.Changes() && prod.Match(e, a) {
			fmt.Println(rule.At(a.Path).Reason)
		}
	}
	// Output: /shop/infra: production changes go through review
}
