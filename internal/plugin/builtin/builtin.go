// Package builtin holds the compiled built-in plugins, so that installing elfhost needs only "go install".
package builtin

import _ "embed"

//go:generate go run ./generate

// FirewallRules is the module built from plugins/firewall-rules.
//
//go:embed firewall-rules.wasm
var FirewallRules []byte

// ReplyParser is the module built from plugins/reply-parser.
//
//go:embed reply-parser.wasm
var ReplyParser []byte
