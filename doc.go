// Package elfhost decides whether an AI agent's tool call may run.
//
// A [Gate] puts each call through three layers, a firewall of sandboxed WebAssembly plugins, an
// LLM guardian and a person's permission, and records the decision. A [Firewall] is the first layer alone.
// Both take their rules from a state folder, which holds config.toml and plugins/.
package elfhost
