// Package author takes a plugin from its source to a module that operators can trust: build, test and verify.
package author

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"aead.dev/minisign"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/plugin/eval"
	"github.com/elfhost/elfhost/internal/plugin/scaffold"
	"github.com/elfhost/elfhost/internal/plugin/signing"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Tools is what those steps work with.
type Tools struct {
	Sandbox host.Options
	// Log receives the compiler's messages.
	Log io.Writer
}

// Describe loads a module to learn what it says of itself.
func (t Tools) Describe(ctx context.Context, wasm []byte) (sdk.Description, error) {
	plugin, err := host.Load(ctx, wasm, t.Sandbox)
	if err != nil {
		return sdk.Description{}, err
	}
	return plugin.Description(), plugin.Close()
}

// Build compiles a folder into a module that carries the folder's cases, and counts those.
func (t Tools) Build(ctx context.Context, dir string) (wasm []byte, count int, err error) {
	cases, err := eval.ReadFile(filepath.Join(dir, scaffold.CasesFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, 0, err
	}
	if wasm, err = scaffold.Compile(ctx, dir, t.Log); err == nil {
		wasm, err = eval.Embed(wasm, cases)
	}
	return wasm, len(cases), err
}

// Test runs cases and the ABI's conformance vectors on a module, or on a folder that it compiles. The
// cases are the plugin's own, unless casesFile is given. The error includes the report's misses.
func (t Tools) Test(ctx context.Context, target, casesFile string) (report eval.Report, err error) {
	var wasm []byte
	if isFolder(target) {
		casesFile = cmp.Or(casesFile, filepath.Join(target, scaffold.CasesFile))
		wasm, err = scaffold.Compile(ctx, target, t.Log)
	} else {
		wasm, err = ReadModule(target)
	}
	var cases []eval.Case
	switch {
	case err != nil:
	case casesFile == "":
		cases, err = eval.Carried(wasm)
	default:
		cases, err = eval.ReadFile(casesFile)
	}
	if err != nil {
		return report, err
	}
	plugin, err := host.Load(ctx, wasm, t.Sandbox)
	if err != nil {
		return report, err
	}
	defer func() { _ = plugin.Close() }()
	if len(cases) == 0 {
		return report, fmt.Errorf("the plugin has no cases: write some in %s, or give --cases", scaffold.CasesFile)
	}
	report, err = eval.Test(ctx, wasm, cases, t.Sandbox)
	return report, errors.Join(err, report.Err(), eval.CheckState(ctx, wasm, report, t.Sandbox), eval.Conform(ctx, plugin))
}

// Vouch is Describe for a module that is about to be shipped. It fails if the module misses a case
// that it carries, or passes them by keeping state.
func (t Tools) Vouch(ctx context.Context, wasm []byte) (sdk.Description, error) {
	plugin, err := t.Describe(ctx, wasm)
	if err != nil {
		return plugin, err
	}
	cases, err := eval.Carried(wasm)
	if err == nil && len(cases) == 0 && t.Log != nil {
		_, _ = fmt.Fprintln(t.Log, "elfhost: the module carries no cases, so none was run; `elfhost plugin build` adds them")
	} else if len(cases) > 0 {
		var report eval.Report
		if report, err = eval.Test(ctx, wasm, cases, t.Sandbox); err == nil {
			err = cmp.Or(report.Err(), eval.CheckState(ctx, wasm, report, t.Sandbox))
		}
	}
	if err != nil {
		return plugin, fmt.Errorf("%s is not fit to ship: %w; see `elfhost plugin test`", plugin.Name, err)
	}
	return plugin, nil
}

// Verify checks that one of keys signed the module, under the name and version that it gives itself.
func (t Tools) Verify(ctx context.Context, wasm []byte, keys []signing.Key) (*signing.Signature, error) {
	signature, err := signing.Verify(wasm, keys)
	if err != nil {
		return nil, err
	}
	plugin, err := t.Describe(ctx, wasm)
	return signature, cmp.Or(err, signature.Covers(plugin.Name, plugin.Version))
}

// VerifyWith is Verify for one key, which is trusted for whatever name the signature claims.
func (t Tools) VerifyWith(ctx context.Context, wasm []byte, key minisign.PublicKey) (*signing.Signature, error) {
	claim, err := signing.ReadSignature(wasm)
	if err != nil {
		return nil, err
	} else if claim.KeyID != signing.KeyID(key.ID()) {
		return nil, fmt.Errorf("the module is signed with another key, %s", claim.KeyID)
	}
	return t.Verify(ctx, wasm, []signing.Key{{Public: key, Plugins: []string{claim.Name}}})
}
