// Package sdk holds the types that every layer of elfhost shares, and the Go SDK for plugins.
package sdk
