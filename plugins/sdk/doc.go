// Package sdk holds the types that every layer of elfhost shares, and the Go SDK for plugins.
//
// A firewall plugin is a function from [Effects] to findings:
//
//	var (
//		prod = sdk.MustMatcher("infra/prod/")
//		rule = sdk.Rule{ID: "infra.prod", Verdict: sdk.Deny, Reason: "production changes go through review"}
//	)
//
//	func check(e *sdk.Effects) (found []sdk.Finding) {
//		for _, a := range e.Accesses {
//			if a.Changes() && prod.Match(e, a) {
//				found = append(found, rule.At(a.Path))
//			}
//		}
//		return found
//	}
//
//	func init() { sdk.Serve(sdk.Plugin{Name: "prod", Version: "1.0.0", Rules: []sdk.Rule{rule}, Check: check}) }
//	func main() {}
//
// It is ordinary Go, so "go test" can call check. Build the module with "elfhost plugin build", or
//
//	GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -o prod.wasm
//
// The host runs several instances of a plugin and replaces them at will: keep nothing between calls.
package sdk
