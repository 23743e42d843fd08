package author

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/internal/plugin/eval"
	"github.com/elfhost/elfhost/internal/plugin/signing"
	"github.com/elfhost/elfhost/plugins/sdk"
)

// Inspection is what can be learned about a module without putting it in force.
type Inspection struct {
	sdk.Description
	Digest  string   `json:"digest"`
	Bytes   int      `json:"bytes"`
	Imports []string `json:"imports"`
	Cases   int      `json:"cases"`
	// Signature says in words whether the module is signed, and by whom.
	Signature string `json:"signature"`
	// Trusted says that the signature is sound and that its key is trusted for this plugin.
	Trusted bool `json:"trusted"`
	// Cost is the median time of a typical call, if the plugin answers it; otherwise Failure says why not.
	Cost    time.Duration `json:"cost_ns,omitzero"`
	Failure string        `json:"failure,omitzero"`
}

// Inspect loads a module, with no settings, and checks its signature against keys.
func Inspect(ctx context.Context, wasm []byte, keys []signing.Key, options host.Options) (Inspection, error) {
	p, err := host.Load(ctx, wasm, options)
	if err != nil {
		return Inspection{}, err
	}
	cases, err := eval.Carried(wasm)
	in := Inspection{Description: p.Description(), Digest: p.Digest(), Bytes: len(wasm), Imports: p.Imports(), Cases: len(cases)}
	in.Signature, in.Trusted = signatureOf(wasm, keys, in.Description)
	var failure error
	if in.Cost, failure = cost(ctx, p); failure != nil {
		in.Failure = failure.Error()
	}
	return in, errors.Join(err, p.Close())
}

func signatureOf(wasm []byte, keys []signing.Key, d sdk.Description) (summary string, trusted bool) {
	claimed, err := signing.ReadSignature(wasm)
	if errors.Is(err, signing.ErrUnsigned) {
		return "unsigned", false
	} else if err != nil {
		return "invalid: " + err.Error(), false
	}
	if _, err = signing.Verify(wasm, keys); err == nil {
		err = claimed.Covers(d.Name, d.Version)
	}
	if err != nil {
		return fmt.Sprintf("claims key %s, not verified: %v", claimed.KeyID, err), false
	}
	return fmt.Sprintf("verified, by the trusted key %s", claimed.KeyID), true
}

// cost times up to 200 calls, and stops early for a slow plugin.
func cost(ctx context.Context, p *host.Plugin) (time.Duration, error) {
	var times []time.Duration
	for began := time.Now(); len(times) == 0 || len(times) < 200 && time.Since(began) < time.Second; {
		start := time.Now()
		if err := eval.Probe(ctx, p); err != nil {
			return 0, err
		}
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	return times[len(times)/2], nil
}
