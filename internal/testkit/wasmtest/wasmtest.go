// Package wasmtest builds tiny, real plugins for tests, with no toolchain.
package wasmtest

import (
	"os"
	"path/filepath"

	"github.com/elfhost/elfhost/internal/text/stablejson"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Firewall returns a firewall plugin that always answers with the findings.
func Firewall(name, version string, findings ...sdk.Finding) []byte {
	return FirewallIf(name, version, "", findings...)
}

// FirewallIf returns a firewall plugin that answers with the findings when its input holds
// substring, and with none otherwise.
func FirewallIf(name, version, substring string, findings ...sdk.Finding) []byte {
	return FirewallIfElse(name, version, substring, sdk.Answer{Findings: findings}, sdk.Answer{})
}

// FirewallIfElse returns a firewall plugin with one answer for when its input holds substring, and another otherwise.
func FirewallIfElse(name, version, substring string, then, otherwise sdk.Answer) []byte {
	var b builder
	output := func(a sdk.Answer) string {
		a.Findings = append([]sdk.Finding{}, a.Findings...)
		return b.output(encode(a))
	}
	check := ifElse(b.inputHolds(substring), output(then), output(otherwise))
	return b.module(describe(sdk.KindFirewall, name, version), "check", check)
}

// Parser returns a reply parser that always answers with reply.
func Parser(name string, reply sdk.Reply) []byte {
	return Module(describe(sdk.KindReplyParser, name, "1.0.0"), "parse_reply", encode(map[string]any{"reply": reply}))
}

// Trapping returns a firewall plugin that loads, and traps on every check.
func Trapping(name string) []byte {
	return new(builder).module(describe(sdk.KindFirewall, name, "1.0.0"), "check", unreachable)
}

// Looping returns a firewall plugin that loads, and never ends a check.
func Looping(name string) []byte {
	return new(builder).module(describe(sdk.KindFirewall, name, "1.0.0"), "check", loop+br+"\x00"+end)
}

// Module returns a plugin with two exports, describe and one more, whose outputs are given.
func Module(describeJSON, export, answerJSON string) []byte {
	var b builder
	return b.module(describeJSON, export, b.output(answerJSON))
}

// CacheDir returns a compilation cache for all test runs to share, so that plugins built by Go are
// compiled once. It is empty, which means no cache, for a user without a cache folder.
func CacheDir() string { return cacheDir }

// cacheDir is found before any test changes the environment.
var cacheDir = func() string {
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "elfhost-test")
}()

func describe(kind sdk.Kind, name, version string) string {
	return encode(sdk.Description{ABI: sdk.ABI, Kind: kind, Name: name, Version: version})
}

func encode(value any) string {
	data, err := stablejson.Marshal(value)
	if err != nil {
		panic(err) // the values are plain data
	}
	return string(data)
}
