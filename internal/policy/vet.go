package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/plugin/plugintest"
	"github.com/elfhost/elfhost/internal/plugin/signing"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// casesTimeout bounds how long a module's cases can hold up reloads.
const casesTimeout = 2 * time.Minute

// Vetted describes a module that may be put in force.
type Vetted struct {
	PluginInfo
	// Signature says in words how the module is signed.
	Signature string `json:"signature"`
	// Cases counts the cases that the module carries, all of which passed.
	Cases int `json:"cases"`
	// Replaces is the plugin whose place it takes.
	Replaces *PluginInfo `json:"replaces,omitempty"`
}

// vet tries a module by the same path as one in the watched folder, in a generation of its own.
func (s *Store) vet(ctx context.Context, record *kept, wasm []byte, shadow bool) (Vetted, error) {
	live := s.current
	signature, err := describeSignature(wasm, live.Config.Trust.Keys)
	if err != nil {
		return Vetted{}, err
	}
	alone := &Generation{Config: live.Config, options: s.options}
	defer func() { _ = alone.Close() }()
	folder := enforcedFolder
	if shadow {
		folder = shadowFolder
	}
	if err := newBuilder(s.options, record, live).admit(ctx, alone, path.Join(folder, "candidate.wasm"), wasm); err != nil {
		return Vetted{}, err
	}
	vetted := Vetted{PluginInfo: alone.Describe()[0], Signature: signature}
	if err := live.yieldsToFleet(vetted.Name, shadow); err != nil {
		return vetted, err
	}
	if shadow && vetted.Kind != sdk.KindFirewall {
		return vetted, fmt.Errorf("%s is a %s; only a firewall plugin can run in shadow", vetted.Name, vetted.Kind)
	}
	vetted.Source, vetted.Replaces, err = placeAmong(live.Describe(), vetted.PluginInfo, path.Join(folder, vetted.Name+".wasm"))
	return vetted, err
}

// runCases counts the cases that a module carries, and fails if it misses one.
func (o Options) runCases(ctx context.Context, wasm []byte) (int, error) {
	cases, err := plugintest.Cases(wasm)
	if err != nil || len(cases) == 0 {
		return 0, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, casesTimeout, fmt.Errorf("the module's cases take more than %v", casesTimeout))
	defer cancel()
	report, err := plugintest.Run(ctx, wasm, cases, host.Options{CacheDir: o.Dir.Cache(), Logger: o.Logger})
	return len(cases), cmp.Or(context.Cause(ctx), err, report.Err())
}

// probe keeps a module that no case vouches for from being enforced if it fails on everything.
func (s *Store) probe(ctx context.Context, wasm []byte) error {
	plugin, err := newBuilder(s.options, s.kept, s.current).load(ctx, s.current.Config, wasm)
	if err != nil {
		return err
	}
	if err = plugintest.Probe(ctx, plugin.Plugin); err != nil {
		err = fmt.Errorf("it gives no answer to an everyday input, and would stop all work: %w", err)
	}
	return errors.Join(err, plugin.Close())
}

// describeSignature refuses a signature that is demonstrably wrong, whether or not config requires one.
func describeSignature(wasm []byte, keys []signing.Key) (string, error) {
	signature, err := signing.Verify(wasm, keys)
	switch {
	case errors.Is(err, signing.ErrUnsigned):
		return "none", nil
	case errors.Is(err, signing.ErrUnknownKey):
		return "not verified: its key is not under [trust] in config.toml", nil
	case err != nil:
		return "", err
	}
	return "verified, by the key " + signature.KeyID.String(), nil
}

// placeAmong returns the file for a plugin: that of the version it replaces, or else fresh.
func placeAmong(live []PluginInfo, plugin PluginInfo, fresh string) (file string, replaces *PluginInfo, err error) {
	if at := slices.IndexFunc(live, func(p PluginInfo) bool { return p.Name == plugin.Name && p.State == plugin.State }); at >= 0 {
		if replaces = &live[at]; replaces.Kind != plugin.Kind {
			return "", nil, fmt.Errorf("duplicate name: %s is a %s already, and this is a %s", plugin.Name, replaces.Kind, plugin.Kind)
		}
		if path.Dir(replaces.Source) == path.Dir(fresh) {
			return replaces.Source, replaces, nil
		}
	}
	if at := slices.IndexFunc(live, func(p PluginInfo) bool { return strings.EqualFold(p.Source, fresh) }); at >= 0 {
		return "", nil, fmt.Errorf("duplicate name: %s holds the plugin %s; rename that file", live[at].Source, live[at].Name)
	}
	return fresh, replaces, nil
}
