package release

import (
	"bytes"
	"crypto/rand"
	"slices"
	"strings"
	"testing"

	"aead.dev/minisign"
)

func newKey(t *testing.T) (minisign.PublicKey, minisign.PrivateKey) {
	t.Helper()
	public, secret, err := minisign.GenerateKey(rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	return public, secret
}

func TestOpen(t *testing.T) {
	public, secret := newKey(t)
	other, _ := newKey(t)
	signed, err := Sign(Release{Fleet: "acme", Sequence: 7, Settings: "[rules]\n"}, secret)
	if err != nil {
		t.Fatal(err)
	}
	if r, err := Open(signed.Text, "acme", other, public); err != nil || r.Sequence != 7 || r.Settings != "[rules]\n" {
		t.Fatalf("got %+v, %v", r, err)
	}
	line := signed.Text[:bytes.IndexByte(signed.Text, '\n')+1]
	for want, c := range map[string]struct {
		text  []byte
		fleet string
		key   minisign.PublicKey
	}{
		"not among the keys":    {signed.Text, "acme", other},
		`for the fleet "acme"`:  {signed.Text, "test", public},
		"altered":               {bytes.Replace(signed.Text, []byte(":7"), []byte(":8"), 1), "acme", public},
		"not signed":            {line, "acme", public},
		"this elfhost reads":    {slices.Concat(line, minisign.Sign(secret, line)), "acme", public},
		"a release is at most ": {make([]byte, MaxBytes+1), "acme", public},
	} {
		if _, err := Open(c.text, c.fleet, c.key); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSignKeepsToTheBounds(t *testing.T) {
	_, secret := newKey(t)
	for name, c := range map[string]struct {
		Release
		ok bool
	}{
		"most plugins":     {Release{Sequence: 1, Plugins: make([]Plugin, MaxPlugins)}, true},
		"too many plugins": {Release{Sequence: 1, Plugins: make([]Plugin, MaxPlugins+1)}, false},
		"long settings":    {Release{Sequence: 1, Settings: strings.Repeat("#", MaxBytes-1000)}, true},
		"too long":         {Release{Sequence: 1, Settings: strings.Repeat("#", MaxBytes)}, false},
		"no number":        {Release{}, false},
	} {
		if _, err := Sign(c.Release, secret); (err == nil) != c.ok {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestLabels(t *testing.T) {
	labels, err := ParseLabels([]string{"env=prod, os = linux", "env=prod"})
	if err != nil || labels.String() != "env=prod,os=linux" {
		t.Fatalf("got %v, %v", labels, err)
	}
	if prod := (Labels{"env": "prod"}); !prod.Select(labels) || labels.Select(prod) || !Labels(nil).Select(nil) {
		t.Error("a selector needs every one of its labels, and no more")
	}
	if _, overlap := labels.And(Labels{"env": "test"}); overlap {
		t.Error("no node is in two environments")
	}
	for _, bad := range []string{"", "env", "env=", "=prod", "a.b=c", "env=a,env=b", "a=b=c", strings.Repeat("a", maxNameLength+1) + "=b"} {
		if _, err := ParseLabels([]string{bad}); err == nil {
			t.Errorf("%q is taken for a label", bad)
		}
	}
	if err := CheckName(strings.Repeat("a", maxNameLength)); err != nil {
		t.Error(err)
	}
}
