package plugintest

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/elfhost/elfhost/host"
	"github.com/elfhost/elfhost/plugins/sdk"
)

//go:embed conformance.jsonl
var vectors []byte

// vector is a demand of the ABI that holds whatever a plugin's rules and language are.
type vector struct {
	Name string `json:"name"`
	// Effects are sent as they are spelled, and must get a valid answer: the same as SameAs, if that is set.
	Effects jsontext.Value `json:"effects"`
	SameAs  jsontext.Value `json:"same_as"`
	// Text is a message that must mean nothing.
	Text *string `json:"text"`
}

// Conform runs the conformance vectors for the plugin's kind. The error names each one that fails.
func Conform(ctx context.Context, p *host.Plugin) (err error) {
	for line := range bytes.Lines(vectors) {
		var v vector
		if err := json.Unmarshal(line, &v); err != nil {
			return err
		}
		if (v.Text != nil) != (p.Description().Kind == sdk.KindReplyParser) {
			continue
		}
		if failure := v.run(ctx, p); failure != nil {
			err = errors.Join(err, fmt.Errorf("ABI conformance: %s: %w", v.Name, failure))
		}
	}
	return err
}

func (v vector) run(ctx context.Context, p *host.Plugin) error {
	if v.Text != nil {
		reply, err := p.ParseReply(ctx, *v.Text)
		if err == nil && reply != sdk.ReplyNone {
			return fmt.Errorf("got %s, want %s", reply, sdk.ReplyNone)
		}
		return err
	}
	got, err := grades(ctx, p, v.Effects)
	if err != nil || v.SameAs == nil {
		return err
	}
	want, err := grades(ctx, p, v.SameAs)
	if err == nil && !slices.Equal(got, want) {
		return fmt.Errorf("got %q, want %q", got, want)
	}
	return err
}

// grades leaves out the reasons, which may quote the input.
func grades(ctx context.Context, p *host.Plugin, effects []byte) ([]string, error) {
	findings, err := p.Check(ctx, effects)
	var list []string
	for _, f := range findings {
		list = append(list, string(f.Verdict)+" "+f.Rule)
	}
	slices.Sort(list)
	return list, err
}
